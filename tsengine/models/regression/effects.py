"""What an intervention did, against what would have happened without it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from tsengine.data.series import filled
from tsengine.data.timeaxis import label
from tsengine.explore.transforms import Transform
from tsengine.models.likelihood import Parameters
from tsengine.models.regression.decay import rate_among
from tsengine.models.regression.design import RegressionDesign
from tsengine.models.terms.intervention import Intervention, shape
from tsengine.wording import number

Carry = Callable[[np.ndarray, np.ndarray], np.ndarray]
NUDGE = 1e-5  # in standard errors, for a numerical derivative
MAY_BE_CHANCE = "The interval includes zero, so this may be chance."


@dataclass(frozen=True, eq=False)
class Effect:
    """In the series' own units. `size` and `interval` (95%) are those that the finding states."""

    term: Intervention
    table: pd.DataFrame  # by date: actual, without, effect, lower, upper
    decay: float | None
    rows: slice  # of the table: the dates that sum the effect up
    when: str  # those dates, in words
    share: float | None  # of what the series would have been, where the model is of logs

    @property
    def size(self) -> float:
        return float(self.table["effect"].iloc[self.rows].mean())

    @property
    def interval(self) -> tuple[float, float]:
        low, high = self.table[["lower", "upper"]].iloc[self.rows].mean().tolist()
        return low, high

    @property
    def finding(self) -> str:
        low, high = self.interval
        includes_zero = low < 0 < high
        if includes_zero:
            ends = f"{number(-low)} lower to {number(high)} higher"
        else:
            ends = " to ".join(number(end) for end in sorted((abs(low), abs(high))))
        direction = "higher" if self.size >= 0 else "lower"
        share = "" if self.share is None else f", or {number(100 * abs(self.share), 3)}%"
        sentences = [
            f"{self.term.label}: {self.when}, the series was {number(abs(self.size))} {direction} "
            f"than it would have been without it (95% interval {ends}){share}."
        ]
        if includes_zero:
            sentences.append(MAY_BE_CHANCE)
        if self.decay is not None:
            is_fading = self.term.kind == "temporary"
            what = "The effect" if is_fading else "The distance to its full effect"
            sentences.append(f"{what} shrinks by {1 - self.decay:.0%} each period.")
        return " ".join(sentences)

    def unmoved(self, actual: pd.Series, magnified: pd.Series) -> "Effect":
        """For the `actual` series, if the model saw one that was moved to a later level."""
        dates = self.table.index
        sizes = self.table[["effect", "lower", "upper"]].div(magnified.reindex(dates), axis=0)
        actual = actual.reindex(dates).where(self.table["actual"].notna())
        paths = pd.DataFrame({"actual": actual, "without": actual - sizes["effect"]})
        return replace(self, table=paths.join(sizes))


def effect_of(
    term: Intervention,
    design: RegressionDesign,
    parameters: Parameters,
    carry: Carry,
    transform: Transform,
) -> Effect:
    """`carry(push, estimates)` passes a push through the model's lagged values."""
    names = parameters.names
    since = design.since(term)

    def path(estimates: np.ndarray) -> np.ndarray:
        size = estimates[names.index(term.label)]
        return carry(size * shape(term.kind, since, rate_among(term, names, estimates)), estimates)

    effect = path(parameters.estimates)
    margin = margin_of(path, parameters)
    y = design.y
    values = filled(y.to_numpy())
    table = pd.DataFrame({"actual": transform.invert(y), "without": transform.invert(y - effect)})
    for name, size in (("effect", effect), ("lower", effect - margin), ("upper", effect + margin)):
        table[name] = transform.invert(values) - transform.invert(values - size)
    rows, when = _moment(term, y.index, since, effect)
    decay = rate_among(term, names, parameters.estimates) if term.decays else None
    share = float(np.expm1(effect[rows][0])) if transform.power == 0 else None
    return Effect(term, table, decay, rows, when, share)


def margin_of(path: Callable[[np.ndarray], np.ndarray], parameters: Parameters) -> np.ndarray:
    """Half the 95% interval of a function of the estimates, by the delta method.

    Each parameter is measured in its own standard errors, so that units do not matter.
    """
    estimates = parameters.estimates
    covariance = np.nan_to_num(parameters.covariance)
    errors = np.sqrt(covariance.diagonal())
    nudges = np.diag(errors) * NUDGE
    slopes = np.array([path(estimates + h) - path(estimates - h) for h in nudges]) / (2 * NUDGE)
    scale = np.where(errors > 0, errors, 1)
    correlation = covariance / np.outer(scale, scale)
    variance = (slopes * (correlation @ slopes)).sum(axis=0)
    return stdtrit(parameters.degrees, 0.975) * np.sqrt(np.maximum(variance, 0))


def _moment(
    term: Intervention, index: pd.Index, since: np.ndarray, effect: np.ndarray
) -> tuple[slice, str]:
    """The dates that sum the effect up, and their name."""
    first = int(np.argmax(since >= 0))
    if term.kind in ("pulse", "temporary"):
        return slice(first, first + 1), "at that date"
    if (effect[first:] == effect[-1]).all():
        return slice(first, None), "on average since then"
    if isinstance(index, pd.RangeIndex):
        return slice(-1, None), f"by step {label(index[-1])}"
    return slice(-1, None), f"by {label(index[-1])}"
