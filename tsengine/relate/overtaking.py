"""The probability that one series overtakes another, from their joint sample paths."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tsengine.automatic.assumptions import Overrides
from tsengine.automatic.specification import ForecastPipeline, Specification
from tsengine.data.description import Description
from tsengine.data.series import Period, checked
from tsengine.data.timeaxis import frequency_name, label
from tsengine.errors import AnalysisError
from tsengine.results.copula import error_correlation, joint_paths
from tsengine.results.forecast import Forecast
from tsengine.wording import chance_in_words


@dataclass(frozen=True, eq=False)
class Overtaking:
    y: pd.Series
    forecast: Forecast
    target: pd.Series  # up to the last date of `y`
    target_forecast: Forecast
    correlation: float | None  # of their errors; None where they had to be taken as unrelated
    above: bool  # the side of the target that `y` would pass to
    chances: pd.DataFrame  # of being on that side `at` each date, and at any time `up_to` it

    @property
    def likely_from(self) -> object | None:
        """The first date by which passing is more likely than not."""
        likely = self.chances.index[self.chances["up_to"] > 0.5]
        return likely[0] if len(likely) else None

    @property
    def finding(self) -> str:
        at, up_to = map(chance_in_words, self.chances.iloc[-1])
        passes = "overtakes" if self.above else "falls below"
        side = "above" if self.above else "below"
        name = self.y.name or "the series"
        other = self.target.name or "the other"
        finding = (
            f"The chance that {name} {passes} {other} at some time up to {self._when(-1)} is "
            f"{up_to}. The chance that it is {side} {other} at that date is {at}."
        )
        if self.likely_from is not None:
            step = self.chances.index.get_loc(self.likely_from)
            finding += f" It is more likely than not to have done so by {self._when(step)}."
        return finding

    def _when(self, step: int) -> str:
        return self.forecast.when(self.forecast.index.get_loc(self.chances.index[step]))


def overtaking(
    forecast: Forecast,
    y: pd.Series,
    target: pd.Series,
    residuals: pd.Series | None = None,
    period: Period = None,
    descriptions: tuple[Description | None, Description | None] = (None, None),
) -> Overtaking:
    """Estimate the chance that a series passes another, from above or below.

    Parameters
    ----------
    forecast : Forecast
        The forecast of `y`.
    y, target : Series
        The series, and the one to pass. The target is forecast automatically, from no later than
        `y` is, and the two forecasts are joined by a Gaussian copula of their residuals.
    residuals : Series, optional
        The residuals of the model behind `forecast`, by default those of the automatic model.
    period : float or sequence of float, optional
        The seasonal periods, which by default come from the dates.
    descriptions : pair of Description, optional
        What `y` and the target are. By default each is read from its name.

    Returns
    -------
    Overtaking
        Its `chances` are those of having passed `at` each date, and at any time `up_to` it.

    Examples
    --------
    >>> import tsengine as ts
    >>> gdp = ts.example("gdp")
    >>> result = ts.overtaking(ts.forecast(gdp["POL"], 3), gdp["POL"], gdp["USA"])
    >>> result.chances["up_to"].round(1).tolist()
    [0.0, 0.0, 0.0]
    """
    y = checked(y)
    target = _up_to_the_end_of(y, checked(target))
    of_y, of_target = (
        Specification(period=period, overrides=Overrides(description=each)) for each in descriptions
    )
    modelled = ForecastPipeline(of_target, target)
    steps_behind = int((y.index > target.index[-1]).sum())
    target_forecast = modelled.forecast(steps_behind + len(forecast.index))
    if residuals is None:
        residuals = ForecastPipeline(of_y, y).fit.residuals
    correlation = error_correlation(residuals, modelled.fit.residuals)
    own, other = joint_paths(forecast, target_forecast, correlation or 0.0)
    own, other = own.align(other, join="inner", axis=0)
    if own.empty:
        raise AnalysisError("The two forecasts have no date in common. Choose another series.")
    latest = pd.concat([target, target_forecast.centre]).loc[: y.index[-1]].iloc[-1]
    above = bool(y.iloc[-1] <= latest)
    has_passed = (own > other if above else own < other).to_numpy()
    columns = {
        "at": has_passed.mean(axis=1),
        "up_to": np.logical_or.accumulate(has_passed).mean(axis=1),
    }
    chances = pd.DataFrame(columns, own.index)
    return Overtaking(y, forecast, target, target_forecast, correlation, above, chances)


def _up_to_the_end_of(y: pd.Series, target: pd.Series) -> pd.Series:
    kinds = frequency_name(y.index), frequency_name(target.index)
    if kinds[0] != kinds[1] or y.index.dtype != target.index.dtype:
        raise AnalysisError(
            f"The two series need dates of the same kind, but they are {kinds[0]} and {kinds[1]}. "
            "Convert the finer series, or choose another."
        )
    if target.index[0] > y.index[-1] or target.index[-1] < y.index[0]:
        raise AnalysisError(
            f"The two series do not overlap: the target runs from {label(target.index[0])} to "
            f"{label(target.index[-1])}. Choose another series."
        )
    return checked(target.loc[: y.index[-1]])
