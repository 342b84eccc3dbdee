"""Regressors: a user's columns matched to a series by period, and Fourier terms."""

import numpy as np
import pandas as pd

from tsengine.data.series import dates_of
from tsengine.data.timeaxis.spacing import spacing_of
from tsengine.errors import AnalysisError

Exog = pd.DataFrame | pd.Series | np.ndarray | None
Harmonics = tuple[tuple[float, int], ...]  # (period, cycles in that period)


def aligned(exog: Exog, index: pd.Index, needed: np.ndarray | None = None) -> pd.DataFrame:
    """`exog` on `index`: by period where both have dates, else by label or position."""
    frame = pd.DataFrame(exog)
    if frame.columns.equals(pd.RangeIndex(frame.shape[1])):
        frame.columns = [f"x{i + 1}" for i in frame.columns]
    frame = frame.rename(columns=str)
    dated = pd.PeriodIndex | pd.DatetimeIndex
    if frame.index.equals(index):
        pass
    elif isinstance(frame.index, dated) and isinstance(index, dated):
        frame = _by_period(frame, index)
    elif index.isin(frame.index).all() and frame.index.is_unique:
        frame = frame.reindex(index)
    elif len(frame) == len(index):
        frame = frame.set_axis(index)
    else:
        raise AnalysisError(f"The regressors need {len(index)} rows, and they have {len(frame)}.")
    try:
        frame = frame.astype(float)
    except (TypeError, ValueError) as error:
        raise AnalysisError(f"Regressors must hold numbers only: {error}.") from error
    lacking = ~np.isfinite(frame.to_numpy().T) & (True if needed is None else needed)
    for name, where in zip(frame.columns, lacking, strict=True):
        if where.any():
            raise AnalysisError(
                f"The regressor “{name}” has no value for {dates_of(frame, where)}. "
                "Supply those values, or choose dates that it covers."
            )
    return frame


def _by_period(frame: pd.DataFrame, index: pd.Index) -> pd.DataFrame:
    periodic = [i for i in (index, frame.index) if isinstance(i, pd.PeriodIndex)]
    spacing = spacing_of(index if len(index) > 1 else frame.index)
    months = spacing.period_code if spacing and spacing.months else None
    code = periodic[0].freq if periodic else months

    def keys(dates: pd.Index) -> pd.Index:
        stamps = dates.to_timestamp() if isinstance(dates, pd.PeriodIndex) else dates
        return stamps.tz_localize(None).to_period(code) if code else stamps

    frame = frame.set_axis(keys(frame.index))
    if not frame.index.is_unique:
        raise AnalysisError(
            "The regressors have several values in one period of the series. "
            "Take them to the series' frequency first."
        )
    return frame.reindex(keys(index)).set_axis(index)


def fourier(harmonics: Harmonics, steps: np.ndarray) -> dict[str, np.ndarray]:
    columns = {}
    for period, k in harmonics:
        angle = 2 * np.pi * k * steps / period
        columns[f"sin({k}/{period:g})"] = np.sin(angle)
        if 2 * k == period:  # that sine is zero at every step
            columns.popitem()
        columns[f"cos({k}/{period:g})"] = np.cos(angle)
    return columns
