"""An analysis as a script for R's forecast package, with the values written in."""

import textwrap

from tsengine.analysis.study import Study
from tsengine.data.timeaxis import label
from tsengine.export.code import Lines, comment, script
from tsengine.export.r_values import quoted, regressors, series, vector, waves
from tsengine.models.arima.fit import ArimaFit
from tsengine.models.baselines import Walk
from tsengine.models.regression import LeastSquaresFit, RegressionFit
from tsengine.models.seasonal import Adjusted
from tsengine.models.smoothing import SmoothingFit

OPENING = "# An analysis from the tsengine dashboard, in R.\nlibrary(forecast)\n\n"
DECOMPOSITIONS = {
    "stl": "plot(mstl({y}))",
    "mstl": "plot(mstl({y}))",
    "additive": "plot(decompose({y}))",
    "multiplicative": 'plot(decompose({y}, "multiplicative"))',
    "loess": "plot(y)\nlines(lowess({y}, f = {span}, iter = 0))",
    "linear": "plot(y)\nlines(fitted(tslm(y ~ trend)))",
    "polynomial": "plot(y)\nlines(fitted(tslm(y ~ poly(trend, {degree}))))",
    "hp": "# The forecast package has no Hodrick-Prescott filter: see hpfilter() in mFilter.",
}
RIVALS = {
    "naive": "naive(z",
    "seasonal-naive": "snaive(z",
    "drift": "rwf(z, drift = TRUE",
    "mean": "meanf(z",
    "theta": "thetaf(z",
    "stl-theta": "stlf(z, forecastfunction = thetaf",
    "stl": "stlf(z, forecastfunction = function(x, h, level)\n"
    "  forecast(Arima(x, c(1, 1, 1), include.drift = TRUE), h, level = level)",
}
ADF_TYPES = {"none": "none", "constant": "drift", "trend": "trend"}


def r_script(study: Study) -> str:
    return OPENING + script(study, [_data, _decomposition, _tests, _correlogram, _forecast])


def _filled(study: Study, name: str) -> str:
    return f"zoo::na.approx({name}, na.rm = FALSE)" if study.y.hasnans else name


def _data(study: Study) -> Lines:
    power = study.transform.power
    yield f"y <- {series(study.y, study.seasons.periods)}"
    yield f"plot(y, ylab = {quoted(study.unit)})"
    yield "z <- " + {None: "y", 0.0: "log(y)"}.get(power, f"BoxCox(y, {power})")


def _decomposition(study: Study) -> Lines:
    parts, y = study.decomposition, _filled(study, "y")
    if len(parts.seasons) == 1 and (period := round(min(parts.seasons)),) != study.seasons.periods:
        y = f"ts(c({y}), frequency = {period})"
    yield DECOMPOSITIONS[parts.method].format(y=y, **dict(study.analysis.parts))


def _tests(study: Study) -> Lines:
    (d, big_d, period), terms = study.differences, study.analysis.view.adf_terms
    result, changes = study.stationarity(study.differenced), "z"
    if big_d:
        changes = f"diff({changes}, lag = {period}, differences = {big_d})"
    yield "changes <- " + (f"diff({changes}, differences = {d})" if d else changes)
    if not result.tests:
        yield comment(result.verdict)
        return
    (adf, kpss), values = result.tests, f"na.omit(c({_filled(study, 'changes')}))"
    yield f'print(urca::ur.df({values}, "{ADF_TYPES[terms]}", lags = {adf.lags}))'
    kind = "tau" if terms == "trend" else "mu"
    yield f'print(urca::ur.kpss(na.omit(c(changes)), "{kind}", use.lag = {kpss.lags}))'


def _correlogram(study: Study) -> Lines:
    name, lags = "z" if study.analysis.view.undifferenced else "changes", study.correlogram.lags
    for function in ("Acf", "Pacf"):
        yield f"{function}({name}, lag.max = {lags}, na.action = na.pass)"


def _forecast(study: Study) -> Lines:
    fit, forecast, power = study.fit, study.forecast, study.transform.power
    first, last = map(label, forecast.index[[0, -1]])
    yield comment(f"In the dashboard: {study.model_name}. {forecast.finding}")
    yield from map(comment, filter(None, _differences_from_r(study)))
    yield f"h <- {study.horizon}  # {first} to {last}\nlevel <- {vector(study.levels)}"
    arima, columns = study.arima, _columns(study)
    if isinstance(fit, RegressionFit) and fit.sample.span.stop < len(study.y):
        yield f"z <- head(z, {fit.sample.span.stop})  # the regressors end here"
    if columns or isinstance(fit, LeastSquaresFit):
        named = ",\n".join(f"{quoted(name)} = {code}" for name, code in columns.items())
        yield "t <- seq_len(length(z) + h)\npast <- seq_along(z)"
        yield f"x <- cbind(\n{textwrap.indent(named, '  ')}\n)"
    if isinstance(fit, LeastSquaresFit):
        yield from _least_squares(study, fit)
    else:
        yield from _arima(study, arima, bool(columns)) if arima else _rival(study)
        yield "plot(fc)\nresult <- as.data.frame(fc)"
    if power is not None:
        back = f"lapply(result, InvBoxCox, {power})" if power else "exp(result)"
        yield f"result[] <- {back}  # the centre is now a median"
    yield "result[result < 0] <- 0  # the series has never been negative" * forecast.is_cut
    yield "print(result)"


def _columns(study: Study) -> dict[str, str]:
    fit, arima, columns = study.fit, study.arima, {}
    if isinstance(fit, RegressionFit):
        columns = regressors(fit, (study.outlook or fit.outlook(study.horizon)).columns)
    return columns | (waves(arima.problem.harmonics) if arima else {})


def _differences_from_r(study: Study) -> list[str]:
    fit, key = study.fit, study.analysis.model.key
    guessed = study.outlook is not None and (study.outlook.origins == "forecast").any(axis=None)
    return [
        "R has no equivalent of the combination, so this is its ARIMA member alone."
        * (key == "combination"),
        "R has no calibrated intervals. To compare, turn on Textbook intervals in the dashboard."
        * study.forecast.is_calibrated,
        "R cannot estimate a decay rate here, so the dashboard's is written in as if known."
        * bool(isinstance(fit, RegressionFit) and fit.rates),
        "The regressors' future values are the dashboard's forecasts. R takes them as certain, so "
        "its intervals are narrower." * bool(guessed),
        "R estimates the smoothing weights and seasons in its own way, so its numbers will differ."
        * (isinstance(fit, SmoothingFit | Adjusted) or key == "theta"),
    ]


def _arima(study: Study, fit: ArimaFit, has_columns: bool) -> Lines:
    spec, xreg = fit.spec, ", xreg = x[past, , drop = FALSE]" * has_columns
    if study.analysis.model.orders is None:
        yield "# These are the orders that the dashboard found. R's search may choose others:"
        yield f'# fit <- auto.arima(z, ic = "{study.analysis.model.criterion}"{xreg})'
    if fit.sigma2:
        yield f"# The dashboard's log-likelihood is {fit.loglik:.2f}. R may stop at a lower one."
    else:
        yield "# The model fits the series exactly, which R may refuse."
    seasonal = f", seasonal = list(order = {vector(spec.seasonal)}, period = {spec.period})"
    yield f"fit <- Arima(z, order = {vector(spec.order)}{seasonal * any(spec.seasonal)},"
    yield f'             include.constant = {str(spec.constant).upper()}{xreg}, method = "ML")'
    wider = "# R's variance counts the residuals that differencing uses up, which widens intervals."
    yield from ("print(fit)", wider * bool(spec.differences))
    yield f"fc <- forecast(fit, h = h, level = level{xreg.replace('past', '-past')})"


def _rival(study: Study) -> Lines:
    fit, key = study.fit, study.analysis.model.key
    if study.y.hasnans and key != "mean":
        yield f"z <- {_filled(study, 'z')}  # R counts filled gaps as data, so it may differ"
    if isinstance(fit, Walk) and fit.lag > 1 and study.seasons.periods != (fit.lag,):
        yield f"z <- ts(c(z), frequency = {fit.lag})"
    key = "stl-theta" if key == "theta" and study.seasons.long else key
    smoothing = fit.rest if isinstance(fit, Adjusted) else fit
    if not isinstance(smoothing, SmoothingFit):
        yield f"fc <- {RIVALS[key]}, h = h, level = level)"
        return
    trended, damped, period = smoothing.form
    form = f"A{'NA'[trended]}{'NA'[period > 1 and smoothing is fit]}"
    options = f'"{form}", damped = {str(damped).upper()}'
    model = f"ets(z, {options})" if smoothing is fit else f"stlm(z, etsmodel = {options})"
    yield "# This is the form that the dashboard found. ets(z) may choose another." * (key == "ets")
    yield f"fit <- {model}\nfc <- forecast(fit, h = h, level = level)"


def _least_squares(study: Study, fit: LeastSquaresFit) -> Lines:
    yield "path <- c(z, rep(NA, h))"
    yield "lagged <- function(k) c(rep(NA, k), head(path, -k))" * bool(fit.lags)
    lags = "".join(f", lag{k} = lagged({k})" for k in fit.lags)
    yield f"frame <- function() data.frame(cbind(path{lags}, x))"
    yield f"fit <- lm(path ~ ., frame(), subset = t > {study.analysis.model.skip})"
    yield "print(summary(fit))"
    if fit.lags:
        yield "# R has no intervals for a regression on its own lags. Each forecast feeds the next."
        yield f"path[past] <- {_filled(study, 'z')}" * study.y.hasnans
        yield "for (i in t[-past]) path[i] <- predict(fit, frame()[i, ])"
        yield "result <- data.frame(Forecast = path[-past])"
    else:
        yield "future <- frame()[-past, , drop = FALSE]"
        yield 'band <- function(p) predict(fit, future, interval = "prediction", level = p / 100)'
        yield "ends <- lapply(setNames(level, level), function(p) band(p)[, -1, drop = FALSE])"
        yield "result <- data.frame(Forecast = predict(fit, future), ends, check.names = FALSE)"
