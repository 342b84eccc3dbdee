"""Results as tables with headings for people, for the pages and the report alike."""

import math

import pandas as pd

from tsengine.analysis.cache import cached
from tsengine.analysis.study import Study
from tsengine.models.arima.fit import CRITERIA, ArimaFit
from tsengine.models.arima.search import Search
from tsengine.models.base import Fit
from tsengine.models.regression import ArimaErrorsFit, LeastSquaresFit, RegressionFit

HEADINGS = {"estimate": "Estimate", "std_error": "Standard error", "p_value": "p-value"}

leaderboard = cached(Search.leaderboard)


def coefficients(fit: Fit) -> pd.DataFrame:
    return fit.coefficients.rename(columns=HEADINGS)


def side_by_side(fit: ArimaErrorsFit) -> pd.DataFrame:
    table = fit.side_by_side
    parts = (name.partition("_") for name in table)
    return table.set_axis(
        [f"{how.title()} {HEADINGS[what].lower()}" for how, _, what in parts], axis=1
    )


def scores(fit: Fit) -> dict[str, str]:
    values = {}
    if isinstance(fit, LeastSquaresFit):
        values = {"R²": f"{fit.r_squared:.4f}", "Adjusted R²": f"{fit.adjusted_r_squared:.4f}"}
    if not (isinstance(fit, ArimaFit | RegressionFit) and math.isfinite(fit.loglik)):
        return {}
    criteria = {heading: fit.criterion(name) for name, heading in CRITERIA.items()}
    likelihood = {"Log-likelihood": fit.loglik} | criteria
    return values | {
        name: f"{x:.2f}".replace("-", "−") for name, x in likelihood.items() if x < math.inf
    }


def forecast(study: Study) -> pd.DataFrame:
    return study.forecast.table(study.levels)
