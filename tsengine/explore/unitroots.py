"""Does the series wander? The ADF and KPSS tests, and one verdict from both.

The two statistics are computed here because the model search calls them: statsmodels' versions,
which the tests compare with, would cost more than the search.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tsengine.arguments import one_of, whole
from tsengine.data.series import checked, filled, is_constant
from tsengine.errors import AnalysisError
from tsengine.explore.nested import squares_left, triangle
from tsengine.wording import p_value

KPSS_CRITICAL = {0.10: 0.347, 0.05: 0.463, 0.025: 0.574, 0.01: 0.739}
KPSS_TREND_CRITICAL = {0.10: 0.119, 0.05: 0.146, 0.025: 0.176, 0.01: 0.216}
DETERMINISTIC = {"none": "n", "constant": "c", "trend": "ct"}
FEWEST_FOR_TESTS = 8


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
            **{f"Critical {level:.0%}": self.critical[level] for level in (0.10, 0.05, 0.01)},
        }
        return pd.DataFrame(row, [self.name])


def kpss_lags(count: int) -> int:
    return int(3 * count**0.5 / 13)


def kpss_statistic(values: np.ndarray, size: float = 0.0) -> float:
    """NaN where the values differ only by the rounding of numbers as large as `size`."""
    values = values[values == values]
    n = len(values)
    if n < 2:
        return np.nan
    centred = values - values.sum() / n
    sums, lags, variance = centred.cumsum(), kpss_lags(n), centred @ centred
    if variance <= n * (1e-13 * size) ** 2:
        return np.nan
    for lag in range(1, lags + 1):
        variance += 2 * (1 - lag / (lags + 1)) * (centred[lag:] @ centred[:-lag])
    return sums @ sums / (n * variance)


def kpss(y: pd.Series, trend: bool = False) -> Test:
    values = _testable(y)
    if trend:
        steps, seen = np.arange(len(values)), ~np.isnan(values)
        values = values - np.polynomial.Polynomial.fit(steps[seen], values[seen], 1)(steps)
    statistic = kpss_statistic(values, y.abs().max())
    if np.isnan(statistic):
        raise AnalysisError("The series is an exact straight line, so there is nothing to test.")
    critical = KPSS_TREND_CRITICAL if trend else KPSS_CRITICAL
    p = float(np.interp(statistic, list(critical.values()), list(critical)))
    text = {0.10: "p > 0.10", 0.01: "p < 0.01"}.get(p, p_value(p))
    null = "The series is stationary" + " around a straight line" * trend
    return Test("KPSS", null, statistic, p, text, kpss_lags(y.count()), critical)


def adf_statistic(values: np.ndarray, terms: int, lags: int | None = None) -> tuple[float, int]:
    """Dickey–Fuller's t with `terms` powers of time, and its lags (by AIC unless given)."""
    most = len(values) // 2 - terms - 2
    if lags is None:
        most = max(0, min(most, int(np.ceil(12 * (len(values) / 100) ** 0.25))))
        r, count = _dickey_fuller_regression(values, terms, most)
        squares = squares_left(r)[terms + 1 :]
        lags = int(np.argmin(count * np.log(squares + 1e-20) + 2 * np.arange(most + 1)))
    elif not 0 <= lags <= most:
        raise AnalysisError(f"This series allows 0 to {most} lags in the ADF test, and not {lags}.")
    r, count = _dickey_fuller_regression(values, terms, lags)
    if (r.diagonal() ** 2 <= 1e-12 * (r**2).sum(axis=0) + 1e-22).any():
        return np.nan, lags
    row = np.linalg.inv(r[:-1, :-1])[terms]
    error = np.sqrt(row @ row * r[-1, -1] ** 2 / (count - len(row)))
    return float(row @ r[:-1, -1] / error), lags


def _dickey_fuller_regression(values: np.ndarray, terms: int, lags: int) -> tuple[np.ndarray, int]:
    """The change on powers of time, the level and lagged changes; and the number of rows."""
    values = values - values.mean() * bool(terms)
    values = values / np.abs(values).max()
    changes, count = np.diff(values), len(values) - 1 - lags
    powers = [(np.arange(count) / count) ** power for power in range(terms)]
    now, *lagged = (changes[lags - lag :][:count] for lag in range(lags + 1))
    return triangle([*powers, values[lags:-1], *lagged, now]), count


def adf(y: pd.Series, deterministic: str = "constant", lags: int | None = None) -> Test:
    from statsmodels.tsa.adfvalues import mackinnoncrit, mackinnonp

    values, code = filled(_testable(y)), DETERMINISTIC[deterministic]
    statistic, lags = adf_statistic(values, list(DETERMINISTIC).index(deterministic), lags)
    if np.isnan(statistic):
        raise AnalysisError("The series follows an exact rule, so there is no chance to test.")
    p = float(mackinnonp(statistic, code))
    critical = mackinnoncrit(1, code, len(values) - lags - 1)
    levels = dict(zip((0.01, 0.05, 0.10), critical.tolist(), strict=True))
    return Test("ADF", "The series has a unit root", statistic, p, p_value(p), lags, levels)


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

    def table(self) -> pd.DataFrame:
        return pd.concat([test.table() for test in self.tests])


def stationarity(
    y: pd.Series, deterministic: str = "constant", lags: int | None = None
) -> Stationarity:
    """Both tests and their verdict, or else the reason that they do not apply."""
    one_of("What the tests allow for", deterministic, DETERMINISTIC)
    lags = lags if lags is None else whole("The number of lags", lags, 0, 1000)
    try:
        y = checked(y)
        tests = adf(y, deterministic, lags), kpss(y, deterministic == "trend")
    except AnalysisError as error:
        return Stationarity((), str(error))
    state = "stationary around a straight line" if deterministic == "trend" else "stationary"
    verdict = {
        (True, False): f"Both tests find it {state}.",
        (False, True): f"Both tests find that it is not {state}: it needs a difference.",
        (False, False): f"Neither test rejects its hypothesis, so the data cannot tell. "
        f"We follow KPSS and take it as {state}.",
        (True, True): "The tests disagree: ADF finds no unit root, yet KPSS finds a moving level, "
        "as after a break or with a slow trend. We follow KPSS: it needs a difference.",
    }[tests[0].rejects, tests[1].rejects]
    gaps = " For ADF, gaps were filled by straight lines." * y.hasnans
    outcome = f"is not yet {state}" if tests[1].rejects else f"looks {state}"
    doubt = "disagree" if tests[0].rejects else "cannot tell for sure"
    unsure = f", though the two tests {doubt}" * (tests[0].rejects == tests[1].rejects)
    return Stationarity(tests, verdict + gaps, outcome + unsure)
