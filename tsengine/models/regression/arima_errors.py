"""Regression whose errors follow an ARIMA model.

Hyndman and Athanasopoulos, Forecasting: Principles and Practice, 3rd edition, chapter 10.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from tsengine.blocks import COEFFICIENT_HEADINGS, Blocks, Table, Text, notes
from tsengine.data.series import Period, seasons_of
from tsengine.errors import AnalysisError
from tsengine.explore.transforms import Transform
from tsengine.lazy import lazy_property
from tsengine.models.arima import equation
from tsengine.models.arima.estimate import arima
from tsengine.models.arima.fit import ArimaFit
from tsengine.models.arima.search import Search, search_arima
from tsengine.models.arima.spec import Spec
from tsengine.models.likelihood import Parameters
from tsengine.models.ols import INTERCEPT, Ols, ols
from tsengine.models.regression.decay import estimate_decays, with_rates
from tsengine.models.regression.design import Others, RegressionDesign, design_of
from tsengine.models.regression.fit import RegressionFit
from tsengine.models.regression.whitening import regressors_of, shock_filter, whitened
from tsengine.models.regressors import Columns, Harmonics
from tsengine.models.terms.basic import SeasonDummies, Term, Waves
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
    def inner_arima(self) -> ArimaFit:
        return self.arima

    @property
    def residuals(self) -> pd.Series:
        return self.arima.residuals

    @property
    def lost_degrees(self) -> int:
        return self.arima.lost_degrees

    @lazy_property
    def plain(self) -> Ols:
        """The same terms by least squares on the undifferenced series."""
        columns = regressors_of(self.arima)
        columns.pop("mean", None)
        values = self.y.to_numpy()
        try:
            return ols(values, columns)
        except AnalysisError:  # the terms add up to a constant of their own
            return ols(values, columns, intercept=False)

    @property
    def side_by_side(self) -> pd.DataFrame:
        """Plain least squares beside the values corrected for the errors' autocorrelation."""
        corrected = self.coefficients.iloc[self.lost_degrees :]
        plain = self.plain.table.rename({INTERCEPT: "mean"}).reindex(corrected.index)
        kept = ["estimate", "std_error", "p_value"]
        return plain[kept].add_prefix("plain_").join(corrected[kept].add_prefix("corrected_"))

    @property
    def description(self) -> str:
        terms = quoted_listing(term.label for term in self.terms)
        errors = self.arima.spec.orders_name
        if not terms:
            return f"The model has no terms, so it is plain {self.arima.spec.name}."
        return f"The series is regressed on {terms}, and what is left follows {errors}."

    @property
    def finding(self) -> str:
        table = self.side_by_side.loc[list(self.design.columns)]
        ratios = (table["corrected_std_error"] / table["plain_std_error"]).dropna()
        if ratios.empty or not self.sigma2:
            return self.description
        name = np.log(ratios).abs().idxmax()
        if 0.8 < ratios[name] < 1.25:
            return f"{self.description} Plain least squares gives much the same standard errors."
        plain, corrected = (
            f"{number(table.at[name, f'{how}_estimate'])} with standard error "
            f"{number(table.at[name, f'{how}_std_error'])}"
            for how in ("plain", "corrected")
        )
        levels = " works in levels and" if self.arima.spec.differences else ""
        return (
            f"{self.description} Plain least squares{levels} assumes independent errors. It puts "
            f"“{name}” at {plain}, and this model at {corrected}."
        )

    def doubts(self) -> Iterator[str]:
        return self.arima.doubts()

    def details(self, transform: Transform) -> Blocks:
        yield Text("equation", equation.backshift_equation(self.arima, transform))
        yield from super().details(transform)
        yield from notes(equation.constant_in_words(self.arima))
        yield Table("Plain and corrected errors", self.side_by_side.rename(columns=_heading))

    def _given(self, index: pd.Index, columns: Columns) -> StudentT:
        arima = replace(self.arima, sigma2=self.sigma2)
        unfitted = self.design.unfitted
        count = len(unfitted)
        if count:  # those values did not shape the estimates, but the forecast goes on from them
            steps = len(arima.y) + np.arange(1.0, count + 1)
            during = {name: values[:count] for name, values in columns.items()}
            regressors = arima.problem.regressors(arima.spec.constant, steps, during)
            explained = arima.estimates[arima.lost_degrees :] @ np.array([*regressors.values()])
            noise = np.append(arima.noise, unfitted.to_numpy() - explained)
            arima = replace(arima, y=pd.concat([arima.y, unfitted]), noise=noise)
        future = {name: values[count:] for name, values in columns.items()}
        return arima.distribution(index, as_exog(future, index))

    def _unforeseen(self, push: np.ndarray, horizon: int) -> np.ndarray:
        from scipy.signal import lfilter

        if self.design.unfitted.empty:
            return push
        # What came before the horizon was taken for shocks to the errors, and so was foreseen.
        numerator, denominator = shock_filter(self.arima)
        shocks = lfilter(numerator, denominator, push - np.median(push, axis=0))
        return lfilter(denominator, numerator, shocks[:, -horizon:])


def _heading(column: str) -> str:
    how, _, what = column.partition("_")
    return f"{how.title()} {COEFFICIENT_HEADINGS[what].lower()}"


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
) -> ArimaErrorsFit:
    """The errors follow `spec`, with `harmonics` as in `arima`; or else the model that
    `search_arima` finds with the options."""
    design = design_of(y, terms, others)
    period = periods_left(design, period)

    def estimate(columns: Columns) -> tuple[ArimaFit, Search | None]:
        exog = as_exog(columns, design.y.index)
        if spec is not None:
            return arima(design.y, *spec, exog, harmonics), None
        search = search_arima(
            design.y, period, exog, d=d, seasonal_d=seasonal_d, criterion=criterion, grid=grid
        )
        return search.best, search

    def rows(model: tuple[ArimaFit, Search | None], columns: Columns) -> np.ndarray:
        every = regressors_of(model[0]) | columns
        return whitened(model[0], np.array([*every.values(), design.y.to_numpy()]))[0]

    design, (fit, search), rates = estimate_decays(design, estimate, rows)

    def refit(columns: Columns) -> Parameters:
        exog = as_exog(columns, design.y.index)
        return arima(design.y, *fit.spec, exog, fit.problem.harmonics).parameters

    degrees = fit.observations - len(fit.names)
    return ArimaErrorsFit(
        y=fit.y,
        notes=design.notes + fit.notes,
        design=design,
        parameters=with_rates(fit.parameters, design, rates, refit),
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


def periods_left(design: RegressionDesign, period: Period) -> Period:
    """Without the long seasons that the terms cover, or the search would add its own waves."""
    own = [term.period for term in design.terms if isinstance(term, Waves | SeasonDummies)]
    if not own:
        return period
    seasons = seasons_of(design.y, period)
    covered = [m for m in seasons.long if any(abs(other / m - 1) < 0.02 for other in own)]
    if not covered:
        return period
    return [m for m in seasons.periods if m not in covered] or 1
