"""The one exception that bad input raises."""

from collections.abc import Sequence


class AnalysisError(ValueError):
    """The error for input that cannot be analysed.

    Parameters
    ----------
    message : str
        Plain text that names the cause and the remedy.
    argument : str, optional
        The argument that would settle the matter, if there is one, so that a page can ask for it.
    options : sequence of str, optional
        The values that this argument can take.

    Examples
    --------
    >>> import tsengine as ts
    >>> try:
    ...     ts.forecast(ts.example("nile")["flow"], 5, bounds=(10, 0))
    ... except ts.AnalysisError as error:
    ...     print(error)
    The lower bound, 10, must be below the upper one, 0. Change one of them.
    """

    def __init__(self, message: str, argument: str = "", options: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.argument = argument
        self.options = tuple(options)

    @property
    def cause(self) -> str:
        """The message without its last sentence, the remedy, for a page that offers its own."""
        return str(self).rsplit(". ", 1)[0].removesuffix(".") + "."
