"""Results as tables with headings for people, for the pages and the report alike."""

import math

import pandas as pd

from tsengine.analysis.cache import cached
from tsengine.analysis.modelling import arima_in
from tsengine.analysis.study import Study
from tsengine.lab.source import Truth
from tsengine.models.arima.fit import CRITERIA, ArimaFit
from tsengine.models.arima.search import Search
from tsengine.models.base import Fit
from tsengine.models.regression import ArimaErrorsFit, LeastSquaresFit, RegressionFit

HEADINGS = {"estimate": "Estimate", "std_error": "Standard error", "p_value": "p-value"}

leaderboard = cached(Search.leaderboard)


def number_format(column: pd.Series) -> str:
    """One rounding for a whole column, as a format specification."""
    size = column.abs().replace(math.inf, None).max()
    if "p-value" in str(column.name):
        return ".3g"
    if "coverage" in str(column.name):
        return ".0f"
    if size >= 1e15 or 0 < size < 1e-3:
        return ".3e"
    return ",.0f" if size >= 1e5 else ",.2f" if size >= 100 else ".4f"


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


def beside_truth(study: Study, fit: Fit, truth: Truth) -> pd.DataFrame:
    """Estimates are matched by name only where they are of the same thing as the true values."""
    table = pd.DataFrame({"True value": pd.Series(truth.values, dtype=float)})
    same_series = not (study.transform or study.analysis.selection.derived)
    arima = arima_in(fit)
    if not (same_series and arima and arima.problem.differences[:2] == truth.differences):
        return table
    estimates = coefficients(fit)[["Estimate", "Standard error"]]
    estimates.loc["σ", "Estimate"] = arima.sigma2**0.5
    return table.join(estimates, how="outer").fillna({"True value": 0.0})
