"""Values and series, written in R."""

import json
import math

import numpy as np
import pandas as pd

from tsengine.scripting.text import Lines, in_rows, printable, require_words

PER_YEAR = {"Y-DEC": 1, "Q-DEC": 4, "M": 12}
SAFE_STEPS = (0.01, 10_000)
RESULT = "plot(fc)\nresult <- as.data.frame(fc)"


def quoted(text: object) -> str:
    return json.dumps(printable(text)[:200], ensure_ascii=False)


def logical(value: bool) -> str:
    return "TRUE" if value else "FALSE"


def vector(values: np.ndarray | pd.Series | tuple | list) -> str:
    require_words(len(values))
    rows = in_rows([f"{x:.15g}".replace("nan", "NA") for x in np.asarray(values).tolist()])
    if len(rows) == 1:
        return f"c({rows[0]})"
    return "c(\n  " + ",\n  ".join(rows) + "\n)"


def series(y: pd.Series, periods: tuple[float, ...]) -> str:
    """Write a series as an R `ts` or `msts`. It keeps its dates only if its season is the year."""
    if len(periods) > 1:
        return f"msts({vector(y)}, seasonal.periods = {vector(periods)})"
    frequency = periods[0] if periods else 1
    start = ""
    if isinstance(y.index, pd.PeriodIndex) and PER_YEAR.get(y.index.freqstr) == frequency:
        start = f", start = c({y.index[0].year}, {y.index[0].ordinal % frequency + 1})"
    return f"ts({vector(y)}{start}, frequency = {frequency:.15g})"


def unit_of(values: np.ndarray | pd.Series) -> float:
    """Return a power of ten to divide by, if the changes are too large or too small for R."""
    known = np.asarray(values)[np.isfinite(values)]
    step = np.abs(np.diff(known)).max(initial=0)
    if step == 0 or SAFE_STEPS[0] <= step <= SAFE_STEPS[1]:
        return 1.0
    return 10.0 ** (math.floor(math.log10(step)) - 1)


def filled(name: str, y: pd.Series) -> str:
    """Write the R expression for the variable `name`, with any gaps in `y` interpolated."""
    if y.hasnans:
        return f"zoo::na.approx({name}, na.rm = FALSE)"
    return name


def fill_gaps(y: pd.Series) -> Lines:
    if y.hasnans:
        yield f"z <- {filled('z', y)}  # R treats filled gaps as data, so results may differ"


def forecast_by(function: str, *arguments: str) -> Lines:
    """Write a call to a function of R's forecast package that both fits and forecasts."""
    listed = ", ".join(["z", *arguments])
    yield f"fc <- {function}({listed}, h = h, level = level)"
    yield RESULT
