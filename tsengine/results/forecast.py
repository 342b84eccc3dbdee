"""The `Forecast` result, and the intervals, probabilities and growth rates derived from it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np
import pandas as pd

from tsengine import memory
from tsengine.arguments import is_within, whole
from tsengine.data.series import checked, filled
from tsengine.data.timeaxis import label_at
from tsengine.errors import AnalysisError
from tsengine.results.distributions import Distribution, Sliced, StudentT
from tsengine.wording import counted, number

LARGEST = 1e150  # a fan is cut here, so that even its squares are finite
BYTES_A_PATH_VALUE = 70
PATH_VALUES = 2_000_000  # the most that a simulated probability or band draws
MOST_PATHS = 10_000
MEAN_COLUMN = "Forecast (mean)"
VISIBLE = 1e-4  # the relative difference at which a table shows the mean beside the median
BISECTIONS = 36  # enough for ten decimals of a probability


@dataclass(frozen=True, eq=False, repr=False)
class Forecast:
    """A model's predictive distribution on future dates."""

    model: str
    index: pd.Index
    distribution: Distribution
    is_calibrated: bool = False  # or else its intervals are the textbook's
    notes: tuple[str, ...] = ()

    def quantile(self, probability: float) -> np.ndarray:
        return self.distribution.quantile(probability)

    def paths(self, count: int, seed: int = 0) -> pd.DataFrame:
        """Simulate sample paths, one a column, which follow the bands at each date."""
        count = whole("The number of paths", count, 1, 1_000_000)
        size = BYTES_A_PATH_VALUE * count * len(self.index)
        memory.require(size, "Simulating sample paths", "Choose fewer steps ahead")
        values = self.distribution.paths(count, np.random.default_rng(seed))
        return pd.DataFrame(values.T, self.index)

    def many_paths(self) -> np.ndarray:
        """Simulate as many paths as the limits on size allow, one a column."""
        return self.paths(min(MOST_PATHS, PATH_VALUES // len(self.index))).to_numpy()

    @property
    def mean(self) -> pd.Series:
        """The expected value at each date. Only means add up, over dates or over series."""
        return pd.Series(self.distribution.mean, self.index, name="mean")

    @property
    def median(self) -> pd.Series:
        """The value at each date that the outcome is as likely to be above as below."""
        return pd.Series(self.quantile(0.5), self.index, name="median")

    @property
    def centre(self) -> pd.Series:
        """The fan's central line. Its name says whether that is the mean or the median."""
        return pd.Series(self.distribution.centre, self.index, name=self.distribution.centre_name)

    @property
    def std_error(self) -> pd.Series:
        """The model's standard error or, once transformed or calibrated, half the 68% band."""
        free = self.distribution.unbounded
        if isinstance(free, StudentT) and not self.is_calibrated:
            return pd.Series(free.scale, self.index)
        return pd.Series(free.half_band, self.index)

    def interval(self, level: float = 95) -> pd.DataFrame:
        tail = tail_of(level)
        ends = {"lower": self.quantile(tail), "upper": self.quantile(1 - tail)}
        return pd.DataFrame(ends, self.index)

    def table(self, levels: Iterable[float] = (50, 80, 95)) -> pd.DataFrame:
        """Tabulate the centre and the bands, and the mean too if it visibly differs."""
        centre = self.centre
        columns = {f"Forecast ({centre.name})": centre}
        if not np.allclose(self.mean, centre, rtol=VISIBLE, atol=0):
            columns[MEAN_COLUMN] = self.mean
        columns["Standard error"] = self.std_error
        for level in levels:
            for end, band in self.interval(level).items():
                columns[f"{level:g}% {end}"] = band
        return pd.DataFrame(columns)

    def probability(self, value: float | pd.Series, above: bool = True) -> pd.DataFrame:
        """Return the chance of being beyond `value` `at` each date, and at any time `up_to` it.

        A series, such as a budget, gives each date its own value. Dates that it lacks are left out.
        """
        if not (isinstance(value, pd.Series) or is_within(value, -LARGEST, LARGEST)):
            raise AnalysisError(f"The target must be a finite number, not {value!r}.")
        values = pd.Series(value, self.index, float).to_numpy()
        at = self._chance_beyond(values, above)
        paths = self.many_paths()
        is_beyond = paths > values[:, None] if above else paths < values[:, None]
        ever = np.logical_or.accumulate(is_beyond).mean(axis=1)
        ever[0] = at[0]  # known exactly
        up_to = np.maximum.accumulate(np.maximum(ever, at))
        return pd.DataFrame({"at": at, "up_to": up_to}, self.index)[~np.isnan(values)]

    def _chance_beyond(self, value: np.ndarray, above: bool) -> np.ndarray:
        """Find by bisection the largest tail probability whose quantile is beyond the value."""
        low = np.zeros(len(self.index))
        high = np.ones(len(self.index))
        for _ in range(BISECTIONS):
            tail = (low + high) / 2
            if above:
                is_beyond = self.distribution.quantile(1 - tail) > value
            else:
                is_beyond = self.distribution.quantile(tail) < value
            low = np.where(is_beyond, tail, low)
            high = np.where(is_beyond, high, tail)
        return low.round(10)

    def growth(
        self, y: pd.Series, lag: int = 1, levels: Iterable[float] = (50, 80, 95)
    ) -> pd.DataFrame:
        """Return the per cent change on `lag` steps before. `y` is the untransformed history."""
        y = checked(y)
        lag = whole("The lag", lag, 1, len(y))
        futures = np.column_stack([self.distribution.centre, self.many_paths()])
        recent = np.repeat(filled(y.to_numpy())[-lag:, None], futures.shape[1], axis=1)
        bases = np.vstack([recent, futures])[: len(self.index)]
        if bases[:, 0].min() <= 0 or y.min() < 0:
            raise AnalysisError(
                "Growth rates need positive values, and this series or its forecast reaches "
                "zero or below. Use the fan chart or the table instead."
            )
        with np.errstate(over="ignore"):  # a path that has reached zero has no growth rate
            rates = 100 * (futures / np.where(bases > 0, bases, np.nan) - 1).clip(max=LARGEST)
        columns = {"Growth (%)": rates[:, 0]}
        for level in levels:
            tail = tail_of(level)
            lower, upper = np.nanquantile(rates, [tail, 1 - tail], axis=1)
            columns |= {f"{level:g}% lower": lower, f"{level:g}% upper": upper}
        return pd.DataFrame(columns, self.index)

    def last(self, index: pd.Index) -> "Forecast":
        """Keep only as many final steps as `index` has, and put them on its dates."""
        skipped = len(self.index) - len(index)
        if not skipped:
            return replace(self, index=index)
        return replace(self, index=index, distribution=Sliced(self.distribution, skipped))

    def when(self, step: int) -> str:
        """Describe the date of one step in words."""
        if isinstance(self.index, pd.RangeIndex):
            return f"{counted(step % len(self.index) + 1, 'step')} ahead"
        return label_at(self.index, step)

    @property
    def finding(self) -> str:
        low, high = self.interval(95).iloc[-1]
        start = f"The forecast for {self.when(-1)} is {number(self.centre.iloc[-1])}"
        if low == high != self.mean.iloc[-1]:
            return f"{start}, with at least a 95% chance of exactly {number(low)}."
        if low == high:
            return f"{start}, with no uncertainty in the model."
        return f"{start}, with a 95% interval from {number(low)} to {number(high)}."

    def __repr__(self) -> str:
        return f"Forecast from {self.model}\n{self.table((80, 95))}"


def tail_of(level: float) -> float:
    """Return the probability on each side of a central interval of this level."""
    if not (isinstance(level, Real) and 1 <= float(level) < 100):
        raise AnalysisError(f"The level must be a percentage from 1 to under 100, not {level!r}.")
    return (1 - level / 100) / 2
