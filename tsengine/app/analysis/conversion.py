"""How a series is taken to a coarser frequency, for the pages and the Python script alike."""

from dataclasses import dataclass

import pandas as pd

from tsengine.app.analysis import sources
from tsengine.app.analysis.choices import Computed
from tsengine.app.analysis.computed import computed_values
from tsengine.data.description import Aggregation
from tsengine.data.timeaxis.keys import date_key, position_of


@dataclass(frozen=True, eq=False)
class Conversion:
    """A series and how it is converted. A ratio or an index is computed from converted parts."""

    key: str
    given: pd.Series
    frequency: str | None = None  # None leaves it as it is
    how: Aggregation = "mean"
    is_undecided: bool = False  # the mean stands in until the user chooses
    formula: Computed | None = None
    parts: tuple["Conversion", ...] = ()
    blanked: tuple[str, ...] = ()

    @property
    def series(self) -> pd.Series:
        if self.formula:
            return computed_values(self.formula, [part.series for part in self.parts])
        y = sources.blanked(self.given, self.blanked) if self.blanked else self.given
        return sources.at_frequency(y, self.frequency, self.how)


def rebased(formula: Computed, part: pd.Series) -> Computed:
    """Move an index's base date to the whole period of the converted part that is nearest to it."""
    if formula.base is None or formula.base.isdecimal():  # a year stands for its mean
        return formula
    position = min(max(position_of(formula.base, part.index), 0), len(part) - 1)
    return formula.but(base=date_key(part.index[position]))
