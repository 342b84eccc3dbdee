"""Values, calls and series, written in Python."""

import textwrap
from collections.abc import Mapping
from dataclasses import fields, is_dataclass

import numpy as np
import pandas as pd

from tsengine.data.series import Period
from tsengine.scripting.text import WIDTH, in_rows, require_words


def literal(value: object) -> str:
    """Write a value as Python. Every value goes through `repr` here, so text cannot become code."""
    if is_dataclass(value):
        given = {}
        for field in fields(value):
            if getattr(value, field.name) != field.default:
                given[field.name] = getattr(value, field.name)
        return call(type(value).__name__, **given)
    if isinstance(value, np.generic):
        value = value.item()
    text = repr(value)
    if '"' in text or "\\'" in text:
        return text
    return text.replace("'", '"')


def enclosed(start: str, items: list[str], end: str) -> str:
    """Write items between brackets, on one line if they fit and otherwise one to a line."""
    line = start + ", ".join(items) + end
    if len(line) <= WIDTH and "\n" not in line:
        return line
    return "\n".join([start, *(textwrap.indent(f"{item},", "    ") for item in items), end])


def call(name: str, /, *code: str, **values: object) -> str:
    """Write a call of `ts.name`, with `code` as it is and `values` as keywords, omitting None."""
    named = [f"{key}={literal(value)}" for key, value in values.items() if value is not None]
    return enclosed(f"ts.{name}(", [*code, *named], ")")


def mapping(name: str, code: Mapping[str, str]) -> str:
    return enclosed(f"{name} = {{", [f"{literal(key)}: {code[key]}" for key in code], "}")


def period_argument(period: Period) -> Period:
    """Simplify a period to what one would type: 1 for no season, and 12 for (12.0,)."""
    if not isinstance(period, tuple | list):
        return period
    periods = [int(m) if m % 1 == 0 else m for m in period]
    if not periods:
        return 1
    if len(periods) == 1:
        return periods[0]
    return periods


def _moments(index: pd.DatetimeIndex) -> str:
    require_words(2 * len(index))  # a date is as long as two numbers
    return enclosed("[", in_rows([f'"{moment}"' for moment in index.astype(str).tolist()]), "]")


def series(y: pd.Series) -> str:
    index = y.index
    if isinstance(index, pd.RangeIndex):
        dates = f"pd.RangeIndex({index.start}, {index.stop}, name={literal(index.name)})"
    elif isinstance(index, pd.PeriodIndex):
        dates = f'pd.period_range("{index[0]}", periods={len(y)}, freq="{index.freqstr}")'
    elif index.tz is None:
        dates = f"pd.to_datetime({_moments(index)})"
    else:
        moments = _moments(index.tz_convert(None))
        dates = f"pd.to_datetime({moments}, utc=True).tz_convert({literal(str(index.tz))})"
    require_words(len(y))
    words = [repr(value).replace("nan", "None") for value in y.tolist()]
    values = enclosed("[", in_rows(words), "]")
    return enclosed("pd.Series(", [values, dates, f"name={literal(y.name)}"], ")")
