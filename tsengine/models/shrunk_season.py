"""A yearly season, shrunk towards zero, for series too short for other seasonal models."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from tsengine.data.series import Period, checked, filled, is_constant
from tsengine.data.timeaxis import frequency_name
from tsengine.errors import AnalysisError
from tsengine.models.base import Fit
from tsengine.models.combination import Combination, combination
from tsengine.models.family import Family, FitRequest, ForecastRequest
from tsengine.models.seasonal import SeasonalComponent, SeasonallyAdjustedFit
from tsengine.scripting.text import Lines

PERIODS = {"monthly": 12, "quarterly": 4}
FEWEST_SEEN_TWICE = 3
NEEDS = "Seasonal shrinkage needs 15 to 24 monthly values, or 7 or 8 quarterly ones"
# Variances are relative to that of the noise. The season's come with their prior weights.
SEASON_VARIANCES = {0.0: 4, 0.3: 1, 1.0: 1, 3.0: 1, 10.0: 1, 30.0: 1}
LEVEL_VARIANCES = (0.02, 0.2, 2.0)
DRIFT_VARIANCE = 0.05
MOST_LEVERAGE = 0.5


class ShrunkSeasonFit(SeasonallyAdjustedFit):
    @property
    def lead(self) -> Fit:
        return self.rest.lead

    @property
    def assumed(self) -> str:
        period = yearly_period(self.y)
        unit = "months" if period == 12 else "quarters"
        return (
            f"Only {len(self.y) - period} {unit} have been observed in two different years, so the "
            "seasonal pattern is shrunk towards zero."
        )


def yearly_period(y: pd.Series) -> int:
    """Return the steps in a year of a monthly or quarterly series that varies, and otherwise 0."""
    return 0 if is_constant(y.to_numpy()) else PERIODS.get(frequency_name(y.index), 0)


def suits_shrunk_season(y: pd.Series, period: Period = None) -> bool:
    """Say whether a series has one to two years of values, and no period set by hand."""
    year = yearly_period(y)
    return period is None and len(y) <= 2 * year and y.count() >= year + FEWEST_SEEN_TWICE


def shrunk_season(y: pd.Series) -> ShrunkSeasonFit:
    """Fit the combination to a short series, after removing a shrunk yearly season.

    The less the months seen twice agree, the more the season is shrunk towards zero.

    Parameters
    ----------
    y : pandas.Series
        A series of 15 to 24 monthly values, or 7 or 8 quarterly ones.

    Returns
    -------
    ShrunkSeasonFit
        The fitted model, whose forecast adds the season back.

    Examples
    --------
    >>> import tsengine as ts
    >>> fit = ts.shrunk_season(ts.example("airline")["passengers"].iloc[:22])
    >>> fit.name
    'Seasonal shrinkage + Combination'
    """
    y = checked(y)
    if not suits_shrunk_season(y):
        raise AnalysisError(f"{NEEDS}, and they must vary. Use the combination.")
    return fit_shrunk_season(y)


def fit_shrunk_season(y: pd.Series) -> ShrunkSeasonFit:
    cycle = _expected_season(filled(y.to_numpy()), yearly_period(y))
    rest = combination(y - cycle.part, period=1)
    return ShrunkSeasonFit(y, ShrunkSeason.title, (cycle,), rest, notes=rest.notes)


def _expected_season(values: np.ndarray, period: int) -> SeasonalComponent:
    """Return the posterior mean of the season in a model with a local level, drift and noise.

    The variances are unknown, so it averages over a grid of them by their posterior weights.
    """
    count = len(values)
    lags = np.arange(count)[:, None] - np.arange(count)
    harmonics = np.arange(1, period // 2 + 1)
    sizes = harmonics**-1.5  # smooth seasons are likelier
    correlation = np.cos(2 * np.pi * lags[..., None] * harmonics / period) @ sizes / sizes.sum()
    difference = np.diff(np.eye(count), axis=0)
    changes = difference @ values / np.ptp(values)
    smoothers = []
    log_posterior = []
    for (season, weight), level in product(SEASON_VARIANCES.items(), LEVEL_VARIANCES):
        covariance = difference @ (season * correlation + np.eye(count)) @ difference.T
        precision = np.linalg.inv(covariance + level * np.eye(count - 1) + DRIFT_VARIANCE)
        deviance = (count - 1) * np.log(changes @ precision @ changes)
        log_posterior.append(np.log(weight) + (np.linalg.slogdet(precision)[1] - deviance) / 2)
        smoothers.append(season * correlation @ difference.T @ precision @ difference)
    smoother = np.average(smoothers, axis=0, weights=np.exp(log_posterior - np.max(log_posterior)))
    return SeasonalComponent(
        period, smoother @ values, min(np.trace(smoother) / count, MOST_LEVERAGE)
    )


class ShrunkSeason(Family):
    key = "shrunk-season"
    title = "Seasonal shrinkage"
    is_candidate = False

    @classmethod
    def applies_to(cls, y: pd.Series, period: Period) -> bool:
        return suits_shrunk_season(y, period)

    def fit(self, request: FitRequest) -> Fit:
        # Terms or a backtest's early origins can leave too few values, and new data too many.
        if not self.applies_to(request.y, request.period):
            return request.fitted(Combination())
        return fit_shrunk_season(request.y)

    def remarks(self, request: FitRequest) -> Iterator[str]:
        if not self.applies_to(request.y, request.period):
            yield f"{NEEDS}, and an automatic seasonal period. The combination is used instead."

    def r_code(self, fit: Fit, request: FitRequest, ahead: ForecastRequest) -> Lines:
        if self.applies_to(request.y, request.period):
            yield "# R cannot estimate seasonality from so few values, so this model has none."
        yield from Combination().r_code(request.fitted(Combination()), request, ahead)
