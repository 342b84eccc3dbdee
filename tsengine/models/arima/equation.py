"""A fitted ARIMA model written out: its equation, its constant and its roots."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from tsengine.compiled.optimiser import SMALLEST_ROOT
from tsengine.explore.transforms import Transform
from tsengine.models.arima.spec import Spec
from tsengine.wording import number

if TYPE_CHECKING:
    from tsengine.models.arima.fit import ArimaFit


def backshift_equation(fit: ArimaFit, transform: Transform | None = None) -> str:
    """LaTeX. Regressors stay unnamed, as their names are users' text."""
    power = transform.power if transform else None
    series = {None: "y_t", 0.0: r"\log y_t"}.get(power, r"y_t^{(\lambda)}")
    return written(fit.spec, fit.estimates, fit.sigma2**0.5, series)


def written(spec: Spec, estimates: np.ndarray, deviation: float, series: str = "y_t") -> str:
    k = len(spec.arma_names)
    ar, ma, seasonal_ar, seasonal_ma = np.split(estimates[:k], np.cumsum(spec.shape[:3]))
    left = _factor(-ar, 1) + _factor(-seasonal_ar, spec.period)
    for count, lag in ((spec.order[1], 1), (spec.seasonal[1], spec.period)):
        if count > 0:
            left += f"(1 - {_shift(lag)})"
        if count > 1:
            left += f"^{count}"
    inner = series
    if spec.constant:
        inner += _signed(-estimates[k])
        if spec.differences:
            inner += r"\,t"
    if len(estimates) > k + spec.constant:
        inner += r" - \beta' x_t"
    left += f"({inner})" if left and inner != series else rf"\,{inner}"
    right = _factor(ma, 1) + _factor(seasonal_ma, spec.period) + r"\,\varepsilon_t"
    sigma = _signed(deviation).removeprefix(" + ")
    lines = rf"{left} \\ &\quad = {right}" if len(left + right) > 110 else f"{left} = {right}"
    return rf"\begin{{aligned}} &{lines}, \qquad \sigma = {sigma} \end{{aligned}}"


def _shift(lag: int) -> str:
    return "B" if lag == 1 else f"B^{{{lag}}}"


def _signed(value: float) -> str:
    precision = 4 if abs(value) < 1e3 else 6
    digits, _, power = f"{abs(value):.{precision}g}".partition("e")
    if power:
        digits += rf"\times 10^{{{int(power)}}}"
    return f" - {digits}" if value < 0 else f" + {digits}"


def _factor(coefficients: np.ndarray, lag: int) -> str:
    terms = [_signed(value) + _shift(i * lag) for i, value in enumerate(coefficients, 1)]
    return f"(1{''.join(terms)})" if terms else ""


def intercept(fit: ArimaFit) -> float:
    """c in φ(B)(1 − B)ᵈ y = c + θ(B)ε, which many textbooks write in place of the mean."""
    steps = fit.spec.period if fit.spec.seasonal[1] else 1
    return fit.estimates[fit.lost_degrees] * steps * fit.polynomials[0].sum()


def constant_in_words(fit: ArimaFit) -> str:
    if not fit.spec.constant:
        return ""
    value = number(fit.estimates[fit.lost_degrees])
    if fit.spec.differences:
        meaning = f"The drift, {value}, is the average change per step."
    else:
        meaning = f"The mean, {value}, is the level that the series returns to."
        if len(fit.names) > fit.lost_degrees + 1:
            return f"The mean, {value}, is the level when every regressor is zero."
    if len(fit.polynomials[0]) == 1:
        return meaning
    return f"{meaning} As a regression on its own past, its intercept is {number(intercept(fit))}."


def inverse_roots(fit: ArimaFit) -> dict[str, np.ndarray]:
    ar, ma = fit.polynomials
    return {"AR": np.roots(ar), "MA": np.roots(ma)}


def roots_in_words(fit: ArimaFit) -> str:
    """Empty unless the model would be set aside."""
    roots = inverse_roots(fit)
    near = {name: abs(z).max(initial=0) > 1 / SMALLEST_ROOT for name, z in roots.items()}
    if near["MA"] and fit.spec.differences:
        return (
            "An MA root is on or near the unit circle, where it undoes a difference. "
            "That is a sign of over-differencing: try one difference fewer."
        )
    if near["MA"]:
        return "An MA root is on or near the unit circle, so the estimates are unreliable."
    if near["AR"]:
        return "An AR root is on or near the unit circle: the series may need one more difference."
    if not np.isfinite(fit.parameters.covariance).all():
        return "Standard errors cannot be found: some terms cancel. Try lower orders."
    return ""
