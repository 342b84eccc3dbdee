"""Split finer data into daily levels and intraday profiles, and estimate the profiles."""

import numpy as np
from scipy.fft import dct, idct
from scipy.ndimage import median_filter

from tsengine.data.series import filled
from tsengine.data.timeaxis.days import weekday_of
from tsengine.models.calendar import constants
from tsengine.models.calendar.design import YEAR, Calendar, date_fields, fourier_terms

USUAL_WEEKEND = (5, 6)


def day_levels(table: np.ndarray) -> np.ndarray:
    """Return each day's mean, adjusted for its missing times, or NaN if most are missing."""
    usual = _known_mean(table, axis=0)
    counts = np.count_nonzero(~np.isnan(table), axis=1)
    levels = _known_mean(table - usual, axis=1) + usual.mean()
    return np.where(counts > np.median(counts[counts > 0]) / 3, levels, np.nan)


def detect_weekend(table: np.ndarray, days: np.ndarray) -> tuple[int, int]:
    """Return Saturday and Sunday, unless two other days in a row clearly differ from the rest."""
    if table.shape[1] == 1:
        return USUAL_WEEKEND
    deviations = np.nan_to_num(table - _known_mean(table, axis=0))
    pairs = (weekday_of(days) - np.arange(7)[:, None]) % 7 < 2
    centred = pairs - pairs.mean(axis=1, keepdims=True)
    explained = ((centred @ deviations) ** 2).sum(axis=1) / ((centred**2).sum(axis=1) + 1e-9)
    explained[pairs.sum(axis=1) < 2] = 0  # one odd day is no weekend
    first = int(explained.argmax())
    if explained[first] > constants.CLEAR_WEEKEND * (deviations**2).sum():
        return first, (first + 1) % 7
    return USUAL_WEEKEND


def profile_regressors(calendar: Calendar, days: np.ndarray) -> list[np.ndarray]:
    """Return the groups of regressors for the intraday profile, from the broadest to the finest."""
    dates = date_fields(days)
    is_weekend = calendar.is_weekend(dates)
    broad = [np.ones(len(days)), is_weekend, calendar.is_day_off(days) & ~is_weekend]
    groups = [column[None].astype(float) for column in (*broad, *calendar.event_shares(days))]
    if calendar.has_year:
        groups += [fourier_terms(days, YEAR, range(k, k + 1)) for k in (1, 2, 3)]
    return [*groups, np.eye(7)[:, dates.weekday]]


def fit_intraday_profiles(table: np.ndarray, calendar: Calendar, days: np.ndarray) -> np.ndarray:
    """Estimate what each regressor adds at each time of day. `table` has a row for each day.

    Each group in turn, from the finest, is estimated beside the broader ones and then removed. Its
    effect on each cosine of the day gets James–Stein shrinkage. The variances come from
    leave-one-out errors, so an effect counts only as far as other days bear it out.
    """
    levels = day_levels(table)
    profiles = table - median_filter(filled(levels), 7, mode="mirror")[:, None]
    known = ~np.isnan(profiles + levels[:, None])
    recency = 0.5 ** ((days[-1] - days) / constants.HALF_LIFE) * known.mean(axis=1)
    groups = profile_regressors(calendar, days)
    design = np.vstack(groups)
    penalties = np.append(np.full(len(design) - 7, 1e-4), np.full(7, constants.WEEKDAY_PENALTY))
    complete = np.where(known, profiles, _known_mean(profiles, axis=0))
    weights = recency
    for _ in range(3):  # fill the gaps, and find the days that are unlike the others
        weighted = design * weights
        gram = weighted @ design.T + np.diag(penalties)
        solver = np.linalg.solve(gram, weighted)
        fitted = design.T @ (solver @ complete)
        complete = np.where(known, profiles, fitted)
        errors = (complete - fitted) / (1 - np.sum(solver * design, axis=0))[:, None]
        sizes = np.mean(errors**2, axis=1) + 1e-12
        weights = recency * np.minimum(constants.ODD_DAY * np.median(sizes[recency > 0]) / sizes, 1)
    residuals = dct(complete, norm="ortho")
    errors = dct(errors, norm="ortho")
    effects = []
    end = len(design)
    for columns in reversed(groups):
        solver = np.linalg.solve(gram[:end, :end], weighted[:end])[-len(columns) :]
        effect = solver @ residuals
        variance = (solver**2 @ errors**2).sum(axis=0)
        effect *= np.maximum(1 - variance / ((effect**2).sum(axis=0) + 1e-100), 0)
        residuals = residuals - columns.T @ effect
        effects.append(effect)
        end -= len(columns)
    return idct(np.vstack(effects[::-1]), norm="ortho")


def _known_mean(values: np.ndarray, axis: int) -> np.ndarray:
    """Average the values that are not missing, giving 0 where all are."""
    return np.nansum(values, axis) / np.count_nonzero(~np.isnan(values), axis).clip(min=1)
