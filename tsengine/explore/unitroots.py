"""The ADF and KPSS unit-root tests, and the verdict of the two together.

The KPSS statistic is computed here because the model search calls it: statsmodels' version, which
the tests compare with, would cost more than the search.
"""

from dataclasses import dataclass
from enum import Enum

import numpy as np
import pandas as pd

from tsengine.arguments import one_of, whole
from tsengine.data.series import checked, filled, is_constant
from tsengine.errors import AnalysisError
from tsengine.explore import dickey_fuller
from tsengine.resources import toml_beside
from tsengine.wording import p_value

KPSS_CRITICAL = {0.10: 0.347, 0.05: 0.463, 0.025: 0.574, 0.01: 0.739}
KPSS_TREND_CRITICAL = {0.10: 0.119, 0.05: 0.146, 0.025: 0.176, 0.01: 0.216}
DETERMINISTIC = ("none", "constant", "trend")
FEWEST_FOR_TESTS = 8
DECISIVE_P = 0.01  # ADF overrules KPSS only below this p-value
VERDICTS = toml_beside(__file__)


@dataclass(frozen=True)
class Test:
    name: str
    null: str
    statistic: float
    p: float
    p_text: str
    lags: int
    critical: dict[float, float]

    @property
    def rejects(self) -> bool:
        return self.p < 0.05

    def table(self) -> pd.DataFrame:
        row = {
            "Null hypothesis": self.null,
            "Statistic": self.statistic,
            "p-value": self.p_text.removeprefix("p ").removeprefix("= "),
            "At 5%": "rejected" if self.rejects else "not rejected",
            "Lags": self.lags,
        }
        for level in (0.10, 0.05, 0.01):
            if level in self.critical:
                row[f"Critical {level:.0%}"] = self.critical[level]
        return pd.DataFrame(row, [self.name])


def kpss_lags(count: int) -> int:
    return int(3 * count**0.5 / 13)


def kpss_statistic(values: np.ndarray, size: float = 0.0) -> float:
    """Compute the KPSS statistic. It is NaN if values as large as `size` vary only by rounding."""
    values = values[~np.isnan(values)]
    n = len(values)
    if n < 2:
        return np.nan
    centred = values - values.sum() / n
    variance = centred @ centred
    if variance <= n * (1e-13 * size) ** 2:
        return np.nan
    lags = kpss_lags(n)
    for lag in range(1, lags + 1):
        variance += 2 * (1 - lag / (lags + 1)) * (centred[lag:] @ centred[:-lag])
    sums = centred.cumsum()
    return sums @ sums / (n * variance)


def kpss(y: pd.Series, trend: bool = False) -> Test:
    """Run the stationarity test of Kwiatkowski, Phillips, Schmidt and Shin (1992)."""
    values = _testable(y)
    null = "The series is stationary"
    critical = KPSS_CRITICAL
    if trend:
        steps = np.arange(len(values))
        seen = ~np.isnan(values)
        values = values - np.polynomial.Polynomial.fit(steps[seen], values[seen], 1)(steps)
        null += " around a linear trend"
        critical = KPSS_TREND_CRITICAL
    statistic = kpss_statistic(values, y.abs().max())
    if np.isnan(statistic):
        raise AnalysisError("The series is an exact straight line, so there is nothing to test.")
    p = float(np.interp(statistic, list(critical.values()), list(critical)))
    at_edge = {0.10: "p > 0.10", 0.01: "p < 0.01"}
    text = at_edge.get(p, p_value(p))
    return Test("KPSS", null, statistic, p, text, kpss_lags(y.count()), critical)


def adf(y: pd.Series, case: str = "constant", lags: int | None = None) -> Test:
    """Run the augmented Dickey–Fuller test, for one of `dickey_fuller.CASES`."""
    values = filled(_testable(y))
    terms = dickey_fuller.CASES[case][0]
    used = dickey_fuller.lags_for_test(values, terms) if lags is None else lags
    statistic = dickey_fuller.adf_statistic(values, terms, used)
    if np.isnan(statistic):
        raise AnalysisError("The series has no random variation, so there is nothing to test.")
    critical = dickey_fuller.critical_values(case, len(values), lags)
    p = dickey_fuller.p_value_of(statistic, case, critical)
    by_level = dict(zip(dickey_fuller.LEVELS, critical.tolist(), strict=True))
    return Test("ADF", "The series has a unit root", statistic, p, p_value(p), used, by_level)


def _testable(y: pd.Series) -> np.ndarray:
    if y.count() < FEWEST_FOR_TESTS:
        raise AnalysisError(
            f"Unit-root tests need at least {FEWEST_FOR_TESTS} values, and there are {y.count()}."
        )
    if is_constant(y.to_numpy()):
        raise AnalysisError("Unit-root tests do not apply: every value is the same.")
    return y.to_numpy()


@dataclass(frozen=True)
class Stationarity:
    tests: tuple[Test, ...]
    verdict: str
    outcome: str = ""  # completes "The series …"

    @property
    def tests_disagree(self) -> bool:
        return bool(self.tests) and all(test.rejects for test in self.tests)

    def table(self) -> pd.DataFrame:
        if not self.tests:
            raise AnalysisError(self.verdict)
        return pd.concat([test.table() for test in self.tests])


def stationarity(
    y: pd.Series, deterministic: str = "constant", lags: int | None = None
) -> Stationarity:
    """Test a series for a unit root with both the ADF and the KPSS test.

    Parameters
    ----------
    y : Series
        The series.
    deterministic : {"constant", "trend", "none"}
        The terms in the ADF regression. With "trend", KPSS allows for a trend too.
    lags : int, optional
        The lagged differences in the ADF regression, which by default AIC chooses.

    Returns
    -------
    Stationarity
        It has the `tests`, their `table()` and a `verdict`, which says why if they cannot be run.

    Examples
    --------
    >>> import tsengine as ts
    >>> result = ts.stationarity(ts.example("airline")["passengers"])
    >>> [(test.name, test.rejects) for test in result.tests]
    [('ADF', False), ('KPSS', True)]
    """
    one_of("The deterministic terms", deterministic, DETERMINISTIC)
    if lags is not None:
        lags = whole("The number of lags", lags, 0, 1000)
    try:
        y = checked(y)
        adf_test = adf(y, deterministic, lags)
        kpss_test = kpss(y, deterministic == "trend")
    except AnalysisError as error:
        return Stationarity((), str(error))
    state = "stationary around a linear trend" if deterministic == "trend" else "stationary"
    if adf_test.rejects:
        words = VERDICTS["both" if kpss_test.rejects else "ADF"]
    else:
        words = VERDICTS["KPSS" if kpss_test.rejects else "neither"]
    verdict = words["verdict"].format(state=state)
    if y.hasnans:
        verdict += " Missing values were interpolated for the ADF test."
    return Stationarity((adf_test, kpss_test), verdict, words["outcome"].format(state=state))


class UnitRootStatus(Enum):
    """Whether a series has a unit root. Each value follows the series' name in a sentence."""

    STATIONARY = "is stationary"
    TREND_OR_BREAK = "has no unit root, although KPSS finds that its level changes"
    UNIT_ROOT = "has a unit root"
    INCONCLUSIVE = "may or may not have a unit root"

    @property
    def may_have_unit_root(self) -> bool:
        return self in (UnitRootStatus.UNIT_ROOT, UnitRootStatus.INCONCLUSIVE)


def unit_root_status(y: pd.Series) -> UnitRootStatus:
    """Classify a series by both tests, since KPSS also rejects for a trend or a break."""
    result = stationarity(y)
    if not result.tests:
        return UnitRootStatus.INCONCLUSIVE
    adf_test, kpss_test = result.tests
    if not kpss_test.rejects:
        return UnitRootStatus.STATIONARY if adf_test.rejects else UnitRootStatus.INCONCLUSIVE
    if adf_test.p < DECISIVE_P:
        return UnitRootStatus.TREND_OR_BREAK
    around_line = stationarity(y, "trend").tests
    if around_line and around_line[0].p < DECISIVE_P:
        return UnitRootStatus.TREND_OR_BREAK
    return UnitRootStatus.UNIT_ROOT
