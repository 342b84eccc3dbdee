"""Exponential smoothing with additive parts. After a log, they act as multiplicative ones."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from tsengine.data.series import Period, checked, filled, is_constant, seasons_of
from tsengine.errors import AnalysisError
from tsengine.models.arima.problem import NO_GAPS
from tsengine.models.base import Fit, OwnPastFit, estimates, gap_notes
from tsengine.models.kernel.optimiser import fit_smoothing
from tsengine.models.kernel.smoothing import SMOOTHING
from tsengine.models.likelihood import penalty
from tsengine.models.seasonal import adjusted, require_season
from tsengine.wording import number

EXTRA_STARTS = 2
MOST_VALUES = 5000  # smoothing has forgotten older ones
EXACT = 1e-20  # a mean squared error, as a share of the variance, that is only rounding


class Form(NamedTuple):
    trended: bool = False
    damped: bool = False
    period: int = 1

    @property
    def weights(self) -> list[str]:
        used = True, self.trended, self.damped, self.period > 1
        return [
            name for name, on in zip(("alpha", "beta", "phi", "gamma"), used, strict=True) if on
        ]

    @property
    def size(self) -> int:
        """How many weights and starting values are estimated."""
        return len(self.weights) + self.trended + self.period

    @property
    def name(self) -> str:
        trend = "Ad" if self.damped else "A" if self.trended else "N"
        return f"ETS(A,{trend},{'A' if self.period > 1 else 'N'})"


SIMPLE, HOLT, DAMPED = Form(), Form(True), Form(True, True)


@dataclass(frozen=True, eq=False, repr=False)
class SmoothingFit(OwnPastFit):
    y: pd.Series
    form: Form
    alpha: float
    beta: float
    gamma: float
    phi: float
    level: float
    slope: float
    season: np.ndarray  # the next cycle
    errors: np.ndarray
    sigma2: float
    aicc: float
    notes: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.form.name

    @property
    def lost_degrees(self) -> int:
        return len(self.form.weights)

    @property
    def coefficients(self) -> pd.DataFrame:
        state = {"last level": self.level} | ({"last slope": self.slope} if self.beta else {})
        return estimates({name: getattr(self, name) for name in self.form.weights} | state)

    @property
    def description(self) -> str:
        parts = [f"The forecast starts from a level of {number(self.level)}"]
        if self.form.trended and abs(self.slope) <= 1e-3 * self.sigma2**0.5:
            parts.append("has next to no slope")
        elif self.form.trended:
            fading = f" that fades by {1 - self.phi:.0%} each step" * self.form.damped
            parts.append(f"follows a slope of {number(self.slope, 3)} a step{fading}")
        if self.form.period > 1:
            parts.append(f"adds a season of {number(np.ptp(self.season), 3)} from trough to peak")
        return (
            f"{', '.join(parts[:-1] or parts)} and {parts[-1] if parts[1:] else 'stays there'}. "
            f"Each new value moves the level by {self.alpha:.0%} of the surprise that it brings."
        )

    def _ahead(self, steps: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        travel, period = np.cumsum(self.phi**steps), self.form.period
        centre = self.level + self.slope * travel + self.season[(steps - 1) % period]
        later = self.alpha + self.beta * travel + self.gamma * (steps % period == 0)
        response = np.append(1.0, later[:-1])
        return centre, np.sqrt(self.sigma2 * np.cumsum(response**2)), response


def smoothing(y: pd.Series, form: Form, notes: tuple[str, ...] = ()) -> SmoothingFit:
    """One form by maximum likelihood, starting values included. `y` is already checked."""
    values = filled(y.to_numpy(), form.period)[-MOST_VALUES:]
    seen = ~np.isnan(y.to_numpy()[-MOST_VALUES:])
    if skipped := len(y) - len(values):
        notes += (f"To save time, smoothing is fitted to the last {MOST_VALUES:,} points.",)
    count = int(np.count_nonzero(seen))
    if count <= form.size:
        raise AnalysisError(
            f"{form.name} estimates {form.size} numbers, so it needs more values than that, and "
            f"the series has {count}. Choose a simpler model."
        )
    origin, unit = values[-1], values.std() or 1.0
    standard = 0 * values if is_constant(values) else (values - origin) / unit
    shape = SMOOTHING, int(form.trended), int(form.damped), int(form.period > 1), form.period
    free = np.array([0.0 if name in ("alpha", "phi") else -1.0 for name in form.weights])
    weights, state, errors = fit_smoothing(
        free, shape, _columns(standard, form), NO_GAPS, EXTRA_STARTS
    )
    squares = float(errors[seen] @ errors[seen])
    if squares < EXACT * count:
        squares, errors = 0.0, 0 * errors
    deviance = count * (math.log(2 * math.pi * max(squares / count, EXACT) * unit**2) + 1)
    alpha, beta, gamma, phi = weights.tolist()
    return SmoothingFit(
        *(y, form, alpha, beta, gamma, phi),
        level=origin + unit * state[0],
        slope=unit * state[1],
        season=unit * state[2 + (len(values) + np.arange(form.period)) % form.period],
        errors=np.append(np.full(skipped, np.nan), np.where(seen, unit * errors, np.nan)),
        sigma2=unit**2 * squares / (count - form.size),
        aicc=deviance + penalty("aicc", form.size, count),
        notes=notes + gap_notes(y),
    )


def _columns(values: np.ndarray, form: Form) -> np.ndarray:
    """The series from a zero state, then each free direction of the starting state."""
    free = [0, *[1] * form.trended, *range(3, 2 + form.period)]
    columns = np.zeros((1 + len(free), 2 + form.period + len(values)))
    columns[0, -len(values) :] = values
    columns[range(1, len(columns)), free] = 1.0
    columns[2 + form.trended :, 2] = -1.0  # the seasons sum to zero
    return columns


def best_smoothing(y: pd.Series, period: int = 1, notes: tuple[str, ...] = ()) -> SmoothingFit:
    """The form with the lowest AICc. A trend is always damped, which forecasts better."""
    count = np.count_nonzero(~np.isnan(y.to_numpy()[-MOST_VALUES:]))
    forms = [form._replace(period=m) for m in sorted({1, period}) for form in (SIMPLE, DAMPED)]
    possible = [form for form in forms if count > form.size + 2] or [SIMPLE]
    return min((smoothing(y, form, notes) for form in possible), key=lambda fit: fit.aicc)


def plain(form: Form, y: pd.Series, period: Period = None) -> SmoothingFit:
    """A form without a season, whatever the period."""
    return smoothing(checked(y), form)


def ets(y: pd.Series, period: Period = None) -> Fit:
    """Trend and season are chosen by AICc. STL first takes out any long season."""
    y = checked(y)
    seasons = seasons_of(y, period)
    return adjusted(
        y, seasons, lambda rest: best_smoothing(rest, seasons.lag, seasons.notes), long_only=True
    )


def holt_winters(y: pd.Series, period: Period = None) -> Fit:
    y = checked(y)
    seasons = seasons_of(y, period)
    require_season(seasons, "Holt–Winters")
    form = HOLT._replace(period=seasons.lag)
    notes = seasons.notes + tuple(
        f"The season of period {m:g} is too long to smooth, so STL estimates it."
        for m in seasons.long
    )
    return adjusted(y, seasons, lambda rest: smoothing(rest, form, notes), long_only=True)
