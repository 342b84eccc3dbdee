"""Estimate the calendar's effects on the level of each day or week."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack
from scipy.ndimage import uniform_filter1d

from tsengine.data.series import filled
from tsengine.models.calendar import constants, outliers
from tsengine.models.calendar.design import Calendar, Group, date_fields, is_year_end
from tsengine.models.calendar.grid import DayGrid
from tsengine.models.calendar.holiday_search import detect_feast, with_special_days
from tsengine.models.calendar.residual_autoregression import (
    cosine_transform,
    spectral_components,
    whittle_variances,
)
from tsengine.models.terms.special_days import Events, Holidays

Posterior = tuple[np.ndarray, np.ndarray]  # the coefficients, and the root of their covariance
TINY = 1e-30  # keeps a divisor above zero


@dataclass(frozen=True, eq=False)
class CalendarRegression:
    calendar: Calendar
    coefficients: np.ndarray
    root: np.ndarray  # root.T @ root is their posterior covariance

    def columns(self, days: np.ndarray) -> np.ndarray:
        return np.vstack([group.columns for group in self.calendar.groups(days)])


def fit_regression(
    values: np.ndarray,
    days: np.ndarray,
    grid: DayGrid,
    weekend: tuple[int, int],
    holidays: Holidays | None,
    events: tuple[Events, ...],
) -> tuple[CalendarRegression, np.ndarray]:
    """Fit the regression to daily or weekly values, and return it with its fitted values.

    If `holidays` is None, the holiday calendar is detected from the data.
    """
    dates = date_fields(days)
    window = constants.MEDIAN_WEEKS if grid.is_weekly else constants.MEDIAN_DAYS
    deviations = outliers.median_deviations(values, dates.weekday, window)
    calendar = Calendar(7 if grid.is_weekly else 1, int(days[-1] - days[0]), weekend, events=events)
    is_event = calendar.event_shares(days).any(axis=0)
    has_special_days = holidays is None or holidays.code
    if has_special_days:
        unexplained = np.where(is_event, np.nan, deviations)
        calendar = with_special_days(calendar, days, unexplained, holidays)
    periods = (grid.rows_a_week,) if grid.rows_a_week > 1 else ()
    while True:  # each feast that the residuals show is added, and the regression fitted again
        groups = calendar.groups(days)
        columns = np.vstack([group.columns for group in groups])
        if grid.is_weekly:
            excess = outliers.yearly_outliers(deviations, 1)
        else:
            is_special = [group.part == "days" for group in groups for _ in group.columns]
            excess = outliers.daily_outliers(deviations, columns[is_special] > 0, grid.rows_a_week)
        cleaned = values - np.where(is_event, 0, excess)
        if calendar.has_year:  # a closure becomes a gap, so that it does not pass for a season
            is_closed = outliers.closures(values, dates.weekday, grid.rows_a_week)
            cleaned[is_closed & ~is_event & ~is_year_end(dates)] = np.nan
        coefficients, root = _shrinkage_gls(cleaned, groups, periods)
        residuals = values - coefficients @ columns
        feast = detect_feast(calendar, days, residuals) if has_special_days else None
        if feast is None:
            break
        calendar = replace(calendar, events=(*calendar.events, feast))
        is_event = calendar.event_shares(days).any(axis=0)
    if calendar.has_year:
        yearly = coefficients * [group.part == "year" for group in groups for _ in group.columns]
        adjusted = cleaned - (coefficients - yearly) @ columns
        dropped = (1 - _credibility(yearly @ columns, adjusted, days)) * yearly
        coefficients = coefficients - dropped
        root = np.vstack([root, dropped / 2])  # so that the part left out is two standard errors
    return CalendarRegression(calendar, coefficients, root), coefficients @ columns


def _credibility(season: np.ndarray, values: np.ndarray, days: np.ndarray) -> float:
    """Return the share of a fitted yearly season that can be expected to return.

    The regression takes a closure or a spurt of growth for a season. But only a real one makes the
    values change alike a year apart. For the part that has been seen only once, the season is
    trusted as far as it is smooth or other short changes repeat, and is large beside the growth.
    """
    lag, prior_days = constants.CHANGE_DAYS, constants.PRIOR_DAYS
    every_day = np.arange(days[0], days[-1] + 1)
    season, values = (
        uniform_filter1d(np.interp(every_day, days, filled(x)), 7) for x in (season, values)
    )
    power = np.abs(np.fft.rfft(np.diff(season[-366:]))) ** 2
    smoothness = power[1 : constants.SMOOTH_YEAR + 1].sum() / (power.sum() + TINY)
    weekly = values[7:] - values[:-7]
    earlier, later = weekly[:-364], weekly[364:]
    sizes = np.sqrt(np.mean(weekly**2) * np.mean(earlier**2 + later**2) / 2) + TINY
    likeness = (earlier @ later / sizes + prior_days / 3) / (len(later) + prior_days)
    growth = 2 * (values[-1] - values[-366]) ** 2 / (power.sum() + TINY)
    trust = (smoothness + (1 - smoothness) * np.clip(likeness, 0, 1)) / (1 + growth)
    fitted, actual = (x[lag:] - x[:-lag] for x in (season, values))
    prior = prior_days * np.mean(fitted**2) + TINY
    repeated = actual[364:] @ actual[:-364] + prior * trust
    share = float(np.clip(repeated / (fitted[364:] @ fitted[364:] + prior), 0, 1))
    return 3 * share**2 - 2 * share**3  # a share near 0 or 1 misses it only by chance


def closed_holidays(calendar: Calendar, days: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Mark the holidays on which the series has always been zero, unless chance explains that.

    `totals` has the daily totals of the history, with which `days` begins.
    """
    is_closed = np.zeros(len(days), bool)
    chance_of_zero = np.mean(totals[~np.isnan(totals)] == 0)
    if calendar.span == 1 and chance_of_zero > 0:
        for marks in calendar.named_days(date_fields(days)).values():
            seen = totals[marks[: len(totals)] & ~np.isnan(totals)]
            if len(seen) > 1 and not seen.any() and chance_of_zero ** len(seen) < 0.005:
                is_closed |= marks
    return is_closed


def _shrinkage_gls(values: np.ndarray, groups: list[Group], periods: tuple[int, ...]) -> Posterior:
    """Estimate the coefficients by generalised least squares, shrinking each group towards zero.

    The priors are normal, and their variances maximise the marginal likelihood by MacKay's
    updates (the evidence approximation). `values` must have a variance of about 1, and `periods`
    are the seasonal periods that the errors may have.
    """
    # A linear trend is estimated too, so that growth does not pass for a season.
    groups = [*groups, Group("trend", np.linspace(-1, 1, len(values))[None])]
    design = np.vstack([group.columns for group in groups])
    gaps, known = np.flatnonzero(np.isnan(values)), np.flatnonzero(~np.isnan(values))
    if len(gaps):  # the columns are interpolated like the values, so the regression holds there
        design[:, gaps] = [np.interp(gaps, known, column[known]) for column in design]
    members = np.repeat(np.arange(len(groups)), [len(group.columns) for group in groups])
    is_heavy_tailed = np.array([group.is_heavy_tailed for group in groups])[members]
    columns = cosine_transform(design.astype(np.float32)).astype(float)
    target = cosine_transform(filled(values))

    # The first estimate of the errors' spectrum removes only the weekly season.
    week = columns[np.array([group.part == "week" for group in groups])[members]]
    residuals = target - np.linalg.lstsq(week @ week.T, week @ target, 1e-6)[0] @ week
    spectra, _ = spectral_components(len(values), periods, 0)
    variances = whittle_variances(spectra, residuals**2)
    group_variances = np.full(len(groups), max(np.nanvar(values), 1e-12))
    prior_variances = group_variances[members]
    for rounds_left in reversed(range(constants.ROUNDS)):
        weights = (variances @ spectra) ** -0.5
        whitened = columns * weights
        gram = whitened @ whitened.T
        moments = whitened @ (target * weights)
        for _ in range(constants.UPDATES):
            coefficients, root = _posterior(gram, moments, prior_variances)
            determined = (1 - np.einsum("ij,ij->j", root, root) / prior_variances).clip(min=1e-9)
            freedom = np.bincount(members, determined)
            squares = np.bincount(members, coefficients**2 / prior_variances)
            group_variances = 1e-14 + group_variances * squares / freedom
            shared = group_variances[members]
            own = (constants.PRIOR_TAIL * shared + coefficients**2) / (
                constants.PRIOR_TAIL + determined
            )
            prior_variances = np.where(is_heavy_tailed, own, shared).clip(
                max=constants.LARGEST_PRIOR
            )
        coefficients, root = _posterior(gram, moments, prior_variances)
        if not rounds_left:
            break
        projected = root.astype(np.float32) @ whitened.astype(np.float32)
        unexplained = (1 - np.einsum("ij,ij->j", projected, projected)).clip(min=0.01)
        residuals = target - coefficients @ columns
        variances = whittle_variances(spectra, residuals**2, variances, unexplained)
    return coefficients[:-1], root[:, :-1]


def _posterior(gram: np.ndarray, moments: np.ndarray, prior_variances: np.ndarray) -> Posterior:
    precision = gram + np.diag(1 / prior_variances + 1e-10 * gram.diagonal())
    root = lapack.dtrtri(lapack.dpotrf(precision, lower=True)[0], lower=True)[0]
    return root.T @ (root @ moments), root
