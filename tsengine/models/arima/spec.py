"""The specification of an ARIMA model: its orders and its constant, and its equation in LaTeX."""

from typing import NamedTuple

import numpy as np

from tsengine.arguments import real
from tsengine.errors import AnalysisError

Order = tuple[int, int, int]
LONGEST_LAG = 400


class Spec(NamedTuple):
    """The orders and the constant of an ARIMA model.

    Parameters
    ----------
    order, seasonal : tuple of int
        The orders (p, d, q), and the seasonal orders (P, D, Q), which are 0 by default.
    period : int, default 1
        The seasonal period.
    constant : bool, default False
        Whether there is a mean (when d + D = 0) or a drift (when d + D = 1).

    Examples
    --------
    >>> import tsengine as ts
    >>> ts.Spec((0, 1, 1), (0, 1, 1), 12).name
    'ARIMA(0,1,1)(0,1,1)[12]'
    """

    order: Order
    seasonal: Order = (0, 0, 0)
    period: int = 1
    constant: bool = False

    @property
    def shape(self) -> tuple[int, int, int, int, int]:
        """The tuple (p, q, P, Q, period) that the compiled code takes."""
        p, _, q = self.order
        seasonal_p, _, seasonal_q = self.seasonal
        return p, q, seasonal_p, seasonal_q, self.period

    @property
    def arma_count(self) -> int:
        return sum(self.shape[:4])

    @property
    def differences(self) -> int:
        return self.order[1] + self.seasonal[1]

    @property
    def constant_name(self) -> str:
        return "drift" if self.differences else "mean"

    @property
    def arma_names(self) -> list[str]:
        counts = zip(("ar", "ma", "sar", "sma"), self.shape[:4], strict=True)
        return [f"{part}{i + 1}" for part, count in counts for i in range(count)]

    @property
    def orders_name(self) -> str:
        name = "ARIMA({},{},{})".format(*self.order)
        if any(self.seasonal):
            name += "({},{},{})[{}]".format(*self.seasonal, self.period)
        return name

    @property
    def name(self) -> str:
        if self.constant:
            return f"{self.orders_name} with {self.constant_name}"
        if self.differences == 0:
            return f"{self.orders_name} with zero mean"
        return self.orders_name


def checked_spec(order: Order, seasonal: Order, period: float, constant: bool) -> Spec:
    if not (_is_order(order) and _is_order(seasonal)):
        raise AnalysisError(
            f"Orders must be three whole numbers from 0 up, not {order!r} and {seasonal!r}."
        )
    p, d, q = map(int, order)
    seasonal_p, seasonal_d, seasonal_q = map(int, seasonal)
    if not any(seasonal):
        period = 1
    elif not (real("The period", period, 0, 1_000_000) >= 2 and period % 1 == 0):
        raise AnalysisError(
            f"Seasonal orders need a whole period of 2 or more, not {period:g}. "
            "Set the period, or set the seasonal orders to 0."
        )
    if constant and d + seasonal_d > 1:
        raise AnalysisError(
            f"A constant needs d + D ≤ 1, and here it is {d + seasonal_d}: it would imply a "
            "polynomial trend. Remove the constant or a difference."
        )
    lag = max(p + d + (seasonal_p + seasonal_d) * period, q + seasonal_q * period)
    if lag > LONGEST_LAG:
        raise AnalysisError(
            f"This model's longest lag is {lag:g}, and the limit is {LONGEST_LAG}. "
            "Use lower orders, or Fourier terms for a long seasonal period."
        )
    return Spec((p, d, q), (seasonal_p, seasonal_d, seasonal_q), int(period), bool(constant))


def _is_order(order: Order) -> bool:
    try:
        return len(order) == 3 and all(value >= 0 and value == int(value) for value in order)
    except (TypeError, ValueError, OverflowError):
        return False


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
