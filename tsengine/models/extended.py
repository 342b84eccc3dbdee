"""The combination, with a further member for a season seen only a few times or for a cycle.

That member's weight moves gradually with the evidence, so one more value cannot flip the forecast.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from tsengine.data.series import filled, is_constant
from tsengine.models.base import Fit, Member, OwnPastFit
from tsengine.models.combination import Combination, fit_members
from tsengine.models.family import Family, FitRequest
from tsengine.models.seasonal import SeasonallyAdjustedFit, adjusted
from tsengine.models.shrunk_season import fit_shrunk_season, yearly_period
from tsengine.results.distributions import StudentT

FADING_YEARS = (2, 4)  # between these, the shrunk season's weight falls from 1 to 0
FEWEST_FOR_CYCLE = 40  # values: with fewer, the backtest finds cycles in noise
SKILLS = (0.05, 0.3)  # between these, a cycle's weight rises from 0 to its most
MOST_CYCLE_WEIGHT = 0.9
FEWEST_CYCLES = 4  # fewer could be the wanderings of a random walk
SHORTEST_PERIOD = 4
MOST_VALUES = 1500  # that a cycle is fitted to, to stay quick


@dataclass(frozen=True, eq=False, repr=False)
class CycleFit(OwnPastFit):
    """An autoregression about a line, for a cycle of no fixed length such as the sunspots'."""

    period: int
    ar: np.ndarray  # the oldest lag first
    line: np.ndarray  # its slope, and its height at the last value
    deviations: np.ndarray
    errors: np.ndarray

    @property
    def name(self) -> str:
        return f"AR({len(self.ar)}) for a cycle of about {self.period} steps"

    def ahead(self, steps: np.ndarray) -> StudentT:
        order = len(self.ar)
        impulse = np.append(np.zeros(order - 1), 1.0)
        starts = np.array([self.deviations[-order:], impulse])
        centre, echo = _continued(starts, self.ar, len(steps))
        response = np.append(1.0, echo[:-1])
        variance = np.nanmean(self.errors**2) * np.cumsum(response**2)
        return StudentT(np.polyval(self.line, steps) + centre, np.sqrt(variance), response)

    @property
    def skill(self) -> float:
        """The share of squared error that the cycle saves in a backtest, up to one cycle ahead.

        The benchmark regresses each step on the last value and the last cycle's mean.
        """
        half = len(self.deviations) // 2
        windows = sliding_window_view(self.deviations[half - self.period :], 2 * self.period)
        past, future = np.hsplit(windows, 2)
        ar = _burg(self.deviations[:half], len(self.ar))
        misses = future - _continued(past[:, -len(ar) :], ar, self.period)
        levels = np.column_stack([past[:, -1], past.mean(axis=1)])
        benchmark = future - levels @ np.linalg.lstsq(levels, future, rcond=None)[0]
        return float(1 - np.sum(misses**2) / np.sum(benchmark**2)) if benchmark.any() else 0.0


def fit_cycle(y: pd.Series) -> CycleFit:
    """Take the period from the periodogram's peak, and fit an autoregression as long as that."""
    values = filled(y.to_numpy())[-MOST_VALUES:]
    count = len(values)
    time = np.arange(1 - count, 1)
    line = np.polyfit(time, values, 1)
    deviations = values - np.polyval(line, time)
    if is_constant(deviations, np.abs(values).max()):
        deviations = np.zeros(count)
    cycles = np.arange(FEWEST_CYCLES, count // SHORTEST_PERIOD + 1)
    power = np.abs(np.fft.rfft(deviations)[cycles]) ** 2
    period = round(count / cycles[np.argmax(power * cycles)])  # or slow wandering would always win
    ar = _burg(deviations, min(period, count // 8))
    errors = np.full(len(y), np.nan)
    errors[len(ar) - count :] = np.correlate(deviations, np.append(-ar, 1.0))
    return CycleFit(y, period, ar, line, deviations, np.where(y.notna(), errors, np.nan))


def _burg(values: np.ndarray, order: int) -> np.ndarray:
    """Estimate an autoregression by Burg's method, which always gives a stable one."""
    forward, backward = values[1:], values[:-1]
    ar = np.zeros(0)
    for _ in range(order):
        partial = 2 * forward @ backward / (forward @ forward + backward @ backward or 1.0)
        ar = np.append(partial, ar - partial * ar[::-1])
        forward, backward = (forward - partial * backward)[1:], (backward - partial * forward)[:-1]
    return ar


def _continued(starts: np.ndarray, ar: np.ndarray, horizon: int) -> np.ndarray:
    """Forecast from each row of last values."""
    paths = np.pad(starts, ((0, 0), (0, horizon)))
    for step in range(horizon):
        paths[:, step + len(ar)] = paths[:, step : step + len(ar)] @ ar
    return paths[:, len(ar) :]


def further_member(request: FitRequest) -> Member | None:
    """Fit the member that the series calls for, if any. A period set by hand rules out both."""
    y = request.y
    if request.period is not None:
        return None
    period = yearly_period(y)
    if period and FADING_YEARS[0] < len(y) / period < FADING_YEARS[1]:
        weight = np.interp(len(y) / period, FADING_YEARS, (1, 0))
        return Member(fit_shrunk_season(y), float(weight))
    if y.count() < FEWEST_FOR_CYCLE:
        return None
    fit = adjusted(y, request.seasons, fit_cycle)
    cycle = fit.rest if isinstance(fit, SeasonallyAdjustedFit) else fit
    assert isinstance(cycle, CycleFit)
    weight = np.interp(cycle.skill, SKILLS, (0, MOST_CYCLE_WEIGHT))
    return Member(fit, float(weight)) if weight > 0 else None


class Extended(Combination):
    key = "extended"
    title = "Extended combination"
    is_candidate = False

    def fit(self, request: FitRequest) -> Fit:
        fit = fit_members(request, self.search(request))
        member = request.cache(further_member)(request)
        is_exact = not fit.residuals.any()
        return fit.joined_by(member) if member and not is_exact else fit

    def python_code(self, fit: Fit, request: FitRequest) -> str:
        return Family.python_code(self, fit, request)
