"""Regressors: a user's columns matched to a series by period, and Fourier terms."""

from typing import TypeAlias

import numpy as np
import pandas as pd

from tsengine import memory
from tsengine.data.series import dates_of
from tsengine.data.timeaxis import frequency_name, future_index
from tsengine.data.timeaxis.days import is_dated
from tsengine.data.timeaxis.spacing import DAY, WEEK, spacing_of
from tsengine.errors import AnalysisError

Exog: TypeAlias = pd.DataFrame | pd.Series | np.ndarray | None
Dated: TypeAlias = pd.PeriodIndex | pd.DatetimeIndex
COPIES_OF_A_COLUMN = 4  # how many copies of each column a fit holds at once
Columns = dict[str, np.ndarray]
Harmonics = tuple[tuple[float, int], ...]  # (period, cycles in that period)


def named_columns(exog: Exog, index: pd.Index, needed: np.ndarray | None = None) -> Columns:
    """Align and check `exog`, and return its columns as arrays, which is faster than a table.

    Rows are matched by period where both have dates, else by label, else by position.
    `needed` marks the rows that must have values. By default, all must.
    """
    if not pd.api.types.is_list_like(exog):
        raise AnalysisError(f"The regressors need {len(index)} rows, and {exog!r} is one value.")
    frame = exog if isinstance(exog, pd.DataFrame) else pd.DataFrame(exog)
    names = _names(frame.columns.tolist())
    if not frame.index.equals(index):
        both_dated = isinstance(frame.index, Dated) and isinstance(index, Dated)
        if both_dated or (frame.index.is_unique and index.isin(frame.index).all()):
            frame = on_index(frame, index)
    if len(frame) != len(index):
        raise AnalysisError(f"The regressors need {len(index)} rows, and they have {len(frame)}.")
    try:  # one at a time, which copies none that holds floats already
        columns = [column.to_numpy(float) for _, column in frame.items()]
    except (TypeError, ValueError) as error:
        raise AnalysisError(f"Regressors must contain only numbers: {error}.") from error
    for name, column in zip(names, columns, strict=True):
        lacking = ~np.isfinite(column)
        if needed is not None:
            lacking &= needed
        if lacking.any():
            raise AnalysisError(
                f"The regressor “{name}” has no value for {dates_of(index.to_series(), lacking)}. "
                "Supply those values, or choose dates that it covers."
            )
    return dict(zip(names, columns, strict=True))


def _names(labels: list[object]) -> list[str]:
    if labels == list(range(len(labels))):  # pandas' own, as for an array
        return [f"x{number}" for number in range(1, len(labels) + 1)]
    names = [str(label) for label in labels]
    if len(set(names)) < len(names) or {"mean", "drift"} & set(names):
        raise AnalysisError("Give each regressor its own name, other than “mean” and “drift”.")
    return names


def on_index(frame: pd.DataFrame, index: pd.Index) -> pd.DataFrame:
    """Reindex by period where both have dates, else by label, with NaN for missing rows."""
    own, wanted = _keys(frame.index, index)
    if not own.is_unique:
        raise AnalysisError(
            "The regressors have several values in one period of the series. "
            "Convert them to the series' frequency first."
        )
    return frame.set_axis(own).reindex(wanted).set_axis(index)


def matched(x: pd.Series, index: pd.Index, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the values of a regular series before `index` begins, and its values on `index`."""
    if x.index.equals(index):
        return np.zeros(0), x.to_numpy()
    its_kind = frequency_name(x.index)
    kind = frequency_name(index)
    if its_kind != kind and {its_kind, kind} != {"daily", "trading days"}:
        raise AnalysisError(
            f"The frequencies differ: “{name}” is {its_kind}, and the other series is {kind}. "
            "Convert both to the same frequency first."
        )
    own, wanted = _keys(x.index, index)
    before = x.to_numpy()[own < wanted[0]]
    if len(before) == len(x):
        following, _ = _keys(future_index(x.index, 1), index)
        if following[0] < wanted[0]:  # it ended earlier still
            before = before[:0]
    return before, on_index(x.to_frame(), index).to_numpy()[:, 0]


def until(x: pd.Series, index: pd.Index) -> pd.Series:
    """Drop the periods of `x` that come after the end of `index`."""
    if is_dated(x.index) != is_dated(index):  # which `matched` will refuse
        return x
    own, wanted = _keys(x.index, index)
    return x[own <= wanted[-1]]


def _keys(own: pd.Index, index: pd.Index) -> tuple[pd.Index, pd.Index]:
    """Convert both indexes to periods, so that a month's first and last days match."""
    if not (isinstance(own, Dated) and isinstance(index, Dated)):
        return own, index
    code = _period_code(own, index)

    def keys(dates: pd.Index) -> pd.Index:
        stamps = dates.to_timestamp() if isinstance(dates, pd.PeriodIndex) else dates
        if code:
            return stamps.tz_localize(None).to_period(code)
        zoned = own.tz is not None and index.tz is not None
        return stamps if zoned else stamps.tz_localize(None)

    return keys(own), keys(index)


def _period_code(own: Dated, index: Dated) -> str | pd.DateOffset | None:
    """Return the frequency to match by, or None if the step is not a calendar period."""
    for dates in (index, own):
        if isinstance(dates, pd.PeriodIndex):
            return dates.freq
    spacing = spacing_of(index if len(index) > 1 else own)
    if spacing is None:
        return None
    if spacing.months:
        return spacing.period_code
    if spacing.step == WEEK:
        return "W"
    return "D" if spacing.step == DAY else None


def require_columns(count: int, length: int) -> None:
    """Raise unless the memory budget has room for so many columns of floats."""
    remedy = "Choose fewer terms, lower orders or fewer dates"
    memory.require(8 * count * length, f"Fitting this model to {length:,} values", remedy)


def fourier(harmonics: Harmonics, steps: np.ndarray) -> Columns:
    """Return the Fourier terms at these steps: a sine and a cosine for each harmonic.

    See Hyndman and Athanasopoulos, Forecasting: Principles and Practice, 3rd edition, §7.4.
    """
    require_columns(COPIES_OF_A_COLUMN * 2 * len(harmonics), len(steps))
    columns = {}
    for period, k in harmonics:
        angle = 2 * np.pi * k * steps / period
        if 2 * k != period:  # else the sine is zero at every step
            columns[f"sin({k}/{period:g})"] = np.sin(angle)
        columns[f"cos({k}/{period:g})"] = np.cos(angle)
    return columns
