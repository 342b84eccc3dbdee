"""How a table's numbers are rounded for reading: one way for a whole column."""

import math

import pandas as pd

from tsengine.wording import number

BY_HEADING = {"MASE": ".3f", "sMAPE": ".2f", "80% coverage": ".0f", "95% coverage": ".0f"}
BY_HEADING |= dict.fromkeys(["Log-likelihood", "AICc", "AIC", "BIC"], ".2f")


def number_format(column: pd.Series) -> str:
    """As a format specification."""
    size = column.abs().replace(math.inf, None).max()
    if "p-value" in str(column.name):
        return ".4f"
    if size >= 1e15 or 0 < size < 1e-3:
        return ".3e"
    usual = ",.0f" if size >= 1e5 else ",.1f" if size >= 1e3 else ",.2f" if size >= 100 else ".4f"
    return BY_HEADING.get(str(column.name), usual)


def cells(column: pd.Series) -> list[str]:
    """As text, with nothing for a missing value."""
    if column.dtype.kind != "f":
        return ["" if pd.isna(cell) else str(cell) for cell in column]
    if 1e9 <= column.abs().max() < 1e15:  # in full, a row of these would not fit the page
        return [number(x, 5) * (x == x) for x in column]
    if "p-value" in str(column.name):
        return ["< 0.0001" if p < 1e-4 else f"{p:.4f}" * (p == p) for p in column]
    spec, unit = number_format(column), "%" * str(column.name).endswith("% coverage")
    return [f"{x:z{spec}}{unit}".replace("-", "−").replace("inf", "∞") * (x == x) for x in column]
