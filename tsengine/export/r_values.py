"""Series and regressors, written in R."""

import json

import numpy as np
import pandas as pd

from tsengine.export.code import in_rows, printable
from tsengine.models.arima.spec import LONGEST_LAG
from tsengine.models.regression import Intervention, RegressionFit, Trend, Waves
from tsengine.models.regression.calendar import position_of
from tsengine.models.regression.terms import POWERS, Columns
from tsengine.models.regressors import Harmonics

PER_YEAR = {"Y-DEC": 1, "Q-DEC": 4, "M": 12}
SHAPES = {
    "pulse": "1 * (t == {at})",
    "step": "1 * (t >= {at})",
    "ramp": "pmax(t - {at} + 1, 0)",
    "temporary": "(t >= {at}) * {decay:.10g}^pmax(t - {at}, 0)",
    "gradual": "1 - {decay:.10g}^pmax(t - {at} + 1, 0)",
}


def quoted(text: object) -> str:
    return json.dumps(printable(text)[:200], ensure_ascii=False)


def vector(values: np.ndarray | pd.Series | tuple | list) -> str:
    rows = in_rows([f"{x:.15g}".replace("nan", "NA") for x in values])
    return f"c({rows[0]})" if len(rows) == 1 else "c(\n  " + ",\n  ".join(rows) + "\n)"


def series(y: pd.Series, periods: tuple[float, ...]) -> str:
    """R's frequency is the seasonal period, so only where the two agree can it keep the dates."""
    if len(periods) > 1:
        return f"msts({vector(y)}, seasonal.periods = {vector(periods)})"
    frequency, start = (*periods, 1)[0], ""
    if isinstance(y.index, pd.PeriodIndex) and PER_YEAR.get(y.index.freqstr) == frequency:
        start = f", start = c({y.index[0].year}, {y.index[0].ordinal % frequency + 1})"
    return f"ts({vector(y)}{start}, frequency = {frequency:.15g})"


def waves(harmonics: Harmonics) -> dict[str, str]:
    return {
        f"{wave}({k}/{period:g})": f"{wave}(2 * pi * {k} * t / {period:.15g})"
        for period, k in harmonics
        for wave in ("sin", "cos")[2 * k == period :]
    }


def regressors(fit: RegressionFit, ahead: Columns) -> dict[str, str]:
    """Each column from t = 1 to the horizon: as a formula in t where it has one."""
    sample = fit.sample
    formulas: dict[str, str] = {}
    for term in sample.terms:
        if isinstance(term, Waves):
            formulas |= waves(tuple((term.period, k + 1) for k in range(term.pairs)))
        elif isinstance(term, Intervention):
            at = position_of(term.date, sample.whole.index) + 1
            decay = fit.rates.get(term, term.decay)
            formulas[term.label] = SHAPES[term.kind].format(at=at, decay=decay)
        elif isinstance(term, Trend):
            formulas |= {name: f"t^{k}" for k, name in enumerate(POWERS[: term.degree], 1)}
    before = np.full(sample.span.start, np.nan)
    return {
        name: formulas.get(name) or _column(np.concatenate([before, past, ahead[name]]))
        for name, past in sample.columns.items()
    }


def _column(values: np.ndarray) -> str:
    """A dummy repeats, so one cycle of it is enough."""
    for lag in range(1, min(LONGEST_LAG, len(values) // 2)):
        if np.array_equal(values[lag:], values[:-lag]):
            return f"rep_len({vector(values[:lag])}, length(t))"
    return vector(values)
