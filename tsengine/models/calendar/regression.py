"""Estimate the calendar's effects: first on each day's level, and then on the intraday profile."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.fft import dct, idct
from scipy.linalg import lapack

from tsengine.data.series import filled
from tsengine.models.calendar.design import YEAR, Calendar, Group, date_fields, fourier_terms
from tsengine.models.calendar.grid import DayGrid
from tsengine.models.calendar.holiday_search import detect_feast, with_special_days
from tsengine.models.calendar.outliers import daily_outliers, median_deviations, weekly_outliers
from tsengine.models.calendar.residual_autoregression import (
    cosine_transform,
    spectral_components,
    whittle_variances,
)
from tsengine.models.terms.special_days import Events, Holidays

MEDIAN_DAYS = 15  # the window of the running median that each day is compared with
MEDIAN_WEEKS = 9
ROUNDS = 3  # of estimating the coefficients and the errors' spectrum in turn
SHORT_ROUNDS = 5  # a short series needs more rounds to tell them apart
SHORT_SERIES = 800
UPDATES = 3
LARGEST_PRIOR = 1e3
PRIOR_TAIL = 3.0  # the degrees of freedom of a heavy-tailed group's t prior
YEARLY_PRIOR_DF = 0.5  # the degrees of freedom that a yearly season keeps without any evidence
HALF_LIFE = 365  # days, after which a day counts half as much in the intraday profile
YEARLY_HARMONICS = (1, 2, 3)
NOISE_ALLOWANCE = 2.0  # an effect vanishes unless its square is this many times its variance


class Posterior(NamedTuple):
    coefficients: np.ndarray
    root: np.ndarray  # root.T @ root is their covariance


@dataclass(frozen=True, eq=False)
class CalendarRegression:
    calendar: Calendar
    posterior: Posterior

    def columns(self, days: np.ndarray) -> np.ndarray:
        return np.vstack([group.columns for group in self.calendar.groups(days)])


def fit_regression(
    values: np.ndarray,
    days: np.ndarray,
    grid: DayGrid,
    holidays: Holidays | None,
    events: tuple[Events, ...],
) -> tuple[CalendarRegression, np.ndarray]:
    """Fit the regression to daily or weekly values, and return it with its fitted values.

    If `holidays` is None, the holiday calendar is detected from the data.
    """
    dates = date_fields(days)
    window = MEDIAN_WEEKS if grid.is_weekly else MEDIAN_DAYS
    deviations = median_deviations(values, dates.weekday, window)
    calendar = Calendar(7 if grid.is_weekly else 1, int(days[-1] - days[0]), events=events)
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
            outliers = weekly_outliers(deviations)
        else:
            is_special = [group.part == "days" for group in groups for _ in group.columns]
            outliers = daily_outliers(deviations, columns[is_special] > 0)
        posterior = _shrinkage_gls(values - np.where(is_event, 0, outliers), groups, periods)
        fitted = posterior.coefficients @ columns
        feast = detect_feast(calendar, days, values - fitted) if has_special_days else None
        if feast is None:
            return CalendarRegression(calendar, posterior), fitted
        calendar = replace(calendar, events=(*calendar.events, feast))
        is_event = calendar.event_shares(days).any(axis=0)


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
    design = _interpolated_design(values, np.vstack([group.columns for group in groups]))
    members = np.repeat(np.arange(len(groups)), [len(group.columns) for group in groups])
    is_heavy_tailed = np.array([group.is_heavy_tailed for group in groups])[members]
    prior_df = np.array([YEARLY_PRIOR_DF if group.part == "year" else 0 for group in groups])
    columns = cosine_transform(design.astype(np.float32)).astype(float)
    target = cosine_transform(filled(values))

    # The first estimate of the errors' spectrum removes only the weekly season.
    week = columns[np.array([group.part == "week" for group in groups])[members]]
    residuals = target - np.linalg.lstsq(week @ week.T, week @ target, 1e-6)[0] @ week
    spectra = spectral_components(len(values), periods, 0).spectra
    variances = whittle_variances(spectra, residuals**2)
    group_variances = np.full(len(groups), max(np.nanvar(values), 1e-12))
    prior_variances = group_variances[members]
    rounds = SHORT_ROUNDS if len(values) < SHORT_SERIES else ROUNDS
    for rounds_left in reversed(range(rounds)):
        weights = (variances @ spectra) ** -0.5
        whitened = columns * weights
        gram = whitened @ whitened.T
        moments = whitened @ (target * weights)
        for _ in range(UPDATES):
            coefficients, root = _posterior(gram, moments, prior_variances)
            determined = (1 - np.einsum("ij,ij->j", root, root) / prior_variances).clip(min=1e-9)
            freedom = np.bincount(members, determined)
            squares = np.bincount(members, coefficients**2 / prior_variances)
            divisor = freedom + prior_df * freedom.clip(max=1)
            group_variances = 1e-14 + group_variances * (squares + prior_df) / divisor
            shared = group_variances[members]
            own = (PRIOR_TAIL * shared + coefficients**2) / (PRIOR_TAIL + determined)
            prior_variances = np.where(is_heavy_tailed, own, shared).clip(max=LARGEST_PRIOR)
        coefficients, root = _posterior(gram, moments, prior_variances)
        if not rounds_left:
            break
        projected = root.astype(np.float32) @ whitened.astype(np.float32)
        unexplained = (1 - np.einsum("ij,ij->j", projected, projected)).clip(min=0.01)
        residuals = target - coefficients @ columns
        variances = whittle_variances(spectra, residuals**2, variances, unexplained)
    return Posterior(coefficients[:-1], root[:, :-1])


def _posterior(gram: np.ndarray, moments: np.ndarray, prior_variances: np.ndarray) -> Posterior:
    precision = gram + np.diag(1 / prior_variances + 1e-10 * gram.diagonal())
    root = lapack.dtrtri(lapack.dpotrf(precision, lower=True)[0], lower=True)[0]
    return Posterior(root.T @ (root @ moments), root)


def _interpolated_design(values: np.ndarray, design: np.ndarray) -> np.ndarray:
    """Interpolate the columns across the gaps in `values`, so that the regression holds there."""
    gaps = np.flatnonzero(np.isnan(values))
    known = np.flatnonzero(~np.isnan(values))
    before, share = np.divmod(np.interp(gaps, known, np.arange(len(known))), 1)
    left = known[before.astype(int)]
    right = known[np.minimum(before.astype(int) + 1, len(known) - 1)]
    design[:, gaps] = (1 - share) * design[:, left] + share * design[:, right]
    return design


def profile_regressors(calendar: Calendar, days: np.ndarray) -> list[np.ndarray]:
    """Return the groups of regressors for the intraday profile, from the broadest to the finest."""
    dates = date_fields(days)
    is_weekend = calendar.is_weekend(dates)
    broad = [np.ones(len(days)), is_weekend, calendar.is_day_off(days) & ~is_weekend]
    groups = [column[None].astype(float) for column in (*broad, *calendar.event_shares(days))]
    if calendar.has_year:
        groups += [fourier_terms(days / YEAR, range(k, k + 1)) for k in YEARLY_HARMONICS]
    return [*groups, np.eye(7)[:, dates.weekday]]


def fit_intraday_profiles(profiles: np.ndarray, calendar: Calendar, days: np.ndarray) -> np.ndarray:
    """Estimate what each regressor adds at each time of day. `profiles` has a row for each day.

    Each group is fitted to the residuals of the broader ones. Its effect on each cosine of the day
    gets James–Stein shrinkage, which smooths a profile that rests on few days.
    """
    groups = profile_regressors(calendar, days)
    design = np.vstack(groups)
    known = ~np.isnan(profiles)
    weights = 0.5 ** ((days[-1] - days) / HALF_LIFE) * known.mean(axis=1)
    solver = _solver(design, weights)
    complete = np.where(known, profiles, _known_mean(profiles, axis=0))
    if not known.all():
        for _ in range(3):
            complete = np.where(known, profiles, design.T @ (solver @ complete))
    residuals = dct(complete, norm="ortho")
    freedom = 1 - np.sum(solver * design) / np.count_nonzero(weights)
    if freedom < 0.3:  # too few days to tell the weekdays' own profiles from noise
        design = design[:1]
        solver = _solver(design, weights)
        freedom = 1.0
    noise = weights @ (residuals - design.T @ (solver @ residuals)) ** 2 / weights.sum() / freedom
    coefficients = []
    for columns in groups:
        solver = _solver(columns, weights)
        coefficient = solver @ residuals
        power = (coefficient**2).sum(axis=0) + 1e-100
        coefficient *= np.maximum(1 - NOISE_ALLOWANCE * noise * (solver**2).sum() / power, 0)
        residuals = residuals - columns.T @ coefficient
        coefficients.append(coefficient)
    return idct(np.vstack(coefficients), norm="ortho")


def _solver(columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the matrix that takes values to their weighted least-squares coefficients."""
    weighted = columns * weights
    return np.linalg.solve(weighted @ columns.T + 1e-8 * np.eye(len(columns)), weighted)


def _known_mean(values: np.ndarray, axis: int) -> np.ndarray:
    """Average the values that are not missing, giving 0 where all are."""
    return np.nansum(values, axis) / np.count_nonzero(~np.isnan(values), axis).clip(min=1)


def day_levels(table: np.ndarray) -> np.ndarray:
    """Return each day's mean, adjusted for its missing times, or NaN if most are missing."""
    usual = _known_mean(table, axis=0)
    counts = np.count_nonzero(~np.isnan(table), axis=1)
    levels = _known_mean(table - usual, axis=1) + usual.mean()
    return np.where(counts > np.median(counts[counts > 0]) / 3, levels, np.nan)
