"""Cross-correlations, raw and prewhitened, and which series leads."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from tsengine.arguments import whole
from tsengine.errors import AnalysisError
from tsengine.models.arima.search import auto_arima
from tsengine.models.regression.ols import remainder
from tsengine.models.regression.whitening import regressors_of, whitened
from tsengine.relate.pairs import Pair
from tsengine.wording import counted, number


@dataclass(frozen=True, eq=False)
class CrossCorrelation:
    """At lag k, y is set against x k periods earlier: at positive lags, x leads."""

    table: pd.DataFrame  # by lag: raw (of the levels), prewhitened
    raw_band: float  # 95%, for one lag
    band: float
    model: str  # of x, whose filter was applied to both
    lead: int | None  # the strongest lag, if it is beyond chance
    finding: str


def cross_correlation(pair: Pair, lags: int | None = None) -> CrossCorrelation:
    white, model = _prewhitened(pair)
    count = len(white.dropna())
    usual = max(1, min(int(10 * np.log10(count / 2)), count // 4))
    lags = usual if lags is None else whole("The number of lags", lags, 1, count - 2)
    table = pd.DataFrame(
        {"raw": _correlations(pair.levels, lags), "prewhitened": _correlations(white, lags)},
        pd.RangeIndex(-lags, lags + 1, name="lag"),
    )
    # Among this many lags, some would cross the band for a single lag by chance.
    limit = -ndtri(0.025 / len(table)) / count**0.5
    clear = table["prewhitened"][table["prewhitened"].abs() > limit]
    raw_band, band = (float(ndtri(0.975) / n**0.5) for n in (len(pair.levels.dropna()), count))
    # Any two large shocks are some lag apart, so one pair of them proves no lead.
    clear = clear.loc[[k for k in clear.index if not k or _without_largest_pair(white, k) > band]]
    lead = int(clear.abs().idxmax()) if len(clear) else None
    return CrossCorrelation(table, raw_band, band, model, lead, _finding(pair, clear, lead))


def _without_largest_pair(white: pd.DataFrame, lag: int) -> float:
    """The size of the correlation at this lag, once its two weightiest values are left out."""
    y, x = white.iloc[:, 0], white.iloc[:, 1].shift(lag)
    return abs(y.drop((x * y).abs().idxmax()).corr(x))


def _prewhitened(pair: Pair) -> tuple[pd.DataFrame, str]:
    """Both series through the filter that makes x white noise."""
    changes = pair.changes
    fit = auto_arima(changes.iloc[:, 1], d=0, seasonal_d=0, criterion="bic")
    if not fit.sigma2:
        raise AnalysisError(f"{pair.names[1]} follows an exact rule. Choose another series.")
    columns = [np.ones(len(fit.y)), *regressors_of(fit).values()]
    rows = whitened(fit, np.vstack([changes.loc[fit.y.index].to_numpy().T, *columns]))[0]
    white = pd.DataFrame(np.nan, fit.y.index, changes.columns)
    white.loc[~np.isnan(fit.errors)] = remainder(rows[2:].T, rows[:2].T)
    return white, f"{fit.name}, in {pair.scale}"


def _correlations(table: pd.DataFrame, lags: int) -> np.ndarray:
    y, x = np.nan_to_num(table - table.mean()).T
    products = np.correlate(np.pad(y, lags), x)  # at lags −`lags` to `lags`
    return products / (np.linalg.norm(y) * np.linalg.norm(x))


def _finding(pair: Pair, clear: pd.Series, lead: int | None) -> str:
    (y, x), start = pair.names, "Once each series' own pattern is filtered out,"
    if lead is None:
        return (
            f"{start} no correlation is larger than chance would give among this many lags: "
            "neither series is seen to lead."
        )

    def phrase(lag: int) -> str:
        size = f"(correlation {number(clear[lag], 2)})"
        if lag == 0:
            way = "together" if clear[0] > 0 else "in opposite directions"
            return f"{y} and {x} move {way} in the same period {size}"
        leader, follower = (x, y) if lag > 0 else (y, x)
        return f"{leader} leads {follower} by {counted(abs(lag), 'period')} {size}"

    rest = clear[np.sign(clear.index) != np.sign(lead)]
    if len(rest):
        return f"{start} {phrase(lead)}. Less strongly, {phrase(int(rest.abs().idxmax()))}."
    return f"{start} {phrase(lead)}.{' Neither is seen to lead.' * (lead == 0)}"
