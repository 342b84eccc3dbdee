"""Fit the calendar, and then a memory of what it leaves."""

import numpy as np
import pandas as pd
from scipy.fft import prev_fast_len

from tsengine.data.timeaxis import label
from tsengine.models.calendar import words
from tsengine.models.calendar.daily import calendar_effects
from tsengine.models.calendar.fit import CalendarFit
from tsengine.models.calendar.grid import DayGrid
from tsengine.models.calendar.profile import day_kinds, day_levels, day_shapes
from tsengine.models.calendar.residual_autoregression import LongMemory, memory_of, recent_shift
from tsengine.models.calendar.scale import scale_of
from tsengine.models.calendar.spikes import sudden_jumps
from tsengine.models.calendar.threads import one_thread
from tsengine.models.terms.special_days import Events, Holidays

REMEMBERED_ROWS = 1500
REMEMBERED_FINE_DAYS = 140
MOST_REMEMBERED = 20_000


@one_thread()
def fit_calendar(
    y: pd.Series,
    grid: DayGrid,
    holidays: Holidays | None,
    events: tuple[Events, ...],
    rescale: bool,
) -> CalendarFit:
    grid, values = _laid_out(y, grid)
    width = grid.width
    count = len(values)
    scale = scale_of(values, width * grid.rows_a_week, may_bend=rescale)
    scaled = scale.apply(values)

    table = np.append(values, np.full(-count % width, np.nan)).reshape(-1, width)
    totals = np.where(np.isnan(table).all(axis=1), np.nan, np.nansum(np.abs(table), axis=1))
    table = scale.apply(table)
    days = grid.days(len(table))
    levels = day_levels(table)
    effects, by_day = calendar_effects(levels, days, grid, holidays, events)
    table -= by_day[:, None]
    periods = tuple(sorted({width, width * grid.rows_a_week} - {1}))
    shapes = None
    if width > 1:
        shapes = day_shapes(table - (levels - by_day)[:, None], effects.calendar, days)
        table -= np.vstack(day_kinds(effects.calendar, days)).T @ shapes

    remainder, spikes, shift, memory = _remembering(table.ravel()[:count], periods, width)
    notes = words.unseen_events(effects.calendar, days[~np.isnan(levels)])
    if shift.any():
        since = days[np.count_nonzero(shift) // width].astype("M8[D]")
        notes += (f"The level shifted on {label(pd.Timestamp(since))}, and is expected to stay.",)
    return CalendarFit(
        y=y,
        grid=grid,
        scale=scale,
        scaled=scaled,
        totals=totals,
        daily=effects,
        shapes=shapes,
        remainder=remainder,
        spikes=spikes,
        shift=shift[0],
        memory=memory,
        is_named=holidays is not None,
        notes=notes,
    )


def _laid_out(y: pd.Series, grid: DayGrid) -> tuple[DayGrid, np.ndarray]:
    """The values on the grid, which loses its first few rows if that makes transforms fast."""
    positions, closed = grid.place(y.index)
    is_used = (positions >= 0) & ~closed & y.notna().to_numpy()
    values = np.full(positions[is_used].max() + 1, np.nan)
    # Backwards, so that the first value stays where two meet: a repeated hour, or a stray Saturday.
    values[positions[is_used][::-1]] = y.to_numpy()[is_used][::-1]
    rows = (len(values) - 1) // grid.width + 1
    dropped = rows - _fast_length(rows)
    return grid.from_row(dropped), values[dropped * grid.width :]


def _remembering(
    left: np.ndarray, periods: tuple[int, ...], width: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, LongMemory]:
    """What is left without its spikes and any recent shift, those two, and its memory."""
    count = _remembered(left, width)
    spikes = sudden_jumps(left)
    memory = memory_of((left - spikes)[-count:], periods, width)
    shift = recent_shift(left, memory, width)
    if shift.any():
        left = left + shift
        spikes = sudden_jumps(left)
        memory = memory_of((left - spikes)[-count:], periods, width)
    return left - spikes, spikes, shift, memory


def _remembered(remainder: np.ndarray, width: int) -> int:
    """How many of the latest steps shape the memory. Gaps do not count."""
    wanted = REMEMBERED_ROWS if width == 1 else min(REMEMBERED_FINE_DAYS * width, MOST_REMEMBERED)
    known = np.flatnonzero(~np.isnan(remainder))
    return _fast_length(len(remainder) - known[-wanted:][0])


def _fast_length(count: int) -> int:
    return count if count < 500 else prev_fast_len(count)
