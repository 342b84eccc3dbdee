"""Rounding of a table's numbers for reading, with one format for each column."""

import math
import re
from collections.abc import Callable

import pandas as pd

from tsengine.wording import number

DECIMALS = {1e5: 0, 1e3: 1, 10: 2}  # from this size up
MIXED_UNITS = r"(?i)estimate|standard error|true value|slope"  # the smallest must be legible too
BY_HEADING = {"MASE": ".3f", "80% coverage": ".0f", "95% coverage": ".0f"}
BY_HEADING |= dict.fromkeys(["MAPE", "sMAPE", "Log-likelihood", "AICc", "AIC", "BIC"], ".2f")


def number_format(column: pd.Series) -> str:
    """Choose the format specification for a column of numbers."""
    heading = str(column.name)
    sizes = column.abs().replace([0, math.inf], math.nan)
    size = sizes.max()
    if size >= 1e15 or size < 1e-3:
        return ".3e"
    if re.search(MIXED_UNITS, heading):
        size = sizes.min()
        if size < 1e-3:
            return ".5g"
    decimals = next((count for least, count in DECIMALS.items() if size >= least), 4)
    return BY_HEADING.get(heading, f",.{decimals}f")


def holds_p_values(column: pd.Series) -> bool:
    is_named = str(column.name).endswith("p-value") and column.dtype.kind == "f"
    return is_named and column.dropna().between(0, 1).all()


def cells(column: pd.Series) -> list[str]:
    """Format a column as text, with an empty string for a missing value."""
    write = _writer(column)
    return ["" if pd.isna(cell) else write(cell) for cell in column]


def _writer(column: pd.Series) -> Callable[[float], str]:
    if column.dtype.kind != "f":
        return str
    if 1e9 <= column.abs().max() < 1e15:  # in full, a row of these would not fit the page
        return lambda value: number(value, 5)
    if holds_p_values(column):
        return lambda p: "< 0.0001" if p < 1e-4 else f"{p:.4f}"
    spec = number_format(column)
    unit = "%" if str(column.name).endswith("% coverage") else ""
    return lambda value: f"{value:z{spec}}{unit}".replace("-", "−").replace("inf", "∞")
