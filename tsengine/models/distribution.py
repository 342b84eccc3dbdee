"""A forecast is a distribution for each future date."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from tsengine.data.timeaxis import label
from tsengine.errors import AnalysisError
from tsengine.explore.transforms import Transform
from tsengine.wording import number


@dataclass(frozen=True, eq=False, repr=False)
class Forecast:
    """Normal on the scale that the model saw; everything is reported in the original units."""

    model: str
    index: pd.Index
    centre: np.ndarray
    spread: np.ndarray
    response: np.ndarray  # to one shock: it ties the dates of a sample path together
    transform: Transform = Transform()
    floor: float = -np.inf

    def _restore(self, values: np.ndarray) -> np.ndarray:
        return np.maximum(self.transform.invert(values), self.floor)

    def quantile(self, probability: float) -> np.ndarray:
        return self._restore(self.centre + ndtri(probability) * self.spread)

    @property
    def centre_name(self) -> str:
        return "median" if self.transform or self.is_cut else "mean"

    @property
    def is_cut(self) -> bool:
        """Whether the floor holds up the 99% band."""
        return bool((self.transform.invert(self.centre - 2.58 * self.spread) < self.floor).any())

    @property
    def mean(self) -> pd.Series:
        """The centre of the fan: after a transform, the median."""
        return pd.Series(self._restore(self.centre), self.index, name=self.centre_name)

    @property
    def std_error(self) -> pd.Series:
        """After a transform, half the width of the band that one standard error spans."""
        low, high = (self.transform.invert(self.centre + s * self.spread) for s in (-1, 1))
        return pd.Series((high - low) / 2 if self.transform else self.spread, self.index)

    def interval(self, level: float = 95) -> pd.DataFrame:
        if not 1 <= level < 100:
            raise AnalysisError(f"A level is in per cent, from 1 to under 100, and not {level!r}.")
        tail = (1 - level / 100) / 2
        ends = {"lower": self.quantile(tail), "upper": self.quantile(1 - tail)}
        return pd.DataFrame(ends, self.index)

    def table(self, levels: Iterable[float] = (50, 80, 95)) -> pd.DataFrame:
        columns = {f"Forecast ({self.centre_name})": self.mean, "Standard error": self.std_error}
        for level in levels:
            columns |= {f"{level:g}% {end}": band for end, band in self.interval(level).items()}
        return pd.DataFrame(columns)

    def paths(self, count: int, seed: int = 0) -> pd.DataFrame:
        """Possible futures, one a column."""
        steps = len(self.index)
        shocks = np.random.default_rng(seed).standard_normal((count, steps))
        moves = np.array([np.convolve(row, self.response)[:steps] for row in shocks])
        standard = moves / np.sqrt(np.cumsum(self.response**2))
        return pd.DataFrame(self._restore(self.centre + standard * self.spread).T, self.index)

    @property
    def finding(self) -> str:
        low, high = self.interval(95).iloc[-1]
        when = "step " * isinstance(self.index, pd.RangeIndex) + label(self.index[-1])
        start = f"The forecast for {when} is {number(self.mean.iloc[-1])}"
        if low == high:
            return f"{start}, with no spread around it."
        return f"{start}, with a 95% interval from {number(low)} to {number(high)}."

    def __repr__(self) -> str:
        return f"Forecast from {self.model}\n{self.table((80, 95))}"
