"""The Engle–Granger and Johansen tests of cointegration, and the error-correction model (VECM).

See Engle and Granger (1987), Johansen (1991) and, for the VECM, Lütkepohl (2005).
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tsengine.arguments import whole
from tsengine.data.series import is_constant, seasons_of
from tsengine.errors import AnalysisError
from tsengine.explore.decomposition import decompose
from tsengine.explore.differences import differences_needed, seasonal_differences_needed
from tsengine.explore.unitroots import Test, adf, unit_root_status
from tsengine.models.ols import Ols, ols
from tsengine.relate.alignment import Pair, Several, System, system
from tsengine.relate.var import DEGENERATE, max_var_lags, require_full_rank, select_var_lags
from tsengine.wording import counted, listing, number, quoted_listing

FEWEST_LAGS = 2  # of the levels, which is one of the differences
# At 5%, by the number of series less the rank: Osterwald-Lenum (1992), as in R's urca.
# statsmodels' values hold only for series that drift, and reject too often on those that do not.
TRACE_CRITICAL = (8.18, 17.95, 31.52, 48.28, 70.60, 90.39, 124.25, 157.11)
ONLY_A_GUIDE = "The test assumes that one difference is enough, so here it is only a guide."


@dataclass(frozen=True, eq=False)
class ErrorCorrection:
    """A fitted VECM. Each table has a column for each cointegrating relation."""

    weights: pd.DataFrame  # by series: the cointegrating vectors, β
    speeds: pd.DataFrame  # by series: the adjustment coefficients, α
    p_values: pd.DataFrame  # of the speeds
    gaps: pd.DataFrame  # by date: the equilibrium errors, less their mean

    @property
    def table(self) -> pd.DataFrame:
        parts = {"weight": self.weights, "speed": self.speeds, "p-value of speed": self.p_values}
        columns = {f"{key}: {name}": part[key] for key in self.gaps for name, part in parts.items()}
        return pd.DataFrame(columns)

    @property
    def finding(self) -> str:
        if self.gaps.shape[1] > 1:
            return "The table gives each relation, and how fast each series adjusts to restore it."
        weights = self.weights.iloc[:, 0]
        first, *others = weights.index
        slopes = (f"{number(-weights[name], 3)} per unit of “{name}”" for name in others)
        long_run = f"In the long run, “{first}” changes by {listing(slopes, 8)}."
        shares = -100 * weights * self.speeds.iloc[:, 0]
        closing = shares[(shares > 0) & (self.p_values.iloc[:, 0] < 0.05)]
        if closing.empty:
            return f"{long_run} When they drift apart, no series clearly moves to close the gap."
        who = (f"“{name}” closes {number(share, 2)}%" for name, share in closing.items())
        return f"{long_run} When they drift apart, {listing(who, 8)} of the gap each period."


@dataclass(frozen=True, eq=False)
class Johansen:
    levels: pd.DataFrame  # as they were tested
    table: pd.DataFrame  # one trace test a row
    lags: int
    rank: int  # the number of cointegrating relations
    correction: ErrorCorrection | None  # only if the series are cointegrated
    finding: str
    notes: tuple[str, ...]


def engle_granger(pair: Pair) -> tuple[Test, ...]:
    """Run the Engle–Granger test of y on x and of x on y, or neither if it does not apply."""
    tests = []
    for target, model in zip(pair.names, cointegrating_regressions(pair), strict=True):
        try:
            test = adf(pd.Series(model.errors), "residuals")
        except AnalysisError:  # the residuals have no random variation
            return ()
        tests.append(replace(test, name=f"{target} on {model.names[1]}", null="No cointegration"))
    return tuple(tests)


def cointegrating_regressions(pair: Pair) -> tuple[Ols, Ols]:
    y, x = pair.levels.to_numpy().T
    return ols(y, {pair.names[1]: x}), ols(x, {pair.names[0]: y})


def johansen(table: Several, lags: int | None = None, logs: bool = False) -> Johansen:
    """Run Johansen's trace test with a constant. `lags` counts lags of the levels, at least 2."""
    return fit_johansen(system(table, logs), lags)


def fit_johansen(together: System, lags: int | None) -> Johansen:
    levels, notes = _seasonally_adjusted(together)
    count, width = levels.shape
    most = max_var_lags(count, width)
    if most < FEWEST_LAGS:
        raise AnalysisError(
            f"Johansen's test of {width} series needs at least {3 * width + 5} shared dates, and "
            f"there are {count}. Use fewer series."
        )
    if lags is None:
        lags = min(most, max(FEWEST_LAGS, select_var_lags(levels)))
    lags = whole("The number of lags", lags, FEWEST_LAGS, most)
    if any(is_constant(y.to_numpy()) for _, y in levels.items()):
        raise AnalysisError(DEGENERATE)
    standard = ((levels - levels.mean()) / levels.std()).to_numpy()
    require_full_rank(standard, lags)
    table = _trace_tests(standard, lags)
    rank = int((table["At 5%"] == "rejected").cumprod().sum())

    correction = None
    stationary = [name for name, y in levels.items() if not unit_root_status(y).may_have_unit_root]
    start = "Johansen's test finds"
    if stationary:
        finding = (
            f"Johansen's test needs series with unit roots, but ADF rejects a unit root in "
            f"{quoted_listing(stationary, 8)}. A stationary series can pass for cointegration, so "
            "leave it out."
        )
    elif rank == 0:
        finding = f"{start} no cointegration, so the series should be modelled in differences."
    elif rank == width:
        finding = f"{start} that all the series are stationary, so they can be modelled in levels."
    else:
        correction = _error_correction(levels, standard, lags, rank)
        found = counted(rank, "cointegrating relation")
        finding = f"{start} {found} between the series. {correction.finding}"
    if any(differences_needed(y.to_numpy()) > 1 for _, y in levels.items()):
        finding += f" {ONLY_A_GUIDE}"
    return Johansen(levels, table, lags, rank, correction, finding, notes)


def _seasonally_adjusted(together: System) -> tuple[pd.DataFrame, tuple[str, ...]]:
    levels = together.shared.add_prefix("log ") if together.logs else together.shared.copy()
    period = seasons_of(levels.iloc[:, 0]).lag
    notes = together.notes
    for name, y in levels.items():
        if seasonal_differences_needed(y.to_numpy(), period):
            levels[name] = decompose(y, period, "additive").adjusted.to_numpy()
            notes += (f"A fixed seasonal pattern was first removed from “{name}”.",)
    return levels, notes


def _trace_tests(standard: np.ndarray, lags: int) -> pd.DataFrame:
    """Test each rank, with the small-sample factor of Reinsel and Ahn (1992), T / (T − kp)."""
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
    nulls = [
        "No cointegration",
        *(f"At most {counted(rank, 'relation')}" for rank in range(1, width)),
    ]
    return pd.DataFrame(columns, pd.Index(nulls, name="Null hypothesis"))


def _error_correction(
    levels: pd.DataFrame, standard: np.ndarray, lags: int, rank: int
) -> ErrorCorrection:
    from statsmodels.tsa.vector_ar.vecm import VECM

    fit = VECM(standard, k_ar_diff=lags - 1, coint_rank=rank, deterministic="co").fit()
    std = levels.std().to_numpy()
    ratios = std[:, None] / std[:rank]  # relation i is in the units of series i
    relations = [f"Relation {i + 1}" for i in range(rank)]
    weights, speeds, p_values = (
        pd.DataFrame(values, levels.columns, relations)
        for values in (fit.beta / ratios, fit.alpha * ratios, fit.pvalues_alpha)
    )
    return ErrorCorrection(weights, speeds, p_values, (levels - levels.mean()) @ weights)
