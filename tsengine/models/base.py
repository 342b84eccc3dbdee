"""What every fitted model offers, so that charts and checks need no special cases."""

from abc import ABC, abstractmethod
from numbers import Integral

import pandas as pd

from tsengine.errors import AnalysisError
from tsengine.models.distribution import Forecast
from tsengine.models.regressors import Exog

LONGEST_HORIZON = 10_000


class Fit(ABC):
    y: pd.Series  # as fitted: regular, with its ends trimmed
    notes: tuple[str, ...]

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    @abstractmethod
    def residuals(self) -> pd.Series: ...

    @property
    def lost_degrees(self) -> int:
        """Of freedom, in a Ljung–Box test of the residuals."""
        return 0

    @property
    def fitted(self) -> pd.Series:
        return self.y - self.residuals.reindex(self.y.index)

    @abstractmethod
    def _forecast(self, horizon: int, exog: Exog) -> Forecast: ...

    def forecast(self, horizon: int, exog: Exog = None) -> Forecast:
        """This model's forecast, with textbook intervals. `exog` holds future regressors."""
        if not (isinstance(horizon, Integral) and 1 <= horizon <= LONGEST_HORIZON):
            raise AnalysisError(
                f"The horizon is a whole number from 1 to {LONGEST_HORIZON:,}, and not {horizon!r}."
            )
        return self._forecast(int(horizon), exog)

    def __repr__(self) -> str:
        return f"<{self.name}>"
