"""The specification of an ETS model: its error, trend and season, and any fixed weights."""

from itertools import product
from typing import NamedTuple


class Form(NamedTuple):
    trended: bool = False
    damped: bool = False
    period: int = 1
    multiplies_errors: bool = False
    multiplies_season: bool = False

    @property
    def weights(self) -> list[str]:
        names = ["alpha"]
        if self.trended:
            names.append("beta")
        if self.damped:
            names.append("phi")
        if self.period > 1:
            names.append("gamma")
        return names

    def own_weights(self, given: dict[str, float]) -> dict[str, float]:
        """Keep those of the given weights that this form has."""
        return {name: given[name] for name in self.weights if name in given}

    @property
    def size(self) -> int:
        """The number of weights and initial states."""
        return len(self.weights) + self.trended + self.period

    @property
    def letters(self) -> str:
        """The letters of the error, trend and season, as in R: A, M or N (none)."""
        error = "M" if self.multiplies_errors else "A"
        trend = "A" if self.trended else "N"
        season = "M" if self.multiplies_season else "A"
        return error + trend + (season if self.period > 1 else "N")

    @property
    def name(self) -> str:
        error, trend, season = list(self.letters)
        if self.damped:
            trend += "d"
        return f"ETS({error},{trend},{season})"


SIMPLE = Form()
HOLT = Form(trended=True)
DAMPED = Form(trended=True, damped=True)


def forms(letters: str, damped: bool | None, period: int) -> list[Form]:
    """List the forms that match the letters, where Z matches any.

    As in R, a multiplicative season needs multiplicative errors: it is unstable with additive ones.
    """
    every = []
    for error, trend, season in product("AM", (SIMPLE, HOLT, DAMPED), "NAM"):
        if (season != "N" and period == 1) or (season == "M" and error == "A"):
            continue
        form = trend._replace(
            period=1 if season == "N" else period,
            multiplies_errors=error == "M",
            multiplies_season=season == "M",
        )
        matches = all(want in ("Z", has) for want, has in zip(letters, form.letters, strict=True))
        if matches and damped in (None, form.damped):
            every.append(form)
    return every
