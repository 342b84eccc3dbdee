"""R code for a regression's columns, standard errors and forecasts."""

import textwrap

import numpy as np

from tsengine.data.timeaxis.keys import position_of
from tsengine.models.arima.spec import LONGEST_LAG
from tsengine.models.family import ForecastRequest
from tsengine.models.regression.fit import RegressionFit
from tsengine.models.regressors import Harmonics
from tsengine.models.terms import Intervention, Trend, Waves
from tsengine.scripting import r
from tsengine.scripting.text import Lines, comment

SHAPES = {
    "pulse": "1 * (t == {at})",
    "step": "1 * (t >= {at})",
    "ramp": "pmax(t - {at} + 1, 0)",
    "temporary": "(t >= {at}) * {decay:.10g}^pmax(t - {at}, 0)",
    "gradual": "1 - {decay:.10g}^pmax(t - {at} + 1, 0)",
}


def regression_remarks(fit: RegressionFit, ahead: ForecastRequest) -> Lines:
    """Write a comment on each way in which R's results must differ from the dashboard's."""
    if fit.rates:
        yield "# R cannot estimate a decay rate here, so it treats the dashboard's rate as known."
    if (fit.outlook(*ahead).origins == "forecast").any(axis=None):
        yield comment(
            "The regressors' future values are the dashboard's forecasts. R treats them as known, "
            "so its intervals are narrower."
        )


def matrix(columns: dict[str, str]) -> Lines:
    """Write the matrix `x`, with a row for each `t` up to the horizon. `past` indexes the data."""
    named = ",\n".join(f"{r.quoted(name)} = {code}" for name, code in columns.items())
    yield "t <- seq_len(length(z) + h)"
    yield "past <- seq_along(z)"
    yield f"x <- cbind(\n{textwrap.indent(named, '  ')}\n)"


def least_squares_in_r(
    fit: RegressionFit,
    lags: tuple[int, ...],
    skip: int,
    hac_lags: int | None,
    ahead: ForecastRequest,
) -> Lines:
    """Write R code that fits the regression with `lm`, and forecasts it."""
    design = fit.design
    yield from regression_remarks(fit, ahead)
    yield from matrix(regression_columns(fit, ahead))
    yield "path <- c(z, rep(NA, h))"
    if lags:
        yield "lagged <- function(k) c(rep(NA, k), head(path, -k))"
    own = "".join(f", lag{k} = lagged({k})" for k in lags)
    yield f"frame <- function() data.frame(cbind(path{own}, x))"
    rows = f"t > {skip}"
    if not design.unfitted.empty:
        rows += f" & t <= {design.span.stop}"
        yield "# A regressor ends early, so the fit ends there too."
    yield f"fit <- lm(path ~ ., frame(), subset = {rows})"
    yield "print(summary(fit))"
    if hac_lags is not None:
        yield from _hac_table(hac_lags)
    if lags:
        yield "# R has no intervals for a regression on its own lags, only point forecasts."
        if design.whole.hasnans:
            yield f"path[past] <- {r.filled('z', design.whole)}"
        yield "for (i in t[-past]) path[i] <- predict(fit, frame()[i, ])"
        yield "result <- data.frame(Forecast = path[-past])"
    else:
        yield "future <- frame()[-past, , drop = FALSE]"
        yield 'band <- function(p) predict(fit, future, interval = "prediction", level = p / 100)'
        yield "ends <- lapply(setNames(level, level), function(p) band(p)[, -1, drop = FALSE])"
        yield "result <- data.frame(Forecast = predict(fit, future), ends, check.names = FALSE)"


def _hac_table(lags: int) -> Lines:
    """Write Newey–West errors in base R, for an `lm` called `fit` whose rows are named by t."""
    yield "# Newey-West standard errors, with Bartlett's weights."
    yield "rows <- as.integer(rownames(model.matrix(fit)))"
    yield "n <- max(rows)"
    yield "scores <- matrix(0, n, fit$rank)"
    yield "scores[rows, ] <- model.matrix(fit) %*% summary(fit)$cov.unscaled * resid(fit)"
    yield "products <- function(k) colSums(tail(scores, n - k) * head(scores, n - k))"
    yield "total <- products(0)"
    yield f"for (k in seq_len({lags})) total <- total + 2 * (1 - k / {lags + 1}) * products(k)"
    yield "hac <- sqrt(total * length(rows) / fit$df.residual)"
    yield 'print(cbind(Estimate = coef(fit), "HAC error" = hac))'


def fourier_columns(harmonics: Harmonics) -> dict[str, str]:
    columns = {}
    for period, k in harmonics:
        # At two steps a cycle, the sine is zero throughout.
        for function in ("cos",) if 2 * k == period else ("sin", "cos"):
            columns[f"{function}({k}/{period:g})"] = f"{function}(2 * pi * {k} * t / {period:.15g})"
    return columns


def regression_columns(fit: RegressionFit, ahead: ForecastRequest) -> dict[str, str]:
    """Write each column from t = 1 to the horizon, as a formula in t where it has one."""
    design = fit.design
    formulas: dict[str, str] = {}
    for term in design.terms:
        if isinstance(term, Waves):
            formulas |= fourier_columns(term.harmonics)
        elif isinstance(term, Intervention):
            at = position_of(term.date, design.whole.index) + 1
            decay = fit.rates.get(term, term.rate)
            formulas[term.label] = SHAPES[term.kind].format(at=at, decay=decay)
        elif isinstance(term, Trend):
            codes = [f"t^{power}" for power in range(1, term.degree + 1)]
            if term.broken_at:
                codes.append(f"pmax(t - {position_of(term.broken_at, design.whole.index) + 1}, 0)")
            formulas |= zip(design.columns_for(term), codes, strict=True)
    before = np.full(design.span.start, np.nan)
    later = fit.outlook(*ahead).columns
    return {
        name: formulas.get(name) or _literal_column(np.concatenate([before, past, later[name]]))
        for name, past in design.columns.items()
    }


def _literal_column(values: np.ndarray) -> str:
    """Write the values as an R vector, or only one cycle of them if they repeat."""
    for lag in range(1, min(LONGEST_LAG, len(values) // 2)):
        if np.array_equal(values[lag:], values[:-lag]):
            return f"rep_len({r.vector(values[:lag])}, length(t))"
    return r.vector(values)
