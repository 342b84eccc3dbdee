"""The effects of interventions, and the cumulative dynamic multipliers of regressors."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from tsengine.data.series import filled
from tsengine.data.timeaxis import label
from tsengine.explore.transforms import Transform
from tsengine.models.likelihood import Parameters
from tsengine.models.regression.decay import decay_rate
from tsengine.models.regression.design import RegressionDesign
from tsengine.models.terms.intervention import Intervention, shape
from tsengine.models.terms.regressor import Regressor
from tsengine.wording import counted, number

# Takes a direct effect and the estimates, and adds what follows through the series' own lags.
LagFilter = Callable[[np.ndarray, np.ndarray], np.ndarray]
DERIVATIVE_STEP = 1e-5  # in standard errors, for a numerical derivative
MAY_BE_CHANCE = "The interval includes zero, so this may be due to chance."
MOST_STEPS = 500
CONVERGED = 0.01  # the table ends once less than this share of the largest effect is to come


@dataclass(frozen=True, eq=False)
class Effect:
    """An intervention's effect in the series' own units, with a 95% interval."""

    term: Intervention
    table: pd.DataFrame  # by date: actual, without, effect, lower, upper
    decay: float | None
    rows: slice  # of the table, over which `size` and `interval` are averaged
    when: str  # those dates, in words
    share: float | None  # the effect relative to the counterfactual, for a model of logs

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
        share = "" if self.share is None else f" ({number(100 * abs(self.share), 3)}%)"
        sentences = [
            f"{self.term.label}: {self.when}, the series was {number(abs(self.size))}{share} "
            f"{direction} than it would have been without this event (95% interval {ends})."
        ]
        if includes_zero:
            sentences.append(MAY_BE_CHANCE)
        if self.decay is not None:
            is_fading = self.term.kind == "temporary"
            what = "The effect" if is_fading else "The distance to its full effect"
            sentences.append(f"{what} shrinks by {1 - self.decay:.0%} each period.")
        return " ".join(sentences)

    def on_unadjusted_series(self, actual: pd.Series, factors: pd.Series) -> "Effect":
        """Restate the effect for `actual`, if outlier adjustment multiplied it by `factors`."""
        dates = self.table.index
        sizes = self.table[["effect", "lower", "upper"]].div(factors.reindex(dates), axis=0)
        actual = actual.reindex(dates).where(self.table["actual"].notna())
        paths = pd.DataFrame({"actual": actual, "without": actual - sizes["effect"]})
        return replace(self, table=paths.join(sizes))


def intervention_effect(
    term: Intervention,
    design: RegressionDesign,
    parameters: Parameters,
    lag_filter: LagFilter,
    transform: Transform,
) -> Effect:
    """Compare the series with its counterfactual, the path without the intervention."""
    names = parameters.names
    since = design.since(term)

    def path(estimates: np.ndarray) -> np.ndarray:
        size = estimates[names.index(term.label)]
        rate = decay_rate(term, names, estimates)
        return lag_filter(size * shape(term.kind, since, rate), estimates)

    effect = path(parameters.estimates)
    margin = delta_method_margin(path, parameters)
    y = design.y
    values = filled(y.to_numpy())
    table = pd.DataFrame({"actual": transform.invert(y), "without": transform.invert(y - effect)})
    for name, size in (("effect", effect), ("lower", effect - margin), ("upper", effect + margin)):
        table[name] = transform.invert(values) - transform.invert(values - size)
    first = int(np.argmax(since >= 0))
    if term.kind in ("pulse", "temporary"):
        rows, when = slice(first, first + 1), "at that date"
    elif (effect[first:] == effect[-1]).all():
        rows, when = slice(first, None), "on average since then"
    else:
        step = "step " if isinstance(y.index, pd.RangeIndex) else ""
        rows, when = slice(-1, None), f"by {step}{label(y.index[-1])}"
    decay = decay_rate(term, names, parameters.estimates) if term.decays else None
    share = float(np.expm1(effect[rows][0])) if transform.power == 0 else None
    return Effect(term, table, decay, rows, when, share)


def delta_method_margin(
    path: Callable[[np.ndarray], np.ndarray], parameters: Parameters
) -> np.ndarray:
    """Compute the half-width of the 95% interval of `path(estimates)` by the delta method.

    Each parameter is measured in its own standard errors, so that units do not matter.
    """
    estimates = parameters.estimates
    covariance = np.nan_to_num(parameters.covariance)
    standard_errors = np.sqrt(covariance.diagonal())
    increments = np.diag(standard_errors) * DERIVATIVE_STEP
    changes = np.array([path(estimates + h) - path(estimates - h) for h in increments])
    gradient = changes / (2 * DERIVATIVE_STEP)
    scale = np.where(standard_errors > 0, standard_errors, 1)
    correlation = covariance / np.outer(scale, scale)
    variance = (gradient * (correlation @ gradient)).sum(axis=0)
    return stdtrit(parameters.degrees, 0.975) * np.sqrt(np.maximum(variance, 0))


@dataclass(frozen=True, eq=False)
class CumulativeEffect:
    """The effect of a lasting rise of 1 in a regressor, with both series as transformed."""

    name: str
    table: pd.DataFrame  # by steps after the rise: added, cumulative, lower, upper (95%)
    long_run: float | None  # None if the model's own lags have a unit root or are explosive
    interval: tuple[float, float] | None  # of `long_run`
    finding: str


def cumulative_effect(
    terms: list[Regressor],
    parameters: Parameters,
    lag_filter: LagFilter,
    is_stable: bool,
    transform: Transform,
) -> CumulativeEffect:
    """Compute the cumulative multipliers of `terms`, which share one series and transform."""
    names = parameters.names
    longest_lag = max(term.lags[-1] for term in terms)
    steps = longest_lag + (10 * MOST_STEPS if is_stable else 12)

    def path(estimates: np.ndarray) -> np.ndarray:
        rates = {
            term.column_name(lag): (lag, decay_rate(term, names, estimates))
            for term in terms
            for lag in term.lags
        }
        direct_effect = np.zeros(steps + 1)
        for column, (lag, rate) in rates.items():
            size = estimates[names.index(column)]
            direct_effect[lag:] += size * rate ** np.arange(steps + 1 - lag)
        return np.cumsum(lag_filter(direct_effect, estimates))

    total = path(parameters.estimates)
    margin = delta_method_margin(path, parameters)
    columns = {
        "added": np.diff(total, prepend=0),
        "cumulative": total,
        "lower": total - margin,
        "upper": total + margin,
    }
    table = pd.DataFrame(columns).rename_axis("steps after")
    name = terms[0].transformed_name
    _, size, low, high = table.iloc[-1].tolist()
    first_lag = min(term.lags[0] for term in terms)
    first = f"after {counted(first_lag, 'step')}" if first_lag else "at once"
    last = "in the long run" if is_stable else f"after {counted(steps, 'step')}"
    subject = transform.after("the series")
    finding = (
        f"A lasting rise of 1 in “{name}” goes with a change in {subject} of "
        f"{number(total[first_lag])} {first}, and of {number(size)} {last} (95% interval "
        f"{number(low)} to {number(high)})."
    )
    if low < 0 < high:
        finding += f" {MAY_BE_CHANCE}"
    if not is_stable:
        finding += " The model may have a unit root, so no long-run effect can be given."
        return CumulativeEffect(name, table, None, None, finding)
    is_far = np.abs(total - total[-1]) > CONVERGED * np.abs(total).max()
    steps_to_converge = int(np.flatnonzero(is_far).max(initial=0)) + 1
    shown = max(longest_lag + 1, min(steps_to_converge, MOST_STEPS))
    return CumulativeEffect(name, table.iloc[: shown + 1], size, (low, high), finding)
