"""The specification of an ARIMA model: its orders and its constant."""

from typing import NamedTuple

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
            f"Orders are three whole numbers from 0 up, and not {order!r} and {seasonal!r}."
        )
    p, d, q = map(int, order)
    seasonal_p, seasonal_d, seasonal_q = map(int, seasonal)
    if not any(seasonal):
        period = 1
    elif not (real("The period", period, 0, 1_000_000) >= 2 and period % 1 == 0):
        raise AnalysisError(
            f"Seasonal orders need a whole period of 2 or more, and not {period:g}. "
            "Set the period, or set the seasonal orders to 0."
        )
    if constant and d + seasonal_d > 1:
        raise AnalysisError(
            f"A constant needs d + D ≤ 1, and here it is {d + seasonal_d}: it would be a curved "
            "trend. Drop the constant or a difference."
        )
    lag = max(p + d + (seasonal_p + seasonal_d) * period, q + seasonal_q * period)
    if lag > LONGEST_LAG:
        raise AnalysisError(
            f"This model reaches back {lag:g} steps, and the limit is {LONGEST_LAG}. "
            "Use lower orders, or Fourier terms for a long season."
        )
    return Spec((p, d, q), (seasonal_p, seasonal_d, seasonal_q), int(period), bool(constant))


def _is_order(order: Order) -> bool:
    try:
        return len(order) == 3 and all(value >= 0 and value == int(value) for value in order)
    except (TypeError, ValueError, OverflowError):
        return False
