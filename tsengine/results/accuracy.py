"""Measures of forecast accuracy, and a test of the best model against the naive forecast."""

import numpy as np
from scipy.special import stdtr

from tsengine.results.forecast import Forecast, tail_of
from tsengine.wording import counted

MEASURES = ["MASE", "RMSE", "MAE", "MAPE", "sMAPE", "80% coverage", "95% coverage"]
FEWEST_SEPARATE = 3  # test periods that do not overlap
SIGNIFICANCE = 0.01  # strict, as the model tested is the best of many


def measure(actual: np.ndarray, forecast: Forecast, scale: float) -> np.ndarray:
    """Score each date on each of MEASURES. RMSE gets the squared error, and a gap gets NaN."""
    centre = forecast.distribution.centre
    error = np.abs(actual - centre)
    size = np.abs(actual) + np.abs(centre)
    scaled = error / scale if scale > 0 else np.full(len(error), np.nan)
    symmetric = 200 * error / np.where(size > 0, size, 1.0)
    # MAPE is undefined at zero. NaN would pass for a gap, and be left out of the mean.
    percentage = np.divide(100 * error, abs(actual), np.full(len(error), np.inf), where=actual != 0)
    scores = [scaled, error**2, error, percentage, symmetric]
    for tail in (tail_of(80), tail_of(95)):
        is_inside = (forecast.quantile(tail) <= actual) & (actual <= forecast.quantile(1 - tail))
        scores.append(100.0 * is_inside)
    return np.where(np.isnan(actual), np.nan, scores)


def mean_of(values: np.ndarray, axis: int | None = None) -> np.ndarray:
    """Average the values that are not NaN. Where there are none, give NaN without a warning."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis) / np.count_nonzero(~np.isnan(values), axis)


def verdict(errors: dict[str, np.ndarray], naive: str, separate: float) -> tuple[bool, str]:
    """Compare the best model with the naive forecast, by a one-sided paired t-test.

    `errors` has the best model first, and a row for each origin. The overlapping test periods
    count as `separate` independent ones. Returns whether the history is long enough to tell,
    and the finding in words.
    """
    candidates = [name for name in errors if name != naive]
    if naive not in errors or not candidates:
        return False, "No model could be compared with the naive forecast."
    best = candidates[0]
    gains = mean_of(errors[naive] - errors[best], 1)
    gains = gains[~np.isnan(gains)]
    origins = counted(len(gains), "forecast origin")
    separate = min(separate, len(gains))
    if separate < FEWEST_SEPARATE:
        return False, (
            "The history is too short to tell whether any model beats the naive forecast. It has "
            f"room for {counted(int(separate), 'separate test period')} of this length, and "
            f"{FEWEST_SEPARATE} are needed. Try fewer steps ahead."
        )
    benchmark = float(mean_of(errors[naive]))
    share = 1 - float(mean_of(errors[best])) / benchmark if benchmark > 0 else 0.0
    if share < 0.005:
        return True, f"No model beats the naive forecast over {origins}."
    lead = f"errors {share:.0%} smaller over {origins}"
    standard_error = gains.std(ddof=1) / np.sqrt(separate)
    if standard_error == 0 or stdtr(separate - 1, -gains.mean() / standard_error) < SIGNIFICANCE:
        return True, f"“{best}” beats the naive forecast, with {lead}."
    return True, f"“{best}” did better than the naive forecast, with {lead}, but that may be luck."
