"""Values, calls and series, written in Python."""

import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass

import numpy as np
import pandas as pd

from tsengine.export.code import WIDTH, in_rows


def literal(value: object) -> str:
    """Every value enters a script through here, and so through `repr`."""
    if is_dataclass(value):
        given = {f.name: v for f in fields(value) if (v := getattr(value, f.name)) != f.default}
        return call(type(value).__name__, **given)
    text = repr(value.item() if isinstance(value, np.generic) else value)
    return text if '"' in text or "\\'" in text else text.replace("'", '"')


def enclosed(start: str, items: list[str], end: str) -> str:
    """On one line if they fit, and else one to a line."""
    if len(line := start + ", ".join(items) + end) <= WIDTH and "\n" not in line:
        return line
    return "\n".join([start, *(textwrap.indent(f"{item},", "    ") for item in items), end])


def call(name: str, /, *code: str, **values: object) -> str:
    """Empty code, and values of None, are left out."""
    named = (f"{key}={literal(value)}" for key, value in values.items() if value is not None)
    return enclosed(f"ts.{name}(", [*filter(None, code), *named], ")")


def mapping(name: str, code: Mapping[str, str]) -> str:
    return enclosed(f"{name} = {{", [f"{literal(key)}: {code[key]}" for key in code], "}")


def _list(values: Iterable[object]) -> str:
    return enclosed("[", in_rows([literal(x if x == x else None) for x in values]), "]")


def series(y: pd.Series) -> str:
    index = y.index
    if isinstance(index, pd.RangeIndex):
        dates = f"pd.RangeIndex({index.start}, {index.stop}, name={literal(index.name)})"
    elif isinstance(index, pd.PeriodIndex):
        dates = f'pd.period_range("{index[0]}", periods={len(y)}, freq="{index.freqstr}")'
    elif index.tz is None:
        dates = f"pd.to_datetime({_list(index.astype(str))})"
    else:
        moments = _list(index.tz_convert(None).astype(str))
        dates = f"pd.to_datetime({moments}, utc=True).tz_convert({literal(str(index.tz))})"
    return enclosed("pd.Series(", [_list(y), dates, f"name={literal(y.name)}"], ")")
