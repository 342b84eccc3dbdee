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
from tsengine.compiled.hessian import in_units
from tsengine.data.series import filled
from tsengine.errors import AnalysisError
from tsengine.explore.differences import difference
from tsengine.explore.transforms import Transform
from tsengine.models.arima import equation
from tsengine.models.arima.problem import Design, Problem, locate_gaps
from tsengine.models.arima.spec import Order, Spec
from tsengine.models.likelihood import LikelihoodFit, Parameters
from tsengine.models.regressors import Exog, aligned
from tsengine.results.distributions import StudentT
from tsengine.wording import counted, listing

EXACT_SQUARES = 1e-24  # a smaller sum of squares, in the kernel's units, is only rounding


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
    def inner_arima(self) -> "ArimaFit":
        return self

    @property
    def order(self) -> Order:
        return self.spec.order

    @property
    def seasonal(self) -> Order:
        return self.spec.seasonal

    @property
    def lost_degrees(self) -> int:
        return sum(self.spec.shape[:4])

    @property
    def description(self) -> str:
        p, d, q = self.order
        big_p, big_d, big_q = self.seasonal
        kind = "value of the differenced series" if d + big_d else "value"
        parts = [
            words.format(counted(count, noun).removeprefix("1 "))
            for count, noun, words in (
                (p, "value", "the last {}"),
                (q, "error", "the last {}"),
                (big_p, "cycle", "the value at the same point in the last {}"),
                (big_q, "cycle", "the error at the same point in the last {}"),
            )
            if count
        ]
        if not parts:
            return f"The model finds nothing in the past that helps to predict the next {kind}."
        return f"The model predicts each {kind} from {listing(parts)}."

    def doubts(self) -> Iterator[str]:
        words = equation.roots_in_words(self)
        if words:
            yield words

    def details(self, transform: Transform) -> Blocks:
        yield Text("equation", equation.backshift_equation(self, transform))
        yield from super().details(transform)
        yield from notes(equation.constant_in_words(self))

    @property
    def residuals(self) -> pd.Series:
        """On the index that the series came with, if only its ends were trimmed."""
        residuals = pd.Series(self.errors, self.y.index, name="residual")
        given = self.given_index
        if len(given) > len(residuals) and given.dtype == self.y.index.dtype and given.is_unique:
            return residuals.reindex(given)
        return residuals

    @property
    def polynomials(self) -> tuple[np.ndarray, np.ndarray]:
        """The multiplied-out AR and MA polynomials, by rising power."""
        return polynomials(self.estimates[: self.lost_degrees], self.spec.shape)

    def distribution(self, index: pd.Index, exog: Exog) -> StudentT:
        from scipy.signal import lfilter

        problem = self.problem
        horizon = len(index)
        k = self.lost_degrees
        steps = len(self.y) + np.arange(1.0, horizon + 1)
        regressors = problem.regressors(self.spec.constant, steps, self._future(exog, index))
        regression = self.estimates[k:] @ np.reshape([*regressors.values()], (-1, horizon))
        # The future is one long gap, which the filter bridges.
        noise = np.append(self.noise, np.full(horizon, np.nan))
        gaps = locate_gaps(np.isnan(noise), problem.differences)
        filler = filled(noise)
        columns = difference(filler[None], *problem.differences)
        errors, variances = innovations(self.estimates[:k], self.spec.shape, columns, gaps)
        centre = regression + filler[-horizon:] - errors[0, -horizon:]
        ar, ma = self.polynomials
        response = lfilter(ma, np.convolve(ar, gaps[1]), np.eye(1, horizon)[0])
        spread = np.sqrt(self.sigma2 * variances[-horizon:])
        return StudentT(centre, spread, response)

    def _future(self, exog: Exog, index: pd.Index) -> dict[str, np.ndarray]:
        names = list(self.problem.exog)
        if exog is None and not names:
            return {}
        if exog is None:
            raise AnalysisError(f"Pass future values of the regressors as exog: {listing(names)}.")
        frame = aligned(exog, index)
        unnamed = names == [f"x{i + 1}" for i in range(len(names))]
        if len(names) == frame.shape[1] and (unnamed or not isinstance(exog, pd.DataFrame)):
            frame.columns = names
        if not names or not set(names) <= set(frame):
            raise AnalysisError(
                f"The model's regressors are {names}, but exog has future values of {list(frame)}."
            )
        return {name: frame[name].to_numpy() for name in names}


def build(
    problem: Problem,
    design: Design,
    spec: Spec,
    free: np.ndarray,
    given_index: pd.Index,
    notes: tuple[str, ...],
) -> ArimaFit:
    """The fit at the kernel's solution `free`."""
    count = problem.observations
    estimates, covariance, squares, standardised = in_units(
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
        notes += (f"ARIMA skips the gaps ({gap_count:,}) without filling them or closing them up.",)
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
