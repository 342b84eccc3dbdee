"""The values on which a search compares models, before the winner is fitted to the whole series."""

from typing import NamedTuple

import numpy as np

from tsengine.compiled.algebra import Gaps
from tsengine.compiled.arma import coefficients_of, polynomials
from tsengine.compiled.filters import OBSERVED, innovations, interpolate
from tsengine.compiled.optimiser import APPROXIMATE, maximise
from tsengine.models.arima.problem import NO_GAPS, Design, Problem, locate_gaps, minus_two_loglik
from tsengine.models.regressors import require_columns

MOST_VALUES = 10_000
MOST_VALUES_WITH_MANY_GAPS = 2_500

# The filter that skips gaps is ten times slower. So within these limits, gaps are filled.
MOST_FILLED_SHARE = 0.125
FEWEST_VALUES_TO_FILL = 100

_PILOT_TOLERANCE = 0.1
_PILOT_COLUMNS = 25  # arrays that the pilot needs, besides seasonal lags and regressors
_EXACT = 1e-6  # the norm of the pilot's errors, relative to that of the series


class SearchWindow(NamedTuple):
    columns: tuple[np.ndarray, ...]  # without and with a constant, as are the offsets
    offsets: tuple[float, ...]
    observations: int
    gaps: Gaps
    is_shortened: bool
    is_filled: bool


def search_window(problem: Problem, designs: tuple[Design, Design]) -> SearchWindow:
    """Take the whole series, or the end of a very long one, and fill its gaps if they are few."""
    steps = _steps_to_compare(problem, designs[0])
    left_out = designs[0].columns.shape[1] - steps
    is_shortened = left_out > 0
    if is_shortened:  # keep only the least-squares residuals, from a fit to the whole series
        columns = [design.columns[:1, -steps:].copy() for design in designs]
    else:
        columns = [design.columns for design in designs]

    missing = np.isnan(problem.values[left_out:])
    gaps = NO_GAPS
    observations = steps
    change = None
    if missing.any():
        gaps = locate_gaps(missing, problem.differences)
        if steps >= FEWEST_VALUES_TO_FILL and missing.sum() <= MOST_FILLED_SHARE * steps:
            change = _simulate_missing_values(columns[1], gaps, problem.differences[2])
        if change is None:
            observations = int(np.count_nonzero(gaps[0] == OBSERVED))
    if change is not None:
        gaps = NO_GAPS
        change *= designs[1].scale
        for i, design in enumerate(designs):
            columns[i] = np.vstack([columns[i][0] + change / design.scale, columns[i][1:]])
    offsets = tuple(minus_two_loglik(design.scale, observations) for design in designs)
    return SearchWindow(
        tuple(columns), offsets, observations, gaps, is_shortened, change is not None
    )


def _steps_to_compare(problem: Problem, design: Design) -> int:
    status, _, _ = problem.gaps
    series = design.columns[0]
    latest = status[-MOST_VALUES:]
    has_many_gaps = np.count_nonzero(latest) > MOST_FILLED_SHARE * len(latest)
    most = MOST_VALUES_WITH_MANY_GAPS if has_many_gaps else MOST_VALUES
    if problem.observations <= most or series[-most:].std() < 1e-9:  # a flat end ranks no model
        return len(series)
    if len(status) == 0:
        return most
    return len(series) - int(np.flatnonzero(status == OBSERVED)[-most])


def _simulate_missing_values(columns: np.ndarray, gaps: Gaps, period: int) -> np.ndarray | None:
    """Return the change to the series that fills its gaps with a draw from a pilot model.

    Expected values alone would be smoother than real ones, and the search would add terms to
    explain that. So they are simulated, with a seed, as in Durbin and Koopman (2002), "A simple
    and efficient simulation smoother for state space time series analysis".

    Returns None if the pilot fits exactly, as the search would then model rounding errors.
    """
    from scipy.signal import lfilter

    require_columns(_PILOT_COLUMNS + 2 * period + 3 * len(columns), columns.shape[1])
    seasonal = 1 if period > 1 else 0
    shape = (2, 1, seasonal, seasonal, period)
    free = np.zeros(sum(shape[:4]))
    pilot_columns = columns.copy()
    is_seen = gaps[0] == OBSERVED
    draws = np.random.default_rng(0).standard_normal(len(is_seen))
    for _ in range(2):  # the first pilot is fitted to straight lines across the gaps
        maximise(free, shape, pilot_columns, NO_GAPS, _PILOT_TOLERANCE, APPROXIMATE)
        coefficients = coefficients_of(free, shape)
        errors, variances = innovations(coefficients, shape, columns, gaps)
        errors = errors[:, is_seen] / np.sqrt(variances[is_seen])
        slopes = np.linalg.lstsq(errors[1:].T, errors[0])[0]
        sigma = np.std(errors[0] - slopes @ errors[1:])
        if sigma * np.sqrt(len(errors[0])) < _EXACT:
            return None
        ar, ma = polynomials(coefficients, shape)
        difference = columns[0] - slopes @ columns[1:] - lfilter(ma, ar, sigma * draws)
        change = interpolate(coefficients, shape, difference, gaps) - difference
        pilot_columns[0] = columns[0] + change
    return change
