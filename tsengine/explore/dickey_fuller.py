"""The augmented Dickey–Fuller statistic, with its finite-sample critical values and p-values.

The statistic is computed here because the model search calls it, and statsmodels' `adfuller` would
cost more than the search. The tests compare the two.
"""

import json
import math
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import ndtr, ndtri

from tsengine.errors import AnalysisError
from tsengine.explore.nested_regressions import nested_rss, r_factor

LEVELS = (0.01, 0.05, 0.10)
VALUES_A_LAG = 8
SIMULATED = Path(__file__).with_suffix(".json")  # written by tests/reference/dickey_fuller.py
# By case: the powers of time in the regression, then MacKinnon's name and number of series.
CASES = {
    "none": (0, "n", 1),
    "constant": (1, "c", 1),
    "trend": (2, "ct", 1),
    "residuals": (0, "c", 2),  # of one series regressed on another
}


def adf_statistic(values: np.ndarray, terms: int, lags: int | None = None) -> float:
    """Return the ADF t-ratio of Said and Dickey (1984). By default AIC chooses the lags.

    `terms` counts the deterministic terms. The ratio is NaN if the regression fits exactly.
    """
    allowed = _lags_allowed(len(values), terms)
    if lags is None:
        lags = _lags_by_aic(values, terms, allowed)
    elif not 0 <= lags <= allowed:
        raise AnalysisError(f"The ADF test can use 0 to {allowed} lags on this series, not {lags}.")
    r, count = _regression(values, terms, lags)
    if (r.diagonal() ** 2 <= 1e-12 * (r**2).sum(axis=0) + 1e-22).any():
        return np.nan
    row = np.linalg.inv(r[:-1, :-1])[terms]
    error = np.sqrt(row @ row * r[-1, -1] ** 2 / (count - len(row)))
    return float(row @ r[:-1, -1] / error)


def lags_for_test(values: np.ndarray, terms: int) -> int:
    """Choose the lags by AIC, among few enough that the test keeps its power on a short series."""
    most = min(_lags_allowed(len(values), terms), len(values) // VALUES_A_LAG)
    return _lags_by_aic(values, terms, most)


def _lags_allowed(count: int, terms: int) -> int:
    return count // 2 - terms - 2


def _lags_by_aic(values: np.ndarray, terms: int, most: int) -> int:
    schwert = math.ceil(12 * (len(values) / 100) ** 0.25)
    most = max(0, min(most, schwert))
    r, count = _regression(values, terms, most)
    rss = nested_rss(r)[terms + 1 :]
    return int(np.argmin(count * np.log(rss + 1e-20) + 2 * np.arange(most + 1)))


def _regression(values: np.ndarray, terms: int, lags: int) -> tuple[np.ndarray, int]:
    """Return the R factor of the ADF regression, and its number of rows."""
    if terms:
        values = values - values.mean()
    values = values / np.abs(values).max()
    changes = np.diff(values)
    count = len(changes) - lags
    powers = [(np.arange(count) / count) ** power for power in range(terms)]
    now, *lagged = (changes[lags - lag :][:count] for lag in range(lags + 1))
    return r_factor([*powers, values[lags:-1], *lagged, now]), count


def critical_values(case: str, count: int, lags: int | None = None) -> np.ndarray:
    """Return the critical values at `LEVELS` for a series of `count` values.

    For given lags they are those of MacKinnon (2010), Critical Values for Cointegration Tests.
    Lags that `lags_for_test` chose make the statistic more extreme, so those values are simulated.
    """
    from statsmodels.tsa.adfvalues import mackinnoncrit

    _, name, series = CASES[case]
    if lags is not None:
        return mackinnoncrit(series, name, count - lags - 1)
    by_length = {np.inf: mackinnoncrit(series, name), **_simulated()[case]}
    lengths = np.array(sorted(by_length, reverse=True))
    columns = np.transpose([by_length[length] for length in lengths])
    return np.array([np.interp(1 / count, 1 / lengths, column) for column in columns])


@cache
def _simulated() -> dict[str, dict[float, list[float]]]:
    cases = json.loads(SIMULATED.read_text("utf-8"))
    return {case: {float(n): row for n, row in rows.items()} for case, rows in cases.items()}


def p_value_of(statistic: float, case: str, critical: np.ndarray) -> float:
    """Return MacKinnon's (1994) asymptotic p-value, adjusted to match these critical values."""
    from statsmodels.tsa.adfvalues import mackinnonp

    _, name, series = CASES[case]
    score, *limits = (ndtri(mackinnonp(t, name, series)) for t in (statistic, *critical))
    factor = np.interp(score, limits, ndtri(LEVELS) / limits)
    return float(ndtr(score * factor))
