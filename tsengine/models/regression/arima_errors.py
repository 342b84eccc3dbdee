"""Regression with ARIMA errors, and the whitening that turns it into least squares.

See Hyndman and Athanasopoulos, Forecasting: Principles and Practice, 3rd edition, chapter 10. The
whitening follows Harvey and Phillips (1979), Maximum likelihood estimation of regression models
with autoregressive-moving average disturbances, Biometrika 66.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tsengine.blocks import COEFFICIENT_HEADINGS, Blocks, Table, Text, notes
from tsengine.compiled.filters import innovations
from tsengine.data.series import Period, seasons_of
from tsengine.errors import AnalysisError
from tsengine.explore.differences import difference, differencing_polynomial
from tsengine.explore.transforms import Transform
from tsengine.lazy import lazy_property
from tsengine.models.arima.estimate import Start, arima
from tsengine.models.arima.fit import ArimaFit
from tsengine.models.arima.search import Search, search_arima
from tsengine.models.arima.spec import Spec
from tsengine.models.likelihood import Parameters
from tsengine.models.ols import INTERCEPT, Ols, ols
from tsengine.models.regression.decay import add_decay_rates, estimate_decays
from tsengine.models.regression.design import Others, RegressionDesign, design_of
from tsengine.models.regression.fit import RegressionFit
from tsengine.models.regressors import Columns, Harmonics
from tsengine.models.terms import SeasonDummies, Term, Waves
from tsengine.results.distributions import StudentT
from tsengine.wording import number, quoted_listing


@dataclass(frozen=True, eq=False, repr=False)
class ArimaErrorsFit(RegressionFit):
    arima: ArimaFit  # at the estimated decay rates, which its own criteria do not count
    search: Search | None

    @property
    def name(self) -> str:
        return self.arima.name

    @property
    def residuals(self) -> pd.Series:
        return self.arima.residuals

    @property
    def model_df(self) -> int:
        return self.arima.model_df

    @lazy_property
    def plain(self) -> Ols:
        """The ordinary least-squares fit of the same terms to the undifferenced series."""
        columns = regression_part(self.arima)
        columns.pop("mean", None)
        values = self.y.to_numpy()
        try:
            return ols(values, columns)
        except AnalysisError:  # the terms add up to a constant of their own
            return ols(values, columns, intercept=False)

    @property
    def side_by_side(self) -> pd.DataFrame:
        """A table of the least-squares estimates beside those with ARIMA errors."""
        corrected = self.coefficients.iloc[self.model_df :]
        plain = self.plain.table.rename({INTERCEPT: "mean"}).reindex(corrected.index)
        kept = ["estimate", "std_error", "p_value"]
        return plain[kept].add_prefix("plain_").join(corrected[kept].add_prefix("corrected_"))

    @property
    def description(self) -> str:
        terms = quoted_listing(term.label for term in self.terms)
        errors = self.arima.spec.orders_name
        if not terms:
            return f"The model has no terms, so it is plain {self.arima.spec.name}."
        return f"The series is regressed on {terms}, and the errors follow {errors}."

    @property
    def finding(self) -> str:
        table = self.side_by_side.loc[list(self.design.columns)]
        ratios = (table["corrected_std_error"] / table["plain_std_error"]).dropna()
        if ratios.empty or not self.sigma2:
            return self.description
        name = np.log(ratios).abs().idxmax()
        if 0.8 < ratios[name] < 1.25:
            return f"{self.description} Ordinary least squares (OLS) has similar standard errors."
        plain, corrected = (
            f"{number(table.at[name, f'{how}_estimate'])} with standard error "
            f"{number(table.at[name, f'{how}_std_error'])}"
            for how in ("plain", "corrected")
        )
        levels = " does not difference the data, and" if self.arima.spec.differences else ""
        return (
            f"{self.description} Ordinary least squares (OLS){levels} assumes independent errors. "
            f"Its estimate for “{name}” is {plain}, while this model's is {corrected}."
        )

    def warnings(self) -> Iterator[str]:
        return self.arima.warnings()

    def details(self, transform: Transform) -> Blocks:
        yield Text("equation", self.arima.equation(transform))
        yield from super().details(transform)
        yield from notes(self.arima.constant_in_words)
        yield Table(
            "OLS and corrected estimates", self.side_by_side.rename(columns=_column_heading)
        )

    def _conditional_forecast(self, index: pd.Index, columns: Columns) -> StudentT:
        arima = replace(self.arima, sigma2=self.sigma2)
        unfitted = self.design.unfitted
        count = len(unfitted)
        if count:  # these values were not used in estimation, but the forecast continues from them
            steps = len(arima.y) + np.arange(1.0, count + 1)
            during = {name: values[:count] for name, values in columns.items()}
            regressors = arima.problem.regressors(arima.spec.constant, steps, during)
            explained = arima.estimates[arima.model_df :] @ np.array([*regressors.values()])
            noise = np.append(arima.noise, unfitted.to_numpy() - explained)
            arima = replace(arima, y=pd.concat([arima.y, unfitted]), noise=noise)
        future = {name: values[count:] for name, values in columns.items()}
        return arima.distribution(index, as_exog(future, index))

    def _forecast_errors(self, direct_effect: np.ndarray, horizon: int) -> np.ndarray:
        from scipy.signal import lfilter

        if self.design.unfitted.empty:
            return direct_effect
        # Effects before the horizon are already in the observed innovations, so they add no error.
        numerator, denominator = innovation_filter(self.arima)
        filtered = lfilter(numerator, denominator, direct_effect - np.median(direct_effect, axis=0))
        return lfilter(denominator, numerator, filtered[:, -horizon:])


def _column_heading(column: str) -> str:
    how, _, what = column.partition("_")
    return f"{'OLS' if how == 'plain' else 'Corrected'} {COEFFICIENT_HEADINGS[what].lower()}"


def arima_errors(
    y: pd.Series,
    terms: Iterable[Term] = (),
    spec: Spec | None = None,
    others: Others = None,
    *,
    period: Period = None,
    d: int | None = None,
    seasonal_d: int | None = None,
    criterion: str = "aicc",
    grid: bool = False,
    harmonics: Harmonics = (),
    start: Start = None,
) -> ArimaErrorsFit:
    """Fit a regression with ARIMA errors by maximum likelihood.

    Parameters
    ----------
    y : pandas.Series
        The series to explain.
    terms : iterable of terms, optional
        The regressors, such as `Trend()` or `Regressor("price")`.
    spec : Spec, optional
        The ARIMA model of the errors. By default, `search_arima` chooses it.
    others : DataFrame or mapping of str to Series, optional
        The series that `Regressor` terms name by key.
    period, d, seasonal_d, criterion, grid : optional
        The options of `search_arima`, which are used when there is no `spec`.
    harmonics : tuple of (period, k), optional
        Fourier terms to fit beside `spec`, as in `arima`.
    start : tuple of float, optional
        Where the optimiser starts for `spec`, as in `arima`.

    Returns
    -------
    ArimaErrorsFit
        The fitted model, with its `coefficients`, `effects()` and `forecast()`.

    Examples
    --------
    >>> import tsengine as ts
    >>> y = ts.example("huron")["level"]
    >>> fit = ts.arima_errors(y, [ts.Trend()], ts.Spec((2, 0, 0), constant=True))
    >>> print(fit.coefficients.at["t", "estimate"].round(3))
    -0.022
    """
    design = design_of(y, terms, others)
    period = uncovered_periods(design, period)

    def estimate(columns: Columns) -> tuple[ArimaFit, Search | None]:
        exog = as_exog(columns, design.y.index)
        if spec is not None:
            return arima(design.y, *spec, exog, harmonics, start), None
        search = search_arima(
            design.y, period, exog, d=d, seasonal_d=seasonal_d, criterion=criterion, grid=grid
        )
        return search.best, search

    def whitened_problem(model: tuple[ArimaFit, Search | None], columns: Columns) -> np.ndarray:
        every = regression_part(model[0]) | columns
        return whiten(model[0], np.array([*every.values(), design.y.to_numpy()]))[0]

    design, (fit, search), rates = estimate_decays(design, estimate, whitened_problem)

    def refit(columns: Columns) -> Parameters:
        exog = as_exog(columns, design.y.index)
        return arima(design.y, *fit.spec, exog, fit.problem.harmonics, start).parameters

    degrees = fit.observations - len(fit.names)
    return ArimaErrorsFit(
        y=fit.y,
        notes=design.notes + fit.notes,
        design=design,
        parameters=add_decay_rates(fit.parameters, design, rates, refit),
        rates=rates,
        loglik=fit.loglik,
        sigma2=fit.sigma2 * degrees / max(degrees - len(rates), 1),
        observations=fit.observations,
        arima=fit,
        search=search,
    )


def as_exog(columns: Columns, index: pd.Index) -> pd.DataFrame | None:
    if not columns:
        return None
    return pd.DataFrame(columns, index, copy=False)


def uncovered_periods(design: RegressionDesign, period: Period) -> Period:
    """Drop the long seasonal periods that terms cover, so that they get no more Fourier terms."""
    own = [term.period for term in design.terms if isinstance(term, Waves | SeasonDummies)]
    if not own:
        return period
    seasons = seasons_of(design.y, period)
    covered = [m for m in seasons.long if any(abs(other / m - 1) < 0.02 for other in own)]
    if not covered:
        return period
    return [m for m in seasons.periods if m not in covered] or 1


def whiten(fit: ArimaFit, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's standardised innovations and their variances, where `fit` has residuals."""
    problem = fit.problem
    columns = np.ascontiguousarray(difference(problem.interpolated(rows), *problem.differences))
    coefficients = fit.estimates[: fit.model_df]
    errors, variances = innovations(coefficients, fit.spec.shape, columns, problem.gaps)
    is_seen = ~np.isnan(fit.errors[-len(variances) :])
    errors = errors.compress(is_seen, axis=1)
    errors /= np.sqrt(variances[is_seen])
    return errors, variances[is_seen]


def innovation_filter(fit: ArimaFit) -> tuple[np.ndarray, np.ndarray]:
    """Return the numerator and denominator of the filter from the series to its innovations."""
    ar, ma = fit.polynomials
    return np.convolve(ar, differencing_polynomial(*fit.problem.differences)), ma


def regression_part(fit: ArimaFit) -> Columns:
    """Return every regressor of the fit, including the constant and the Fourier terms."""
    steps = np.arange(1.0, len(fit.y) + 1)
    return fit.problem.regressors(fit.spec.constant, steps, fit.problem.exog)
