"""An analysis as a script for R's forecast package, with the values written in."""

from math import inf

from tsengine.app.analysis.study import Study
from tsengine.app.export.settings import script
from tsengine.data.timeaxis import label
from tsengine.explore.transforms import Transform
from tsengine.models.family import ForecastRequest
from tsengine.scripting import r
from tsengine.scripting.text import Lines, comment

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
ADF_TYPES = {"none": "none", "constant": "drift", "trend": "trend"}


def r_script(study: Study) -> str:
    return OPENING + script(study, [_data, _decomposition, _tests, _correlogram, _forecast])


def _data(study: Study) -> Lines:
    yield f"y <- {r.series(study.y, study.seasons.periods)}"
    yield f"plot(y, ylab = {r.quoted(study.unit)})"
    power = study.transform.power
    if study.transform.logit:
        lower, upper = study.transform.logit
        yield f"z <- qlogis((y - {lower}) / {upper - lower})"
    elif power is None:
        yield "z <- y"
    elif power == 0:
        yield "z <- log(y)"
    else:
        yield f"z <- BoxCox(y, {power})"


def _decomposition(study: Study) -> Lines:
    parts = study.decomposition
    y = r.filled("y", study.y)
    if len(parts.seasons) == 1:
        period = round(min(parts.seasons))
        if study.seasons.periods != (period,):
            y = f"ts(c({y}), frequency = {period})"
    yield DECOMPOSITIONS[parts.method].format(y=y, **dict(study.analysis.parts))


def _tests(study: Study) -> Lines:
    d, seasonal_d, period = study.differences
    result = study.stationarity(study.differenced)
    changes = "z"
    if seasonal_d:
        changes = f"diff({changes}, lag = {period}, differences = {seasonal_d})"
    if d:
        changes = f"diff({changes}, differences = {d})"
    yield f"changes <- {changes}"
    if not result.tests:
        yield comment(result.verdict)
        return
    adf, kpss = result.tests
    terms = study.analysis.view.adf_terms
    values = f"na.omit(c({r.filled('changes', study.y)}))"
    yield f'print(urca::ur.df({values}, "{ADF_TYPES[terms]}", lags = {adf.lags}))'
    kind = "tau" if terms == "trend" else "mu"
    yield f'print(urca::ur.kpss(na.omit(c(changes)), "{kind}", use.lag = {kpss.lags}))'


def _correlogram(study: Study) -> Lines:
    name = "z" if study.analysis.view.undifferenced else "changes"
    for function in ("Acf", "Pacf"):
        yield f"{function}({name}, lag.max = {study.correlogram.lags}, na.action = na.pass)"


def _forecast(study: Study) -> Lines:
    forecast = study.forecast
    yield comment(f"The dashboard's model is {study.model_name}. {forecast.finding}")
    if forecast.is_calibrated:
        yield "# R has no calibrated intervals. Compare it with the dashboard's textbook intervals."
    modelled = study.modelled
    assumed = modelled.assumptions
    if not modelled.request.y.equals(study.transformed):
        yield comment(f"The dashboard fitted its model to the values below. {assumed.finding}")
        yield f"z <- {r.series(modelled.request.y, study.seasons.periods)}"
    steps = study.horizon + assumed.skipped
    yield f"h <- {steps}  # up to {label(forecast.index[-1])}"
    yield f"level <- {r.vector(study.levels)}"
    unit = r.unit_of(modelled.request.y)
    if unit != 1:
        yield comment(
            "R's optimisers can fail on very large or small values, so the series is rescaled. "
            "Means and slopes are printed in the new units, and the forecast in the original ones."
        )
        yield f"z <- z / {unit:g}"
    yield from modelled.family.r_code(
        study.fit, modelled.request, ForecastRequest(steps, study.scenario)
    )
    if unit != 1:
        yield f"result <- result * {unit:g}"
    if modelled.transform:
        yield "# Undo the transform. This makes the point forecast a median, not a mean."
        yield f"result[] <- {_inverse(modelled.transform)}"
    if assumed.skipped:
        yield "# The last values were left out of the fit, so drop the forecasts for their dates."
        yield f"result <- result[-(1:{assumed.skipped}), , drop = FALSE]"
    if assumed.increments:
        yield "# The series is a running total, and these are forecasts of its increases."
    elif forecast.distribution.is_cut:
        if assumed.lower > -inf:
            yield f"result[result < {assumed.lower:.15g}] <- {assumed.lower:.15g}  # lower bound"
        if assumed.upper < inf:
            yield f"result[result > {assumed.upper:.15g}] <- {assumed.upper:.15g}  # upper bound"
    yield "print(result)"


def _inverse(transform: Transform) -> str:
    if transform.logit:
        lower, upper = transform.logit
        return f"{lower} + {upper - lower} / (1 + exp(-result))"
    if transform.power:
        return f"lapply(result, InvBoxCox, {transform.power})"
    return "exp(result)"
