"""Fit the calendar model, and forecast from it."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.fft import prev_fast_len

from tsengine.blocks import CHANGE_TERMS, Blocks, Caveat, Table
from tsengine.data.series import filled
from tsengine.data.timeaxis import label
from tsengine.explore.transforms import StandardisedBoxCox, Transform, choose_scale
from tsengine.lazy import lazy_property
from tsengine.models.base import Fit, refuse_regressors
from tsengine.models.calendar import constants
from tsengine.models.calendar.bands import forecast_distribution, measure_band_widths
from tsengine.models.calendar.design import date_fields
from tsengine.models.calendar.grid import DayGrid, required_grid
from tsengine.models.calendar.outliers import LevelShift, detect_level_shift, residual_outliers
from tsengine.models.calendar.profiles import (
    day_levels,
    detect_weekend,
    fit_intraday_profiles,
    profile_regressors,
)
from tsengine.models.calendar.regression import CalendarRegression, closed_holidays, fit_regression
from tsengine.models.calendar.residual_autoregression import (
    ResidualAutoregression,
    fit_autoregression,
)
from tsengine.models.calendar.summary import CalendarParts, describe_patterns
from tsengine.models.regressors import Exog
from tsengine.models.terms import Events, Holidays, Term
from tsengine.models.threads import one_thread
from tsengine.results.distributions import Distribution, Mapped
from tsengine.results.forecast import Forecast

SCALES = {0.0: "The model is fitted to logs. ", 0.5: "The model is fitted to square roots. "}


@dataclass(frozen=True, eq=False, repr=False)
class CalendarFit(Fit):
    """A fitted calendar model. Its arrays follow the grid, from the first row that is used."""

    grid: DayGrid
    scale: StandardisedBoxCox
    scaled: np.ndarray
    totals: np.ndarray  # the sum of the absolute values in each row
    regression: CalendarRegression
    profiles: np.ndarray | None  # the intraday profiles, if a day has several values
    remainder: np.ndarray  # the residuals, without the outliers
    outliers: np.ndarray
    shift: LevelShift
    autoregression: ResidualAutoregression
    is_named: bool  # whether the user chose the holidays
    finding_has_sizes = False
    has_measured_intervals = True
    has_hindsight = True
    name = "Calendar model"
    title = "A calendar model"

    @lazy_property
    def _errors(self) -> np.ndarray:
        return self.autoregression.errors(filled(self.remainder)) + self.outliers

    @property
    def innovations(self) -> pd.Series:
        errors = np.where(np.isnan(self.scaled), np.nan, self._errors * self.scale.sd)
        return self._on_dates(errors, np.nan).rename("residual")

    @lazy_property
    def residuals(self) -> pd.Series:
        fitted = self.scale.invert(self.scaled - self._errors)
        if self.y.min() >= 0:
            fitted = fitted.clip(min=0)
        return (self.y - self._on_dates(fitted, 0.0)).rename("residual")

    def _on_dates(self, values: np.ndarray, when_closed: float) -> pd.Series:
        positions, closed = self.grid.place(self.y.index)
        placed = values[positions.clip(0, len(values) - 1)]
        placed = np.where(closed, when_closed, np.where(positions < 0, np.nan, placed))
        return pd.Series(placed, self.y.index)

    @lazy_property
    def parts(self) -> CalendarParts:
        is_known = ~np.isnan(self.totals)
        days = self.grid.days(len(is_known))
        year = 366 * self.grid.width * self.grid.rows_a_week // 7
        level = float(np.nanmean(self.scaled[-year:]))
        is_relative = bool(0 < self.scale.shift < self.scale.invert(np.array(level)))
        return CalendarParts(self.regression, days, is_known, self.scale, level, is_relative)

    @property
    def assumed(self) -> str:
        return describe_patterns(self.parts, self.grid, self.is_named)

    @property
    def description(self) -> str:
        scale = SCALES.get(self.scale.power, "")
        return f"{self.assumed} {scale}Recent changes in level fade at the speed seen in the past."

    @property
    def _effects_table(self) -> pd.DataFrame:
        return pd.concat([self.parts.week, self.parts.special_days], join="inner")

    @property
    def coefficients(self) -> pd.DataFrame:
        return self._effects_table.drop(columns="is_clear").rename(columns={"effect": "estimate"})

    def details(self, transform: Transform) -> Blocks:
        yield Table("Calendar effects", self.parts.headed(self._effects_table))

    def forecast(self, horizon: int, exog: Exog = None) -> Forecast:
        """Forecast with empirical intervals, the only kind that this model has."""
        return replace(super().forecast(horizon, exog), is_calibrated=True)

    @one_thread()
    def distribution(self, index: pd.Index, exog: Exog) -> Distribution:
        refuse_regressors("The calendar model", exog)
        count = len(self.scaled)
        width = self.grid.width
        positions, closed = self.grid.place(index)
        positions = positions.clip(min=count)  # an hour comes twice when the clocks go back
        rows, times = np.divmod(positions, width)
        days = self.grid.days(rows.max() + 1)
        closed = closed | closed_holidays(self.regression.calendar, days, self.totals)[rows]
        first = max((count - 1) // width + 1 - constants.RECENT_ROWS, 0)
        columns = self.regression.columns(days[first:])
        location = (self.regression.coefficients @ columns)[rows - first]
        if self.profiles is not None:
            kinds = np.vstack(profile_regressors(self.regression.calendar, days[first:]))
            location += (kinds.T @ self.profiles)[rows - first, times]
        # The level has absorbed any error in the recent days' effects, so only contrasts count.
        recent = columns[:, : (count - 1) // width + 1 - first].mean(axis=1, keepdims=True)
        effect_errors = (self.regression.root @ (columns - recent))[:, rows - first]

        steps = positions - count
        ar = self.autoregression
        kinds = self._error_classes(days, np.arange(count - len(ar.values), positions.max() + 1))
        outliers = np.where(np.isnan(self.remainder), np.nan, self.outliers)
        bands = measure_band_widths(ar, outliers, width, kinds)
        scaled = forecast_distribution(location, effect_errors, steps, ar, bands, self.shift)
        # Only the drift compounds beyond the record, so that a sudden rise cannot run away.
        record = np.nanmax(self.scaled)
        limit = self.scale.apply(constants.MOST_TIMES_THE_PEAK * self.scale.invert(record))
        bend = self.scale.invert(np.minimum(record + max(ar.drift, 0) * (steps + 1), limit))
        return Mapped(scaled, partial(_back_transform, scale=self.scale, bend=bend, closed=closed))

    def _error_classes(self, days: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """Classify these steps by hour and type of day, with a row for each classification."""
        rows, times = np.divmod(positions, self.grid.width)
        dates = date_fields(days)
        calendar = self.regression.calendar
        kinds = []
        if self.grid.width > 1:
            hours = times * min(self.grid.width, 24) // self.grid.width
            kinds = [hours, calendar.is_weekend(dates)[rows]]
        elif not self.grid.is_weekly:
            kinds = [dates.weekday[rows]]
        if calendar.code and not self.grid.is_weekly:
            kinds.append(calendar.is_day_off(days)[rows])
        return np.array(kinds, int).reshape(-1, len(rows))


def _back_transform(
    scaled: np.ndarray, scale: StandardisedBoxCox, bend: np.ndarray, closed: np.ndarray
) -> np.ndarray:
    lowest = 0.0 if scale.shift else -np.inf
    return np.where(closed, 0.0, np.maximum(scale.invert(scaled, bend), lowest))


@one_thread()
def fit_calendar(y: pd.Series, terms: tuple[Term, ...], rescale: bool) -> CalendarFit:
    """Fit the calendar regression, and then an autoregression to its residuals."""
    holidays = next((term for term in reversed(terms) if isinstance(term, Holidays)), None)
    events = tuple(term for term in terms if isinstance(term, Events))
    grid, values = _on_grid(y, required_grid(y))
    width = grid.width
    count = len(values)
    scale = choose_scale(values, width * grid.rows_a_week, may_transform=rescale)
    scaled = scale.apply(values)

    table = np.append(values, np.full(-count % width, np.nan)).reshape(-1, width)
    totals = np.where(np.isnan(table).all(axis=1), np.nan, np.nansum(np.abs(table), axis=1))
    table = scale.apply(table)
    days = grid.days(len(table))
    levels = day_levels(table)
    weekend = detect_weekend(table, days)
    regression, by_day = fit_regression(levels, days, grid, weekend, holidays, events)
    table -= by_day[:, None]
    periods = tuple(sorted({width, width * grid.rows_a_week} - {1}))
    profiles = None
    if width > 1:
        profiles = fit_intraday_profiles(table, regression.calendar, days)
        table -= np.vstack(profile_regressors(regression.calendar, days)).T @ profiles

    residuals = table.ravel()[:count]
    remainder, outliers, shift, autoregression = _fit_residuals(residuals, periods, width)
    shares = regression.calendar.event_shares(days[~np.isnan(levels)])[: len(events)]
    unseen = [event for event, share in zip(events, shares, strict=True) if not share.any()]
    notes: tuple[str, ...] = tuple(Caveat(event.why_left_out, CHANGE_TERMS) for event in unseen)
    if shift.size:
        since = pd.Timestamp(days[(count - shift.duration) // width].astype("M8[D]"))
        outlook = "is expected to last" if shift.chance_to_stay > 0.8 else "may be temporary"
        notes += (f"There was a level shift on {label(since)}, which {outlook}.",)
    return CalendarFit(
        y=y,
        grid=grid,
        scale=scale,
        scaled=scaled,
        totals=totals,
        regression=regression,
        profiles=profiles,
        remainder=remainder,
        outliers=outliers,
        shift=shift,
        autoregression=autoregression,
        is_named=holidays is not None,
        notes=notes,
    )


def _on_grid(y: pd.Series, grid: DayGrid) -> tuple[DayGrid, np.ndarray]:
    """Place the values on the grid, dropping a few early rows if that makes the FFT faster."""
    positions, closed = grid.place(y.index)
    is_used = (positions >= 0) & ~closed & y.notna().to_numpy()
    values = np.full(positions[is_used].max() + 1, np.nan)
    # Backwards, so that the first value stays where two meet: a repeated hour, or a stray Saturday.
    values[positions[is_used][::-1]] = y.to_numpy()[is_used][::-1]
    rows = (len(values) - 1) // grid.width + 1
    dropped = rows - _fast_length(rows)
    return grid.from_row(dropped), values[dropped * grid.width :]


def _fit_residuals(
    residuals: np.ndarray, periods: tuple[int, ...], width: int
) -> tuple[np.ndarray, np.ndarray, LevelShift, ResidualAutoregression]:
    """Remove outliers and any recent level shift from the residuals, then fit an autoregression.

    Returns the cleaned residuals, the outliers, the shift and the fitted model.
    """
    wanted = (
        constants.WINDOW_ROWS
        if width == 1
        else min(constants.WINDOW_INTRADAY_DAYS * width, constants.LONGEST_WINDOW)
    )
    known = np.flatnonzero(~np.isnan(residuals))  # gaps do not count towards the window
    count = _fast_length(len(residuals) - known[-wanted:][0])
    outliers = residual_outliers(residuals)
    autoregression = fit_autoregression((residuals - outliers)[-count:], periods, width)
    shift = detect_level_shift(residuals, autoregression, width)
    if shift.size:
        residuals = np.append(
            residuals[: -shift.duration] + shift.size, residuals[-shift.duration :]
        )
        outliers = residual_outliers(residuals)
        autoregression = fit_autoregression((residuals - outliers)[-count:], periods, width)
    return residuals - outliers, outliers, shift, autoregression


def _fast_length(count: int) -> int:
    return count if count < 500 else prev_fast_len(count)
