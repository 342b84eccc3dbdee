"""The interface of a fitted model, which pages, charts and checks use without special cases."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import numpy as np
import pandas as pd

from tsengine.arguments import whole
from tsengine.blocks import COEFFICIENT_HEADINGS, Blocks, ModelTab, Table, Text
from tsengine.data.timeaxis import future_index
from tsengine.errors import AnalysisError
from tsengine.explore.transforms import Transform
from tsengine.models.regressors import Exog
from tsengine.results.distributions import Distribution
from tsengine.results.forecast import Forecast
from tsengine.wording import number

LONGEST_HORIZON = 10_000


class Member(NamedTuple):
    """One model of a weighted average."""

    fit: "Fit"
    weight: float


@dataclass(frozen=True, eq=False, repr=False)
class Fit(ABC):
    """A model fitted to one series."""

    y: pd.Series  # as fitted: regular, with its ends trimmed
    notes: tuple[str, ...] = field(default=(), kw_only=True)
    members: tuple[Member, ...] = field(default=(), kw_only=True)  # if it is a weighted average
    finding_has_sizes: ClassVar[bool] = True  # whether it quotes sizes, which transforms change
    has_measured_intervals: ClassVar[bool] = False  # if so, they need no calibration
    has_changing_variance: ClassVar[bool] = False  # whether it models the errors' variance

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    @abstractmethod
    def residuals(self) -> pd.Series: ...

    @abstractmethod
    def distribution(self, index: pd.Index, exog: Exog) -> Distribution:
        """Return the forecast distribution at these dates, uncalibrated and on the fitted scale."""

    def forecast(self, horizon: int, exog: Exog = None) -> Forecast:
        """Forecast with the model's own intervals. `exog` holds the regressors' future values."""
        index = future_index(self.y.index, require_horizon(horizon))
        return Forecast(self.name, index, self.distribution(index, exog))

    @property
    def title(self) -> str:
        """The model's name as it reads at the start of a headline."""
        return self.name

    @property
    def lead(self) -> "Fit":
        """The model whose estimates and residual checks are shown for this one."""
        return self

    @property
    def model_df(self) -> int:
        """The degrees of freedom that a Ljung–Box test of the residuals loses."""
        return 0

    @property
    def fitted(self) -> pd.Series:
        return self.y - self.residuals.reindex(self.y.index)

    @property
    def innovations(self) -> pd.Series:
        """The residuals on the scale where the model gives them constant variance."""
        return self.residuals

    @property
    def has_hindsight(self) -> bool:
        """Whether the fitted values use later data, as those of a two-sided smoother do."""
        return False

    @property
    def coefficients(self) -> pd.DataFrame:
        """The estimates by name, in a table that has at least the column `estimate`."""
        return estimates({})

    @property
    def description(self) -> str:
        """What this fitted model does, in a plain sentence or two."""
        error = number(self.residuals.abs().mean(), 3)
        return f"{self.name} has an average one-step error of {error}."

    @property
    def finding(self) -> str:
        """The description, and whatever else a reader should take from the estimates."""
        return self.description

    @property
    def assumed(self) -> str:
        """A sentence on the seasons and calendar effects that the model chose, if any."""
        return ""

    def warnings(self) -> Iterator[str]:
        """Give any reasons not to trust this fit."""
        yield from ()

    def summary(self, transform: Transform) -> Blocks:
        """Describe the fit. `transform` is the one applied to the series before fitting."""
        finding = self.finding
        if transform and self.finding_has_sizes:
            finding += f" These figures are on the {transform.name} scale."
        yield Text("plain", finding)
        yield from self.details(transform)

    def details(self, transform: Transform) -> Blocks:
        """Give the equation and the tables of the summary."""
        yield Table("Coefficients", self.coefficients.rename(columns=COEFFICIENT_HEADINGS))

    def views(self, horizon: int) -> dict[str, ModelTab]:
        """Return the model's own tabs for the Model page, by the ids that links hold."""
        return {}

    def __repr__(self) -> str:
        return f"<{self.name}>"


class OwnPastFit(Fit):
    """A model without regressors, whose one-step `errors` lie on the index of `y`."""

    errors: np.ndarray

    @property
    def residuals(self) -> pd.Series:
        return pd.Series(self.errors, self.y.index, name="residual")

    @abstractmethod
    def ahead(self, steps: np.ndarray) -> Distribution:
        """Return the forecast distribution at 1, 2, … steps ahead."""

    def distribution(self, index: pd.Index, exog: Exog) -> Distribution:
        refuse_regressors(self.name, exog)
        return self.ahead(np.arange(1, len(index) + 1))


def refuse_regressors(model: str, exog: Exog) -> None:
    if exog is not None:
        raise AnalysisError(f"{model} cannot use regressors. Leave them out, or use ARIMA.")


def require_horizon(horizon: int) -> int:
    return whole("The horizon", horizon, 1, LONGEST_HORIZON)


def estimates(values: dict[str, float]) -> pd.DataFrame:
    return pd.DataFrame({"estimate": pd.Series(values, dtype=float)})


def gap_notes(y: pd.Series) -> tuple[str, ...]:
    gaps = np.count_nonzero(np.isnan(y.to_numpy()))
    if not gaps:
        return ()
    return (f"The gaps ({gaps:,}) were filled by interpolation where necessary.",)
