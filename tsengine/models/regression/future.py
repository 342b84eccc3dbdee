"""Future values of regressors, taken from the data, a scenario or their own forecast."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from tsengine.data.series import checked, filled
from tsengine.data.timeaxis import label
from tsengine.data.timeaxis.keys import checked_date, position_of
from tsengine.errors import AnalysisError
from tsengine.models.arima.search import auto_arima
from tsengine.models.arima.spec import LONGEST_LAG
from tsengine.models.regression.design import RegressionDesign, align_regressors, require_usable
from tsengine.models.regressors import on_index, until
from tsengine.wording import listing

Scenario: TypeAlias = Mapping[str, Any] | pd.DataFrame | None
DRAWS = 10_000
MOST_DRAWN_VALUES = 2_000_000
SOURCES = {
    "data": "the data",
    "scenario": "the scenario",
    "interpolated": "interpolation between known values",
    "forecast": "its own forecast",
    "held": "its past pattern of 0s and 1s",
}


@dataclass(frozen=True, eq=False)
class FutureValues:
    """One regressor's values up to the horizon, and where they came from."""

    aligned: np.ndarray
    origins: np.ndarray  # a key of SOURCES for each row of the table, or "" if it is not needed
    draws: np.ndarray  # simulated last values, one path in each row; empty if all are known
    sentence: str


def future_values(
    design: RegressionDesign, index: pd.Index, horizon: int, scenario: Scenario
) -> tuple[pd.Index, dict[str, FutureValues]]:
    """Complete every regressor over `index`, which runs from t = 1 to the horizon.

    Returns the dates of the scenario table, and each regressor's values by key.
    """
    given = {} if scenario is None else dict(scenario.items())
    unknown = [key for key in given if key not in design.others]
    if unknown:
        raise AnalysisError(
            f"The scenario has values of {listing(unknown)}, which the model does not use. "
            f"It uses {listing(design.others) or 'no other series'}."
        )
    aligned = align_regressors(design.regressors, design.others, index)
    # Where another series ends before this one does, the table starts early.
    ends = [_known_length(values[-len(index) :]) for values in aligned.values()]
    dates = index[max(0, min([len(index) - horizon, *ends])) :]
    completed = {}
    for key, data in aligned.items():
        assumed = _scenario_values(given.get(key), index, dates, key)
        completed[key] = _complete_regressor(design, key, data, dates, assumed)
    return dates, completed


def _known_length(values: np.ndarray) -> int:
    """Count the values up to and including the last that is not NaN."""
    return int(np.flatnonzero(~np.isnan(values))[-1]) + 1


def _complete_regressor(
    design: RegressionDesign, key: str, data: np.ndarray, dates: pd.Index, scenario: np.ndarray
) -> FutureValues:
    """Complete one regressor's aligned `data`. Its last steps are the scenario's `dates`."""
    terms = [term for term in design.regressors if term.key == key]
    for term in terms:
        require_usable(term, pd.Series(scenario, dates))
    rows = len(dates)
    is_known = ~np.isnan(data[-rows:])
    in_scenario = ~np.isnan(scenario)
    values = data.copy()
    values[-rows:] = np.where(is_known, data[-rows:], scenario)
    x = checked(until(design.others[key], dates))
    is_binary = x.dropna().isin((0, 1)).all()
    if is_binary:
        values = _fill_binary(values, x, _known_length(data))
    end = _known_length(values)
    values[:end] = filled(values[:end])

    needed = len(values) - min(term.lags[0] for term in terms)
    draws = np.zeros((0, 0))
    model = ""
    if end < needed:
        paths, model = _forecast_regressor(
            x,
            given=values[_known_length(data) : end],
            steps=needed - end,
            in_logs=any(term.needs_positive for term in terms),
            count=min(DRAWS, MOST_DRAWN_VALUES // rows),
            seed=list(design.others).index(key),
        )
        values[end:needed] = paths[0]
        draws = np.pad(paths[1:], ((0, 0), (0, len(values) - needed)), mode="edge")

    place = np.arange(len(values))[-rows:]
    origins = np.select(
        [place >= needed, place >= end, is_known, in_scenario],
        ["", "forecast", "data", "scenario"],
        "held" if is_binary else "interpolated",
    )
    sentence = _describe_sources(terms[0].series_name, origins, dates, model)
    is_overruled = is_known & in_scenario
    if not np.allclose(scenario[is_overruled], values[-rows:][is_overruled], atol=0):
        sentence += " Where the data have a value, the scenario is not used."
    return FutureValues(values, origins, draws, sentence)


def _fill_binary(values: np.ndarray, binary: pd.Series, data_end: int) -> np.ndarray:
    """Fill a 0/1 regressor's blanks. `values` has the data up to `data_end`, then the scenario."""
    completed = pd.Series(values).ffill().bfill().to_numpy(copy=True)
    changes = np.count_nonzero(np.diff(binary.dropna()))
    if changes > 1:  # a promotion is on only where it is typed, but a law stays in force
        given = values[data_end:]
        extended = _extend_binary(binary.ffill().to_numpy(), len(given))
        completed[data_end:] = np.where(np.isnan(given), extended, given)
    return completed


def _scenario_values(given: Any, index: pd.Index, dates: pd.Index, key: str) -> np.ndarray:
    """Spread a number, a list or values by date over `dates`, with NaN for blanks."""
    values = np.full(len(dates), np.nan)
    start = len(index) - len(dates)
    try:
        if isinstance(given, pd.Series) and (
            given.index.dtype.kind not in "iu" or given.index.isin(dates).any()
        ):
            return on_index(given.to_frame(), dates).to_numpy(float)[:, 0]
        if isinstance(given, Mapping):
            for date, value in given.items():
                row = position_of(checked_date(date), index) - start
                if 0 <= row < len(dates):
                    values[row] = value
        elif np.ndim(given) == 0:
            values[:] = given
        else:
            values[: len(given)] = np.array(given, float)[: len(dates)]
    except (TypeError, ValueError, OverflowError) as error:
        raise AnalysisError(f"The scenario for “{key}” must hold numbers: {error}") from error
    return values


def _forecast_regressor(
    x: pd.Series, given: np.ndarray, steps: int, in_logs: bool, count: int, seed: int
) -> tuple[np.ndarray, str]:
    """Forecast a regressor by automatic ARIMA, in logs if it must stay positive.

    The model is fitted to the data alone. After the scenario's `given` values, the forecast adds
    the model's changes to the last of them. Returns the mean with simulated paths in the rows below
    it, and the model's name.
    """
    last = given[-1] if len(given) else x.iloc[-1]
    if in_logs:
        x = np.log(x)
        last = np.log(last)
    forecast = auto_arima(x).forecast(len(given) + steps)
    paths = np.vstack([forecast.centre, forecast.paths(count, seed).T])
    if len(given):
        paths = paths[:, len(given) :] - paths[:, [len(given) - 1]] + last
    model = forecast.model
    if in_logs:
        paths = np.exp(paths)
        model += " on the log scale"
    return paths, model


def _extend_binary(known: np.ndarray, steps: int) -> np.ndarray:
    """Continue a 0/1 series by its exact cycle, if it has one.

    Otherwise keep the last state if its run is the longest yet, or else use the commoner state.
    """
    for lag in range(2, min(LONGEST_LAG, len(known) // 3) + 1):
        if np.array_equal(known[lag:], known[:-lag]):
            return np.resize(known[-lag:], steps)
    runs = np.diff([0, *(np.flatnonzero(np.diff(known)) + 1), len(known)])
    if runs[-1] > runs[-3::-2].max(initial=0):
        return np.full(steps, known[-1])
    return np.full(steps, float(np.median(known) > 0.5))


def _describe_sources(name: str, origins: np.ndarray, dates: pd.Index, model: str) -> str:
    used = [origin for origin in SOURCES if origin in origins]
    if not used:
        return f"“{name}” is lagged, so the forecast needs only its known values."
    parts = []
    for origin in used:
        part = f"from {SOURCES[origin]}"
        if len(used) > 1:
            first, last = map(label, dates[origins == origin][[0, -1]])
            part += f" ({first})" if first == last else f" ({first} to {last})"
        parts.append(part)
    fan = "The prediction intervals treat them as certain."
    if model:
        fan = f"That forecast uses {model}, and its uncertainty widens the intervals."
    return f"Future values of “{name}” come {listing(parts)}. {fan}"
