"""The one exception that bad input raises."""

from collections.abc import Sequence


class AnalysisError(ValueError):
    """Input that cannot be analysed. The message is plain text naming the cause and the remedy.

    Where one more choice would settle the matter, `argument` names it and `options` lists its
    values, so that a page can ask.
    """

    def __init__(self, message: str, argument: str = "", options: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.argument = argument
        self.options = tuple(options)

    @property
    def cause(self) -> str:
        """The message without its last sentence, the remedy, for a page that offers its own."""
        return str(self).rsplit(". ", 1)[0].removesuffix(".") + "."
