"""Box–Cox, log and logit transforms, and the automatic choice of λ."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd
from scipy.special import expit

from tsengine.arguments import real, refusal, set_frozen_fields
from tsengine.data.series import dates_of, filled, is_constant, require_positive
from tsengine.errors import AnalysisError
from tsengine.explore.differences import difference
from tsengine.wording import number

Values = TypeVar("Values", np.ndarray, pd.Series)
LAMBDA_RANGE = (-1.0, 2.0)
EVIDENCE_FOR_LOG = 4.0  # in log-likelihood
LOGIT_MARGIN = 0.03
SCALE_POWERS = (1.0, 0.5, 0.0)
ZERO_SHIFT = 0.03  # of the median, added so that zeros have a log
LOG_PREFERENCE = 0.02  # in log-likelihood for each value
LARGEST_CHANGE = 3  # in mean changes, so that holidays and closures do not decide
SCALE_WINDOW = 4000  # the power is chosen on this many of the latest values


def box_cox(values: Values, power: float) -> Values:
    with np.errstate(over="ignore", divide="ignore"):
        if power == 0:
            return np.log(values)
        return (values**power - 1) / power


def inverse_box_cox(values: Values, power: float, bend: np.ndarray | float | None = None) -> Values:
    """Undo a Box–Cox transform.

    Above `bend`, in the original units, the inverse follows its tangent, so that no tail explodes.
    """
    with np.errstate(over="ignore", divide="ignore"):
        if power == 0:
            restored = np.exp(values)
        else:
            restored = np.maximum(power * values + 1, 0) ** (1 / power)
    if bend is None:
        return restored
    beyond = values - box_cox(np.asarray(bend), power)
    return np.where(beyond > 0, bend + bend ** (1 - power) * beyond, restored)


@dataclass(frozen=True)
class Transform:
    """A Box–Cox or logit transform. With no arguments, it changes nothing.

    Parameters
    ----------
    power : float, optional
        The Box–Cox λ, from -5 to 5. The log is 0.
    logit : (float, float), optional
        The lower and upper limits of a scaled logit. It cannot be combined with `power`.

    Examples
    --------
    >>> import tsengine as ts
    >>> log = ts.Transform(0)
    >>> logged = log.apply(ts.example("airline")["passengers"])
    >>> print(round(logged.iloc[0], 3), round(log.invert(logged).iloc[0]))
    4.718 112
    """

    power: float | None = None
    logit: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        if self.power is not None:
            real("λ", self.power, -5, 5)
        if self.logit is None:
            return
        if self.power is not None or np.shape(self.logit) != (2,):
            raise refusal("The logit", "a pair such as (0, 100), without a λ", self.logit)
        lower, upper = (real("A limit of the logit", end, -1e100, 1e100) for end in self.logit)
        if lower >= upper:
            raise refusal("The logit's limits", "in increasing order", self.logit)
        set_frozen_fields(self, logit=(lower, upper))

    def __bool__(self) -> bool:
        return self.power is not None or self.logit is not None

    @property
    def name(self) -> str:
        if self.logit:
            return "logit"
        if self.power is None:
            return "no transform"
        return f"Box–Cox (λ = {self.power:.2f})" if self.power else "log"

    def after(self, model: str) -> str:
        """Add the transform to a model's name, as in "Theta on the log scale"."""
        comma = "," if " with " in model else ""  # or the scale would seem to be the last term's
        return f"{model}{comma} on the {self.name} scale" if self else model

    def apply(self, y: pd.Series) -> pd.Series:
        if self.logit:
            lower, upper = self.logit
            outside = ((y <= lower) | (y >= upper)).to_numpy()
            if outside.any():
                raise AnalysisError(
                    f"The logit needs values strictly between {number(lower)} and {number(upper)}, "
                    f"but the series reaches those limits at {dates_of(y, outside)}. Choose "
                    "another transform, or set wider bounds on the Forecast page."
                )
            return np.log((y - lower) / (upper - y))
        if self.power is None:
            return y
        require_positive(y, f"The {self.name} transform", zeros=self.power > 0)
        return box_cox(y, self.power)

    def invert(self, values: Values) -> Values:
        if self.logit:
            lower, upper = self.logit
            return lower + (upper - lower) * expit(values)
        if self.power is None:
            return values
        return inverse_box_cox(values, self.power)

    def slope(self, value: float) -> float:
        """Return the derivative of the transform at a value in the original units."""
        if self.logit:
            lower, upper = self.logit
            return 1 / (value - lower) + 1 / (upper - value)
        if self.power is None:
            return 1.0
        return value ** (self.power - 1)


def logit_within(lower: float, upper: float, highest: float) -> Transform:
    """Return a logit with limits just outside the bounds, since a series may reach those.

    `highest` is the largest value of the series.
    """
    below = LOGIT_MARGIN * (highest - lower)
    above = LOGIT_MARGIN * (upper - lower)
    return Transform(logit=(lower - below, upper + above))


def automatic_transform(y: pd.Series, period: int = 1) -> Transform:
    """Choose the log if the swings of the series clearly grow with its level, else nothing."""
    values = filled(y.to_numpy())
    if values.min() <= 0 or len(values) < 8:
        return Transform()
    return Transform(0.0 if gain_from_log(values, period) > EVIDENCE_FOR_LOG else None)


def gain_from_log(values: np.ndarray, period: int = 1) -> float:
    """Return the strongest evidence, as a log-likelihood ratio, that swings grow with the level.

    The swings are the changes, the changes net of the season, and the seasonal pattern itself.
    """
    gains = [_gain_in_differences(values, 1)]
    if period > 1 and len(values) >= 2 * period:
        gains.append(_gain_in_differences(values, period))
    if period > 1 and len(values) >= 3 * period:
        gains.append(_gain_in_seasonal_pattern(values, period))
    return max(gains)


def _gain_in_seasonal_pattern(values: np.ndarray, period: int) -> float:
    """Compare a pattern that is proportional to each cycle's mean with one of a fixed size."""
    cycles = values[len(values) % period :].reshape(-1, period) / values.max()
    levels = cycles.mean(axis=1)
    swings = cycles - levels[:, None]
    additive_errors = swings - swings.mean(axis=0)
    if is_constant(additive_errors, 1.0):
        return 0.0
    multiplicative_errors = swings - np.outer(levels, levels @ swings / (levels @ levels))
    return swings.size * np.log(additive_errors.std() / max(multiplicative_errors.std(), 1e-16))


def _gain_in_differences(values: np.ndarray, period: int) -> float:
    """Return the gain in the Gaussian log-likelihood of the differences from taking logs."""
    changes = difference(np.array([values, np.log(values)]), 1, int(period > 1), period)
    if is_constant(changes[0], values.max()):
        return 0.0
    plain, logged = changes.std(axis=1)
    # The last term, the Jacobian, puts both likelihoods on the scale of the values.
    count = changes.shape[1]
    return count * np.log(plain / max(logged, 1e-16)) - np.log(values[-count:]).sum()


def guerrero(y: pd.Series, period: int = 1) -> float:
    """Choose the λ that makes the spread within cycles most constant (Guerrero, 1993)."""
    from scipy.optimize import minimize_scalar

    require_positive(y, "Estimating λ")
    width = max(period, 2)
    blocks = y.to_numpy()[len(y) % width :].reshape(-1, width) / y.max()
    blocks = blocks[np.isfinite(blocks).sum(axis=1) > 1]
    levels = np.nanmean(blocks, axis=1)
    spreads = np.nanstd(blocks, axis=1, ddof=1)
    if len(blocks) < 2 or spreads.max() < 1e-13:
        return 1.0

    def variation(power: float) -> float:
        ratios = spreads / levels ** (1 - power)
        return ratios.std() / ratios.mean()

    return float(minimize_scalar(variation, bounds=LAMBDA_RANGE, method="bounded").x)


@dataclass(frozen=True)
class StandardisedBoxCox:
    """A shifted Box–Cox transform, after which the values have mean 0 and variance 1."""

    power: float
    shift: float
    mean: float = 0.0
    sd: float = 1.0

    def apply(self, values: np.ndarray) -> np.ndarray:
        if self.power != 1:
            values = box_cox(values + self.shift, self.power)
        return (values - self.mean) / self.sd

    def invert(self, scaled: np.ndarray, bend: np.ndarray | None = None) -> np.ndarray:
        """Undo the transform. Above `bend`, in the original units, follow the tangent."""
        values = scaled * self.sd + self.mean
        if self.power == 1:
            return values
        if bend is not None:
            bend = bend + self.shift
        return inverse_box_cox(values, self.power, bend) - self.shift


def choose_scale(values: np.ndarray, lag: int, may_transform: bool) -> StandardisedBoxCox:
    """Choose the values, their square roots or their logs, and standardise them."""
    known = values[~np.isnan(values)]
    power = 1.0
    shift = 0.0
    if may_transform and known.min() >= 0 and known.max() > 0:
        shift = ZERO_SHIFT * float(np.median(known[known > 0]))
        power = _best_power((values[-max(SCALE_WINDOW, 3 * lag) :] + shift) / shift, lag)
    # The sd is found in units of the largest value, as tiny or huge squares are out of range.
    transformed = StandardisedBoxCox(power, shift).apply(known)
    size = np.abs(transformed).max() or 1.0
    sd = (transformed / size).std() * size or size
    return StandardisedBoxCox(power, shift, transformed.mean(), sd)


def _best_power(values: np.ndarray, lag: int) -> float:
    """Return the power under which differences at `lag` are likeliest as Laplace errors."""
    later = values[lag:]
    earlier = values[:-lag]
    paired = ~np.isnan(later + earlier)
    if not paired.any():
        return 1.0
    later = later[paired]
    earlier = earlier[paired]
    typical = np.log(later * earlier).mean() / 2

    def cost(power: float) -> float:
        changes = np.abs(box_cox(later, power) - box_cox(earlier, power))
        change = np.minimum(changes, LARGEST_CHANGE * changes.mean()).mean()
        return np.log(change + 1e-300) + (1 - power) * typical + LOG_PREFERENCE * power

    return min(SCALE_POWERS, key=cost)
