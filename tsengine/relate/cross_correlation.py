"""Cross-correlations, raw and prewhitened, and which series leads."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from tsengine.arguments import whole
from tsengine.errors import AnalysisError
from tsengine.models.arima.search import auto_arima
from tsengine.models.ols import partial_out
from tsengine.relate.alignment import Pair
from tsengine.wording import counted, listing, number


@dataclass(frozen=True, eq=False)
class CrossCorrelation:
    """Correlations of y with x k periods earlier, so that x leads at a positive lag k."""

    table: pd.DataFrame  # by lag: raw (of the levels), prewhitened
    raw_band: float  # 95%, for one lag
    band: float
    limit: float  # 95%, for all the lags together
    model: str  # the filters that were applied, in words
    lead: int | None  # the strongest lag, if it is beyond chance
    finding: str


def cross_correlation(pair: Pair, lags: int | None = None) -> CrossCorrelation:
    """Compute the raw and prewhitened cross-correlations, and find which series leads.

    As in Haugh (1976), each series is prewhitened by its own model, so their order cannot matter.
    """
    # An AR filter can stand in for a second difference, but none can undo one too many.
    once = replace(pair, order=min(pair.order, 1))
    (y, y_model), (x, x_model) = (_prewhitened(series) for _, series in once.changes.items())
    white = pd.DataFrame({"y": y, "x": x})
    count = len(white.dropna())
    if lags is None:
        lags = max(1, min(int(10 * np.log10(count / 2)), count // 4))
    else:
        lags = whole("The number of lags", lags, 1, count - 2)
    table = pd.DataFrame(
        {"raw": _correlations(pair.levels, lags), "prewhitened": _correlations(white, lags)},
        pd.RangeIndex(-lags, lags + 1, name="lag"),
    )
    raw_band = float(ndtri(0.975) / len(pair.levels.dropna()) ** 0.5)
    band = float(ndtri(0.975) / count**0.5)
    # Among this many lags, some would cross the band for a single lag by chance (Bonferroni).
    limit = float(-ndtri(0.025 / len(table)) / count**0.5)
    beyond_limit = table["prewhitened"][table["prewhitened"].abs() > limit]
    fragile = [
        lag for lag in beyond_limit.index if lag and _fails_rank_test(white, lag, len(table))
    ]
    significant = beyond_limit.drop(fragile)
    lead = int(significant.abs().idxmax()) if len(significant) else None
    finding = _finding(pair, significant, lead, fragile)
    model = f"{y_model} for “{pair.names[0]}” and {x_model} for “{pair.names[1]}”, in {once.scale}"
    return CrossCorrelation(table, raw_band, band, limit, model, lead, finding)


def _fails_rank_test(white: pd.DataFrame, lag: int, lags_tried: int) -> bool:
    """Check whether a lead vanishes in a partial rank correlation, given the follower's own past.

    Any two outliers are some lag apart, but they cannot distort ranks. And series that move
    together seem to lead each other at any lag where their filters left some autocorrelation.
    """
    follower, leader = ("y", "x") if lag > 0 else ("x", "y")
    earlier = white.shift(abs(lag))
    columns = {"now": white[follower], "own": earlier[follower], "other": earlier[leader]}
    ranks = pd.DataFrame(columns).dropna().rank().to_numpy()
    given = np.column_stack([np.ones(len(ranks)), ranks[:, 1]])
    now, other = partial_out(given, ranks[:, [0, 2]]).T
    score = abs(now @ other) * len(ranks) ** 0.5
    return score <= -ndtri(0.1 / lags_tried) * np.linalg.norm(now) * np.linalg.norm(other)


def _prewhitened(changes: pd.Series) -> tuple[pd.Series, str]:
    fit = auto_arima(changes, d=0, seasonal_d=0, criterion="bic")
    if not fit.sigma2:
        raise AnalysisError(f"{changes.name} has no random variation. Choose another series.")
    return fit.residuals, fit.name


def _correlations(table: pd.DataFrame, lags: int) -> np.ndarray:
    """Compute the CCF at lags −`lags` to `lags`. statsmodels' `ccf` allows no gaps or lag limit."""
    y, x = np.nan_to_num(table - table.mean()).T
    return np.correlate(np.pad(y, lags), x) / (np.linalg.norm(y) * np.linalg.norm(x))


def _finding(pair: Pair, significant: pd.Series, lead: int | None, fragile: list[int]) -> str:
    start = "After prewhitening,"
    if lead is None and fragile:
        finding = f"{start} neither series clearly leads."
    elif lead is None:
        finding = (
            f"{start} every correlation could be due to chance, so neither series clearly leads."
        )
    else:
        finding = f"{start} {_in_words(pair, lead, significant[lead])}."
        others = significant[np.sign(significant.index) != np.sign(lead)]
        if len(others):
            second = int(others.abs().idxmax())
            finding += f" To a lesser extent, {_in_words(pair, second, significant[second])}."
        elif lead == 0:
            finding += " Neither series clearly leads."
    if fragile:
        where = listing((f"lag {number(lag)}" for lag in fragile), 3)
        finding += f" The correlation at {where} fails a stricter test based on ranks."
    return finding


def _in_words(pair: Pair, lag: int, correlation: float) -> str:
    y, x = pair.names
    size = f"(correlation {number(correlation, 2)})"
    if lag == 0:
        way = "together" if correlation > 0 else "in opposite directions"
        return f"“{y}” and “{x}” move {way} in the same period {size}"
    leader, follower = (x, y) if lag > 0 else (y, x)
    words = f"“{leader}” leads “{follower}” by {counted(abs(lag), 'period')}"
    if correlation < 0:
        words += ", in the opposite direction"
    return f"{words} {size}"
