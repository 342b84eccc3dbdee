"""How far forecasts missed, and whether one model's lead over another could be luck."""

import numpy as np
from scipy.special import stdtr

from tsengine.results.forecast import Forecast, tail_of
from tsengine.wording import counted

MEASURES = ["MASE", "RMSE", "MAE", "sMAPE", "80% coverage", "95% coverage"]
FEWEST_SEPARATE = 3  # test periods that do not overlap
SIGNIFICANCE = 0.01  # strict, as the model tested is the best of many


def measure(actual: np.ndarray, forecast: Forecast, scale: float) -> np.ndarray:
    """Each date's term in each of MEASURES (for RMSE, the square); NaN where there is no value."""
    centre = forecast.quantile(0.5)
    miss = np.abs(actual - centre)
    size = np.abs(actual) + np.abs(centre)
    scaled = miss / scale if scale > 0 else np.full(len(miss), np.nan)
    symmetric = 200 * miss / np.where(size > 0, size, 1.0)
    covered = [_covered(actual, forecast, level) for level in (80, 95)]
    scores = np.array([scaled, miss**2, miss, symmetric, *covered])
    return np.where(np.isnan(actual), np.nan, scores)


def _covered(actual: np.ndarray, forecast: Forecast, level: float) -> np.ndarray:
    tail = tail_of(level)
    is_inside = (forecast.quantile(tail) <= actual) & (actual <= forecast.quantile(1 - tail))
    return np.where(is_inside, 100.0, 0.0)


def mean_of(values: np.ndarray, axis: int | None = None) -> np.ndarray:
    """Of the values that exist; NaN, without a warning, where none do."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis) / np.count_nonzero(~np.isnan(values), axis)


def verdict(misses: dict[str, np.ndarray], naive: str, separate: float) -> tuple[bool, str]:
    """Whether history can tell, and a sentence on whether anything beats the naive forecast.

    `misses` has the best model first, and a row for each origin. Overlapping test periods are
    worth `separate` independent ones.
    """
    rivals = [name for name in misses if name != naive]
    if naive not in misses or not rivals:
        return False, "No model could be compared with the naive forecast."
    best = rivals[0]
    gains = mean_of(misses[naive] - misses[best], 1)
    gains = gains[~np.isnan(gains)]
    origins = counted(len(gains), "origin")
    separate = min(separate, len(gains))
    if separate < FEWEST_SEPARATE:
        return False, (
            f"History is too short to tell whether anything beats the naive forecast: it has room "
            f"for {counted(int(separate), 'separate test period')} of this horizon, and "
            f"{FEWEST_SEPARATE} are needed. Try fewer steps ahead."
        )
    benchmark = float(mean_of(misses[naive]))
    share = 1 - float(mean_of(misses[best])) / benchmark if benchmark > 0 else 0.0
    if share < 0.005:
        return True, f"Nothing beats the naive forecast over {origins}."
    lead = f"errors {share:.0%} smaller over {origins}"
    error = gains.std(ddof=1) / np.sqrt(separate)
    if error == 0 or stdtr(separate - 1, -gains.mean() / error) < SIGNIFICANCE:
        return True, f"{best} beats the naive forecast, with {lead}."
    return True, f"{best} is ahead of the naive forecast, with {lead}, but that could be luck."
