"""An ARIMA model's equation in backshift notation, as LaTeX."""

import numpy as np

from tsengine.models.arima.spec import Spec


def backshift_equation(
    spec: Spec, estimates: np.ndarray, std_dev: float, series: str = "y_t"
) -> str:
    """Write the equation. Regressors stay unnamed, because their names are users' text."""
    k = len(spec.arma_names)
    ar, ma, seasonal_ar, seasonal_ma = np.split(estimates[:k], np.cumsum(spec.shape[:3]))
    left = _lag_polynomial(-ar, 1) + _lag_polynomial(-seasonal_ar, spec.period)
    for count, lag in ((spec.order[1], 1), (spec.seasonal[1], spec.period)):
        if count > 0:
            left += f"(1 - {_backshift(lag)})"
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
    right = _lag_polynomial(ma, 1) + _lag_polynomial(seasonal_ma, spec.period) + r"\,\varepsilon_t"
    sigma = _signed(std_dev).removeprefix(" + ")
    lines = rf"{left} \\ &\quad = {right}" if len(left + right) > 110 else f"{left} = {right}"
    return rf"\begin{{aligned}} &{lines}, \qquad \sigma = {sigma} \end{{aligned}}"


def _backshift(lag: int) -> str:
    return "B" if lag == 1 else f"B^{{{lag}}}"


def _signed(value: float) -> str:
    precision = 4 if abs(value) < 1e3 else 6
    digits, _, power = f"{abs(value):.{precision}g}".partition("e")
    if power:
        digits += rf"\times 10^{{{int(power)}}}"
    return f" - {digits}" if value < 0 else f" + {digits}"


def _lag_polynomial(coefficients: np.ndarray, lag: int) -> str:
    terms = [_signed(value) + _backshift(i * lag) for i, value in enumerate(coefficients, 1)]
    return f"(1{''.join(terms)})" if terms else ""
