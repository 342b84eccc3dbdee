"""What a regression's coefficients mean, in sentences.

See Wooldridge, Introductory Econometrics, §6.2 for logs and squares, and §10.2 for lags.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tsengine.explore.transforms import Transform
from tsengine.models.regression.effects import CumulativeEffect, delta_method_margin
from tsengine.models.regression.fit import RegressionFit
from tsengine.models.regression.inference import SIGNIFICANCE
from tsengine.models.regression.least_squares import LeastSquaresFit
from tsengine.models.terms import Dummy, Events, Holidays, Regressor, SeasonDummies, Term, Trend
from tsengine.wording import counted, number, short_name, signed

# What a dummy's coefficient is measured against, by the kind of term or of intervention.
BASELINES = {
    Dummy: ", compared with the other seasons",
    SeasonDummies: ", compared with the base season, which has no dummy",
    Events: " on its dates",
    Holidays: " on its dates",
    "step": " from then on",
    "pulse": " at that date",
}


@dataclass(frozen=True)
class Interpretation:
    """The sentences for a fit after `transform`. `subject` names the series, or is empty."""

    fit: RegressionFit
    transform: Transform
    subject: str

    @property
    def has_own_lags(self) -> bool:
        return isinstance(self.fit, LeastSquaresFit) and bool(self.fit.lags)

    def __iter__(self) -> Iterator[str]:
        effects = {effect.name: effect for effect in self.fit.cumulative_effects()}
        for name, terms in self.fit.design.regressor_groups.items():
            yield " ".join(self._regressor(terms, effects.get(name)))
        yield from self._trend()
        groups = self.fit.groups
        for term in self.fit.terms:
            yield from self._dummy(term, groups.get(term.label, []))

    def _regressor(self, terms: list[Regressor], effect: CumulativeEffect | None) -> Iterator[str]:
        """Give the first effect of a rise in one series, and then any long-run effect."""
        lag = min(term.lags[0] for term in terms)
        first = next(term for term in terms if lag in term.lags)
        x = self.fit.design.columns[first.column_name(lag)]
        x = x[~np.isnan(x)]
        rise, step = _rise(first, x)
        weights = {term.column_name(lag): step for term in terms if lag in term.lags}
        when = f" {counted(lag, 'step')} later" if lag else ""
        is_dynamic = self.has_own_lags or any(t.decays or t.lags != (lag,) for t in terms)
        if is_dynamic and not lag:
            when = " at first"
        if effect is None:  # with a square, the slope depends on where the rise starts
            square = first.column_name(lag, power=2)
            weights[square] = (x.mean() + step) ** 2 - x.mean() ** 2
            yield self._estimate(f"{rise} from its average level", weights, when)
            yield self._curvature(first, lag, x)
            return
        yield self._estimate(rise, weights, when)
        if is_dynamic and effect.long_run is not None and effect.interval:
            sizes = step * np.array([effect.long_run, *effect.interval])
            yield self._sentence("Such a change, if it lasts,", sizes, " in the long run")

    def _curvature(self, term: Regressor, lag: int, x: np.ndarray) -> str:
        table = self.fit.coefficients
        square = term.column_name(lag, power=2)
        if square not in table.index or not table.at[square, "p_value"] < SIGNIFICANCE:
            return "The model includes its square, so this effect may differ at other levels."
        slope, curvature = table.loc[[term.column_name(lag), square], "estimate"]
        turn = -slope / (2 * curvature)
        if not x.min() < turn < x.max():
            return "The effect is larger or smaller at other levels, but keeps its direction."
        kind = "peak" if curvature < 0 else "lowest point"
        return f"The fitted curve has its {kind} where {term.transformed_name} is {number(turn)}."

    def _trend(self) -> Iterator[str]:
        """Give a linear trend's slope, unless own lags make it differ from the coefficient."""
        trends = [term for term in self.fit.terms if isinstance(term, Trend)]
        if not trends or self.has_own_lags or any(term.degree > 1 for term in trends):
            return
        knots = [name for term in trends for name in [*self.fit.design.columns_for(term)][1:]]
        yield self._estimate("Each step in time", {"t": 1}, " before any knot" if knots else "")
        for name in knots:
            cause = f"Each step {name.removeprefix('t ')}"
            yield self._estimate(cause, {name: 1}, ", on top of the earlier trend")

    def _dummy(self, term: Term, names: list[str]) -> Iterator[str]:
        """Give the effect of a term's dummy, or of the largest if it has several."""
        when = BASELINES.get(getattr(term, "kind", type(term)))
        names = [name for name in names if self.fit.design.columns[name].max() <= 1]
        if when and names:
            name = self.fit.coefficients.loc[names, "estimate"].abs().idxmax()
            when = " at first" if self.has_own_lags else when
            yield self._estimate(f"“{name}”", {name: 1}, when)

    def _estimate(self, cause: str, weights: dict[str, float], when: str) -> str:
        """Describe the effect of changing these columns by these amounts."""
        parameters = self.fit.parameters
        changes = np.array([[weights.get(name, 0.0) for name in parameters.names]])
        margin = delta_method_margin(changes.dot, parameters)
        return self._sentence(cause, changes @ parameters.estimates + margin * [0, -1, 1], when)

    def _sentence(self, cause: str, sizes: np.ndarray, when: str) -> str:
        """Write an effect and the ends of its interval, which are on the fitted scale."""
        is_fall = sizes[0] < 0
        if self.transform.power == 0:
            with np.errstate(over="ignore"):
                size, low, high = (f"{number(100 * each, 2)}%" for each in np.expm1(sizes))
            direction = "lower" if is_fall else "higher"
            change = f"{size.lstrip('−')} {direction} {self.subject or 'values'}"
        else:
            size, low, high = (number(each, 3) for each in sizes)
            subject = self.transform.after(self.subject or "the series")
            change = f"a {'fall' if is_fall else 'rise'} of {size.lstrip('−')} in {subject}"
        interval = f"(95% interval {signed(low)} to {signed(high)})"
        if sizes[1] == sizes[2]:
            interval = "(no standard error is available)"
        if sizes[1] < 0 < sizes[2]:
            doubt = f"{cause} has no statistically significant effect{when}"
            return f"{doubt}: the estimate is {change}, but it could be zero {interval}."
        return f"{cause} goes with {change}{when} {interval}."


def _rise(term: Regressor, x: np.ndarray) -> tuple[str, float]:
    """Choose a natural rise in a regressor: its words, and its size after the transform."""
    name = short_name(term.series_name)
    if term.transform == "log":
        return f"A 1% rise in {name}", math.log(1.01)
    if term.needs_positive:
        step = 1 if term.transform == "returns" else 0.01
        return f"A rise of 1 percentage point in the growth rate of {name}", step
    if term.is_change:
        name = f"the change in {name}"
    if np.isin(x, (0, 1)).all():
        return f"A switch from 0 to 1 in {name}", 1
    # A rise of 1 means little if it is far beyond the data's range, or is lost within it.
    spread = np.ptp(x) or 1
    step = 1 if 1 <= spread < 10_000 else 10.0 ** math.floor(math.log10(spread))
    return f"A rise of {number(step)} in {name}", step
