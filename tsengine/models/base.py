"""What every fitted model offers, so that pages, charts and checks need no special cases."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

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

if TYPE_CHECKING:
    from tsengine.models.arima.fit import ArimaFit
    from tsengine.models.combination import Member
    from tsengine.models.regression import Effect, LeastSquaresFit, Outlook, RegressionFit
    from tsengine.models.regression.future import Scenario

LONGEST_HORIZON = 10_000


class Fit(ABC):
    y: pd.Series  # as fitted: regular, with its ends trimmed
    notes: tuple[str, ...]
    finding_has_sizes: ClassVar[bool] = True  # which a transform changes
    has_measured_intervals: ClassVar[bool] = False  # so that calibration would count twice
    has_changing_variance: ClassVar[bool] = False  # it models how its errors vary in size

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    @abstractmethod
    def residuals(self) -> pd.Series: ...

    @abstractmethod
    def distribution(self, index: pd.Index, exog: Exog) -> Distribution:
        """The textbook forecast for these future dates, on the scale that the model saw."""

    def forecast(self, horizon: int, exog: Exog = None) -> Forecast:
        """This model's forecast, with textbook intervals. `exog` holds future regressors."""
        index = future_index(self.y.index, require_horizon(horizon))
        return Forecast(self.name, index, self.distribution(index, exog))

    @property
    def title(self) -> str:
        """Its name at the start of a headline."""
        return self.name

    @property
    def lead(self) -> "Fit":
        """The model whose estimates and residual checks stand for this one."""
        return self

    @property
    def averaged(self) -> "tuple[Member, ...]":
        """The models that this one is a weighted average of."""
        return ()

    @property
    def inner_arima(self) -> "ArimaFit | None":
        """The ARIMA model that this one is, has as its errors, or has as its lead."""
        return None

    @property
    def inner_regression(self) -> "RegressionFit | None":
        """The regression on terms that this model is, or that measures its terms."""
        return None

    @property
    def inner_least_squares(self) -> "LeastSquaresFit | None":
        """This model, if it is a regression by least squares."""
        return None

    @property
    def lost_degrees(self) -> int:
        """The degrees of freedom that a Ljung–Box test of the residuals loses."""
        return 0

    @property
    def fitted(self) -> pd.Series:
        return self.y - self.residuals.reindex(self.y.index)

    @property
    def innovations(self) -> pd.Series:
        """The residuals on the scale where the model takes them to be alike, for its checks."""
        return self.residuals

    @property
    def has_hindsight(self) -> bool:
        """Whether later values helped to make the fitted ones."""
        return False

    @property
    def coefficients(self) -> pd.DataFrame:
        """What was estimated, by name: at least the column `estimate`, and perhaps no rows."""
        return estimates({})

    @property
    def description(self) -> str:
        """What this fitted model does, in a plain sentence or two."""
        miss = number(self.residuals.abs().mean(), 3)
        return f"{self.name} forecasts one step ahead with an average miss of {miss}."

    @property
    def finding(self) -> str:
        """The description, and whatever else a reader should take from the estimates."""
        return self.description

    @property
    def assumed(self) -> str:
        """What it took the calendar to do, if it looks at one."""
        return ""

    def doubts(self) -> Iterator[str]:
        """Reasons not to trust this fit."""
        yield from ()

    def summary(self, transform: Transform) -> Blocks:
        """`transform` is the one that was applied to the series before."""
        words = self.finding
        if transform and self.finding_has_sizes:
            words += f" Sizes here are those after the {transform.name}."
        yield Text("plain", words)
        yield from self.details(transform)

    def details(self, transform: Transform) -> Blocks:
        """The equation and tables of the summary."""
        yield Table("Coefficients", self.coefficients.rename(columns=COEFFICIENT_HEADINGS))

    def views(self, horizon: int) -> dict[str, ModelTab]:
        """Its own tabs on the Model page, by the ids that links hold."""
        return {}

    def effects(self, transform: Transform | None = None) -> "tuple[Effect, ...]":
        """One for each intervention. `transform` is the one applied to the series before."""
        return ()

    def outlook(self, horizon: int, scenario: "Scenario" = None) -> "Outlook":
        """The forecast, with the future values of other series that it rests on."""
        raise AnalysisError(f"{self.name} uses no other series.")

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
        """The forecast at steps 1, 2, … ahead."""

    def distribution(self, index: pd.Index, exog: Exog) -> Distribution:
        refuse_regressors(self.name, exog)
        return self.ahead(np.arange(1, len(index) + 1))


def refuse_regressors(model: str, exog: Exog) -> None:
    if exog is not None:
        raise AnalysisError(f"{model} takes no regressors. Leave them out, or use ARIMA.")


def require_horizon(horizon: int) -> int:
    return whole("The horizon", horizon, 1, LONGEST_HORIZON)


def estimates(values: dict[str, float]) -> pd.DataFrame:
    return pd.DataFrame({"estimate": pd.Series(values, dtype=float)})


def gap_notes(y: pd.Series) -> tuple[str, ...]:
    gaps = np.count_nonzero(np.isnan(y.to_numpy()))
    if not gaps:
        return ()
    return (f"Gaps ({gaps:,}) were filled by interpolation where a model needs it.",)
