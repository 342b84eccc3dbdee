"""How many long-run ties hold several wandering series together, and how a gap closes.

Johansen (1991), Econometrica 59; for the error-correction model, Lütkepohl (2005), chapter 7.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tsengine.arguments import whole
from tsengine.data.series import is_constant, seasons_of
from tsengine.errors import AnalysisError
from tsengine.explore.decomposition import decompose
from tsengine.explore.differences import differences_needed, seasonal_differences_needed
from tsengine.relate.behaviour import behaviour
from tsengine.relate.granger import lags_by_bic
from tsengine.relate.system import Several, System, system
from tsengine.relate.var import DEGENERATE, most_lags, require_variety
from tsengine.wording import counted, listing, number

FEWEST_LAGS = 2  # of the levels, which is one of the differences
# At 5%, by the number of series less the rank: Osterwald-Lenum (1992), as in R's urca.
# statsmodels' values hold only for series that drift, and find false ties among those that do not.
TRACE_CRITICAL = (8.18, 17.95, 31.52, 48.28, 70.60, 90.39, 124.25, 157.11)


@dataclass(frozen=True, eq=False)
class ErrorCorrection:
    """Each table has a column for each tie."""

    weights: pd.DataFrame  # by series: the combination that does not wander
    speeds: pd.DataFrame  # by series: its change for each unit of the last period's gap
    p_values: pd.DataFrame  # of the speeds
    gaps: pd.DataFrame  # by date: that combination, less its mean

    @property
    def table(self) -> pd.DataFrame:
        parts = {"weight": self.weights, "speed": self.speeds, "speed's p-value": self.p_values}
        columns = {f"{tie}: {name}": part[tie] for tie in self.gaps for name, part in parts.items()}
        return pd.DataFrame(columns)

    @property
    def finding(self) -> str:
        if self.gaps.shape[1] > 1:
            return "The table gives each tie, and how fast each series moves to restore it."
        weights = self.weights.iloc[:, 0]
        first, *others = weights.index
        slopes = (f"{number(-weights[name], 3)} for each unit of {name}" for name in others)
        long_run = f"In the long run, {first} moves by {listing(slopes, 8)}."
        shares = -100 * weights * self.speeds.iloc[:, 0]
        closing = shares[(shares > 0) & (self.p_values.iloc[:, 0] < 0.05)]
        if closing.empty:
            return f"{long_run} No one series is clearly the one to close a gap."
        who = (f"{name} closes {number(share, 2)}%" for name, share in closing.items())
        return f"{long_run} Of any gap, {listing(who, 8)} in the next period."


@dataclass(frozen=True, eq=False)
class Johansen:
    levels: pd.DataFrame  # as they were tested
    table: pd.DataFrame  # one trace test a row
    lags: int
    rank: int  # the number of ties
    correction: ErrorCorrection | None  # where the series wander and are tied
    finding: str
    notes: tuple[str, ...]


def johansen(table: Several, lags: int | None = None, logs: bool = False) -> Johansen:
    """The trace test, with a constant. `lags` counts those of the levels, and is 2 or more."""
    return cointegration(system(table, logs), lags)


def cointegration(together: System, lags: int | None) -> Johansen:
    levels, notes = _without_seasons(together)
    count, width = levels.shape
    most = most_lags(count, width)
    if most < FEWEST_LAGS:
        raise AnalysisError(
            f"Johansen's test of {width} series needs at least {3 * width + 5} shared dates, and "
            f"there are {count}. Use fewer series."
        )
    if lags is None:
        lags = min(most, max(FEWEST_LAGS, lags_by_bic(levels)))
    lags = whole("The number of lags", lags, FEWEST_LAGS, most)
    if any(is_constant(y.to_numpy()) for _, y in levels.items()):
        raise AnalysisError(DEGENERATE)
    standard = ((levels - levels.mean()) / levels.std()).to_numpy()
    require_variety(standard, lags)
    table = _trace_tests(standard, lags)
    rank = int((table["At 5%"] == "rejected").cumprod().sum())

    correction = None
    steady = [name for name, y in levels.items() if not behaviour(y).may_wander]
    start = "Johansen's test finds"
    if steady:
        finding = (
            f"Johansen's test is for series that all wander, and ADF rejects a unit root in "
            f"{listing(steady, 8)}. Such a series counts as a tie by itself, so leave it out."
        )
    elif rank == 0:
        finding = f"{start} no long-run tie between the series, so model their differences."
    elif rank == width:
        finding = f"{start} that none of the series wanders, so they can be modelled in levels."
    else:
        correction = _error_correction(levels, standard, lags, rank)
        ties = counted(rank, "long-run tie")
        finding = f"{start} {ties} between the series. {correction.finding}"
    if any(differences_needed(y.to_numpy()) > 1 for _, y in levels.items()):
        finding += " The test assumes that one difference is enough, so here it is only a guide."
    return Johansen(levels, table, lags, rank, correction, finding, notes)


def _without_seasons(together: System) -> tuple[pd.DataFrame, tuple[str, ...]]:
    levels = together.shared.add_prefix("log ") if together.logs else together.shared.copy()
    period = seasons_of(levels.iloc[:, 0]).lag
    notes = together.notes
    for name, y in levels.items():
        if seasonal_differences_needed(y.to_numpy(), period):
            levels[name] = decompose(y, period, "additive").adjusted.to_numpy()
            notes += (f"A fixed season was first taken out of {name}.",)
    return levels, notes


def _trace_tests(standard: np.ndarray, lags: int) -> pd.DataFrame:
    """Critical values are raised for a short series, as in Cheung and Lai (1993)."""
    from statsmodels.tsa.vector_ar.vecm import coint_johansen

    statistics = coint_johansen(standard, 0, lags - 1).trace_stat.real
    width = standard.shape[1]
    count = len(standard) - lags
    critical = np.array(TRACE_CRITICAL[:width][::-1]) * count / (count - width * lags)
    columns = {
        "Trace statistic": statistics,
        "Critical 5%": critical,
        "At 5%": np.where(statistics > critical, "rejected", "not rejected"),
    }
    nulls = ["No tie", *(f"At most {counted(rank, 'tie')}" for rank in range(1, width))]
    return pd.DataFrame(columns, pd.Index(nulls, name="Null hypothesis"))


def _error_correction(
    levels: pd.DataFrame, standard: np.ndarray, lags: int, rank: int
) -> ErrorCorrection:
    from statsmodels.tsa.vector_ar.vecm import VECM

    fit = VECM(standard, k_ar_diff=lags - 1, coint_rank=rank, deterministic="co").fit()
    sizes = levels.std().to_numpy()
    ratios = sizes[:, None] / sizes[:rank]  # each tie is in the units of one of the first series
    ties = [f"Tie {i + 1}" for i in range(rank)]
    weights, speeds, p_values = (
        pd.DataFrame(values, levels.columns, ties)
        for values in (fit.beta / ratios, fit.alpha * ratios, fit.pvalues_alpha)
    )
    return ErrorCorrection(weights, speeds, p_values, (levels - levels.mean()) @ weights)
