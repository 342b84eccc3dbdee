"""A fitted ARIMA model, with any terms, as code for R's forecast package."""

import math

import numpy as np

from tsengine.models.arima.fit import ArimaFit
from tsengine.models.base import Fit
from tsengine.models.family import ForecastRequest
from tsengine.models.regression.fit import RegressionFit
from tsengine.models.regression.r_code import (
    fourier_columns,
    matrix,
    regression_columns,
    regression_remarks,
)
from tsengine.scripting import r
from tsengine.scripting.text import Lines, comment

NEAR_UNIT_ROOT = 0.9  # the modulus of an inverse AR root


def arima_in_r(fit: Fit, arima: ArimaFit, ahead: ForecastRequest, searched_by: str | None) -> Lines:
    """Write R code that fits and forecasts the model.

    `arima` is the fit itself, or its errors. `searched_by` is the search's criterion, if any.
    """
    columns = {}
    series = arima.y
    if isinstance(fit, RegressionFit):
        yield from regression_remarks(fit, ahead)
        columns = regression_columns(fit, ahead)
        series = fit.design.whole
    columns |= fourier_columns(arima.problem.harmonics)
    if columns:
        yield from matrix(columns)
    # R's Arima cannot invert a badly scaled Hessian.
    for number, values in enumerate(arima.problem.exog.values(), 1):
        unit = r.unit_of(values)
        if unit != 1:
            yield f"x[, {number}] <- x[, {number}] / {unit:g}  # rescaled for R's optimiser"

    def xreg(rows: str) -> str:
        return f", xreg = x[{rows}, , drop = FALSE]" if columns else ""

    fitted = "z"
    rows = "past"
    stop = series.index.get_loc(arima.y.index[-1]) + 1
    if stop < len(series):
        yield comment("A regressor ends early, so the fit ends there too.")
        fitted = f"head(z, {stop})"
        rows = f"1:{stop}"

    if searched_by:
        yield "# These are the orders that the dashboard found. R's search may choose others:"
        yield f'# fit <- auto.arima({fitted}, ic = "{searched_by}"{xreg(rows)})'
    if arima.sigma2:
        loglik = arima.loglik + arima.observations * math.log(r.unit_of(series))
        yield comment(
            f"The dashboard's log-likelihood, in the units of z, is {loglik:.2f}. R's optimiser "
            "may stop at a lower value."
        )
    else:
        yield "# The model fits the series exactly, which R may refuse."
    spec = arima.spec
    orders = f"order = {r.vector(spec.order)}"
    if any(spec.seasonal):
        orders += f", seasonal = list(order = {r.vector(spec.seasonal)}, period = {spec.period})"
    options = f'include.constant = {r.logical(spec.constant)}{xreg(rows)}, method = "ML"'
    yield from _estimation_code(arima, f"{fitted}, {orders}", options)
    yield "print(fit)"
    if stop < len(series):
        yield f"fit <- Arima(z, model = fit{xreg('past')})  # to forecast from the last value"
    if spec.differences:
        yield "# R's variance includes the residuals lost to differencing, so intervals are wider."
    yield f"fc <- forecast(fit, h = h, level = level{xreg('-past')})"
    yield r.RESULT


def _estimation_code(arima: ArimaFit, model: str, options: str) -> Lines:
    """Write the call to `Arima`, with a fallback if an AR root is near the unit circle."""
    if np.abs(arima.inverse_roots["AR"]).max(initial=0) < NEAR_UNIT_ROOT:
        yield f"fit <- Arima({model},"
        yield f"             {options})"
        return
    yield comment(
        "R's optimiser may fail this close to a unit root. If it does, the dashboard's AR and MA "
        "coefficients are used instead."
    )
    known = np.full(len(arima.names), np.nan)
    known[: arima.model_df] = arima.estimates[: arima.model_df]
    yield f"estimate <- function(...) Arima({model},"
    yield f"  {options}, ...)"
    yield f"known <- {r.vector(known)}"
    yield "fallback <- function(error) estimate(fixed = known, transform.pars = FALSE)"
    yield "fit <- tryCatch(estimate(), error = fallback)"
