"""One fitted ARIMA model: its coefficients, residuals and forecasts.

Hyndman and Athanasopoulos, Forecasting: Principles and Practice, 3rd edition, chapter 9.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tsengine.blocks import Blocks, Text, notes
from tsengine.compiled.arma import polynomials
from tsengine.compiled.filters import innovations
from tsengine.compiled.hessian import estimates_and_covariance
from tsengine.compiled.optimiser import AR_ROOT, MA_ROOT, NO_STANDARD_ERRORS, SMALLEST_ROOT
from tsengine.data.series import filled
from tsengine.errors import AnalysisError
from tsengine.explore.differences import difference
from tsengine.explore.transforms import Transform
from tsengine.models.arima.problem import Design, Problem, locate_gaps
from tsengine.models.arima.spec import Order, Spec, backshift_equation
from tsengine.models.likelihood import LikelihoodFit, Parameters
from tsengine.models.regressors import Exog, named_columns
from tsengine.results.distributions import StudentT
from tsengine.wording import counted, listing, number

EXACT_SQUARES = 1e-24  # a smaller sum of squares, once standardised, is only rounding
REJECTIONS = {
    AR_ROOT: "An AR root is on or near the unit circle, so the series may need another difference.",
    MA_ROOT: "An MA root is on or near the unit circle, so the estimates are unreliable.",
    NO_STANDARD_ERRORS: "Some terms cancel, so there are no standard errors. Try lower orders.",
}


def why_rejected(verdict: int, spec: Spec) -> str:
    """Explain the optimiser's verdict on a model, or return "" if the model is admissible."""
    if verdict == MA_ROOT and spec.differences:
        return "An MA root is near the unit circle, a sign of over-differencing. Reduce d or D."
    return REJECTIONS.get(verdict, "")


@dataclass(frozen=True, eq=False, repr=False)
class ArimaFit(LikelihoodFit):
    spec: Spec
    problem: Problem
    errors: np.ndarray  # the residuals, on the index of `y`
    noise: np.ndarray  # the series less its regression part
    given_index: pd.Index

    finding_has_sizes = False

    @property
    def names(self) -> list[str]:
        return self.parameters.names

    @property
    def estimates(self) -> np.ndarray:
        return self.parameters.estimates

    @property
    def name(self) -> str:
        if not (self.problem.exog or self.problem.harmonics):
            return self.spec.name
        terms = "Regression" if self.problem.exog else "Fourier terms"
        name = f"{terms} with {self.spec.orders_name} errors"
        if self.spec.constant and self.spec.differences:
            name += " and drift"
        return name

    @property
    def order(self) -> Order:
        return self.spec.order

    @property
    def seasonal(self) -> Order:
        return self.spec.seasonal

    @property
    def model_df(self) -> int:
        return self.spec.arma_count

    @property
    def description(self) -> str:
        p, d, q = self.order
        seasonal_p, seasonal_d, seasonal_q = self.seasonal
        kind = "value of the differenced series" if d + seasonal_d else "value"
        parts = [
            words.format(counted(count, noun).removeprefix("1 "))
            for count, noun, words in (
                (p, "value", "the last {}"),
                (q, "error", "the last {}"),
                (seasonal_p, "cycle", "the value at the same point in the last {}"),
                (seasonal_q, "cycle", "the error at the same point in the last {}"),
            )
            if count
        ]
        if not parts:
            return f"The model finds nothing in the past that helps to predict the next {kind}."
        return f"The model predicts each {kind} from {listing(parts)}."

    def warnings(self) -> Iterator[str]:
        """Give the reason for which a search would reject this model, if there is one."""
        roots = self.inverse_roots
        near = {name: abs(z).max(initial=0) > 1 / SMALLEST_ROOT for name, z in roots.items()}
        if near["MA"]:
            yield why_rejected(MA_ROOT, self.spec)
        elif near["AR"]:
            yield why_rejected(AR_ROOT, self.spec)
        elif not np.isfinite(self.parameters.covariance).all():
            yield why_rejected(NO_STANDARD_ERRORS, self.spec)

    def details(self, transform: Transform) -> Blocks:
        yield Text("equation", self.equation(transform))
        yield from super().details(transform)
        yield from notes(self.constant_in_words)

    def equation(self, transform: Transform | None = None) -> str:
        """Write the fitted model in LaTeX, for a series that was given this transform."""
        power = transform.power if transform else None
        series = {None: "y_t", 0.0: r"\log y_t"}.get(power, r"y_t^{(\lambda)}")
        return backshift_equation(self.spec, self.estimates, self.sigma2**0.5, series)

    @property
    def intercept(self) -> float:
        """The c of φ(B)(1 − B)ᵈ y = c + θ(B)ε, which many textbooks write in place of the mean."""
        steps = self.spec.period if self.spec.seasonal[1] else 1
        return self.estimates[self.model_df] * steps * self.polynomials[0].sum()

    @property
    def constant_in_words(self) -> str:
        if not self.spec.constant:
            return ""
        value = number(self.estimates[self.model_df])
        if self.spec.differences:
            meaning = f"The drift, {value}, is the average change per step."
        elif len(self.names) > self.model_df + 1:
            return f"The mean, {value}, is the level when every regressor is zero."
        else:
            meaning = f"The mean, {value}, is the level that the series returns to."
        if len(self.polynomials[0]) == 1:
            return meaning
        intercept = number(self.intercept)
        return f"{meaning} Written as an autoregression, the model has intercept {intercept}."

    @property
    def inverse_roots(self) -> dict[str, np.ndarray]:
        ar, ma = self.polynomials
        return {"AR": np.roots(ar), "MA": np.roots(ma)}

    @property
    def residuals(self) -> pd.Series:
        """The residuals, on the series' original index if only its ends were trimmed."""
        residuals = pd.Series(self.errors, self.y.index, name="residual")
        given = self.given_index
        if len(given) > len(residuals) and given.dtype == self.y.index.dtype and given.is_unique:
            return residuals.reindex(given)
        return residuals

    @property
    def polynomials(self) -> tuple[np.ndarray, np.ndarray]:
        """The multiplied-out AR and MA polynomials, by rising power."""
        return polynomials(self.estimates[: self.model_df], self.spec.shape)

    def distribution(self, index: pd.Index, exog: Exog) -> StudentT:
        from scipy.signal import lfilter

        problem = self.problem
        horizon = len(index)
        k = self.model_df
        steps = len(self.y) + np.arange(1.0, horizon + 1)
        regressors = problem.regressors(
            self.spec.constant, steps, self._future_regressors(exog, index)
        )
        regression = self.estimates[k:] @ np.reshape([*regressors.values()], (-1, horizon))
        # The filter forecasts by treating the future as missing values.
        noise = np.append(self.noise, np.full(horizon, np.nan))
        gaps = locate_gaps(np.isnan(noise), problem.differences)
        filler = filled(noise)
        columns = difference(filler[None], *problem.differences)
        errors, variances = innovations(self.estimates[:k], self.spec.shape, columns, gaps)
        centre = regression + filler[-horizon:] - errors[0, -horizon:]
        ar, ma = self.polynomials
        response = lfilter(ma, np.convolve(ar, gaps[1]), np.eye(1, horizon)[0])
        std_error = np.sqrt(self.sigma2 * variances[-horizon:])
        return StudentT(centre, std_error, response)

    def _future_regressors(self, exog: Exog, index: pd.Index) -> dict[str, np.ndarray]:
        names = list(self.problem.exog)
        if exog is None and not names:
            return {}
        if exog is None:
            raise AnalysisError(f"Pass future values of the regressors as exog: {listing(names)}.")
        given = named_columns(exog, index)
        unnamed = names == [f"x{i + 1}" for i in range(len(names))]
        if len(names) == len(given) and (unnamed or not isinstance(exog, pd.DataFrame)):
            return dict(zip(names, given.values(), strict=True))
        if not names or not set(names) <= set(given):
            raise AnalysisError(
                f"The model's regressors are {names}, but exog has future values of {list(given)}."
            )
        return {name: given[name] for name in names}


def fit_at_solution(
    problem: Problem,
    design: Design,
    spec: Spec,
    free: np.ndarray,
    given_index: pd.Index,
    notes: tuple[str, ...],
) -> ArimaFit:
    """Make the fitted model from the unconstrained parameters `free` that the optimiser found."""
    count = problem.observations
    estimates, covariance, squares, standardised = estimates_and_covariance(
        free, spec.shape, design.columns, problem.gaps, design.triangle, count
    )
    if design.fits_exactly and design.names == ["mean"]:
        estimates[0] = problem.values[0]  # a constant series, without the QR's rounding
    noise = problem.values.copy()
    for size, regressor in zip(estimates[len(free) :], design.raw[:-1], strict=True):
        noise -= size * regressor
    errors = np.full(len(noise), np.nan)
    errors[-len(standardised) :] = standardised
    exact = design.fits_exactly or squares < EXACT_SQUARES
    if exact:
        errors = np.where(np.isnan(errors), np.nan, 0.0)
        covariance = np.zeros_like(covariance)
    seen = errors[~np.isnan(errors)]
    gap_count = np.count_nonzero(np.isnan(noise))
    if gap_count:
        notes += (f"ARIMA handles the gaps ({gap_count:,}) directly, without filling them in.",)
    return ArimaFit(
        y=problem.y,
        spec=spec,
        problem=problem,
        parameters=Parameters(spec.arma_names + design.names, estimates, covariance, math.inf),
        observations=count,
        errors=errors,
        noise=noise,
        loglik=math.inf if exact else -(design.offset + count * math.log(squares)) / 2,
        sigma2=float(seen @ seen) / (count - len(estimates)),
        given_index=given_index,
        notes=notes,
    )
