"""Which ARIMA model: its orders and its constant."""

from typing import NamedTuple

from tsengine.arguments import real
from tsengine.errors import AnalysisError

Order = tuple[int, int, int]
LONGEST_LAG = 400


class Spec(NamedTuple):
    order: Order
    seasonal: Order = (0, 0, 0)
    period: int = 1
    constant: bool = False

    @property
    def shape(self) -> tuple[int, int, int, int, int]:
        return self.order[0], self.order[2], self.seasonal[0], self.seasonal[2], self.period

    @property
    def differences(self) -> int:
        return self.order[1] + self.seasonal[1]

    @property
    def constant_name(self) -> str:
        return "drift" if self.differences else "mean"

    @property
    def arma_names(self) -> list[str]:
        counts = zip(("ar", "ma", "sar", "sma"), self.shape, strict=False)
        return [f"{part}{i + 1}" for part, count in counts for i in range(count)]

    @property
    def orders_name(self) -> str:
        seasonal = "({},{},{})[{}]".format(*self.seasonal, self.period)
        return "ARIMA({},{},{})".format(*self.order) + seasonal * any(self.seasonal)

    @property
    def name(self) -> str:
        if self.constant:
            return f"{self.orders_name} with {self.constant_name}"
        return self.orders_name + " with zero mean" * (not self.differences)


def validated(order: Order, seasonal: Order, period: float, constant: bool) -> Spec:
    try:
        (p, d, q), (big_p, big_d, big_q) = order, seasonal
        whole = all(value == int(value) >= 0 for value in (*order, *seasonal))
    except (TypeError, ValueError, OverflowError):
        whole = False
    if not whole:
        raise AnalysisError(
            f"Orders are three whole numbers from 0 up, and not {order!r} and {seasonal!r}."
        )
    if not any(seasonal):
        period = 1
    elif not (real("The period", period, 0, 1_000_000) >= 2 and period % 1 == 0):
        raise AnalysisError(
            f"Seasonal orders need a whole period of 2 or more, and not {period:g}. "
            "Set the period, or set the seasonal orders to 0."
        )
    if constant and d + big_d > 1:
        raise AnalysisError(
            f"A constant needs d + D ≤ 1, and here it is {d + big_d}: it would be a curved trend. "
            "Drop the constant or a difference."
        )
    if (lag := max(p + d + (big_p + big_d) * period, q + big_q * period)) > LONGEST_LAG:
        raise AnalysisError(
            f"This model reaches back {lag:g} steps, and the limit is {LONGEST_LAG}. "
            "Use lower orders, or Fourier terms for a long season."
        )
    orders = (int(p), int(d), int(q)), (int(big_p), int(big_d), int(big_q))
    return Spec(*orders, int(period), bool(constant))
