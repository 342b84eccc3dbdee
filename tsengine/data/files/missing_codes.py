"""Detecting codes for missing values, such as -999."""

from typing import NamedTuple

import numpy as np

from tsengine.data.files.columns import is_additive, is_identifier, is_price
from tsengine.data.files.table import FileTable
from tsengine.errors import AnalysisError
from tsengine.wording import counted

CODE_READINGS = ("missing", "values")
NINES = [float("9" * whole + "." + "9" * part) for whole in range(1, 10) for part in range(4)]
LOW_NINES = [-0.99, *(-nines for nines in NINES if nines >= 9.99)]
HIGH_NINES = [nines for nines in NINES if nines >= 99.99]


class Suspect(NamedTuple):
    column: int
    code: float
    is_certain: bool


def resolve_missing_codes(table: FileTable, codes: str | None) -> str | None:
    """Replace missing-value codes with NaN in place, or raise an error if they are ambiguous.

    Return the reading that was used, or None if the table has no such codes.
    """
    lowest = np.fmin.reduce(table.values)
    highest = np.fmax.reduce(table.values)
    repeated = (lowest <= -9) & (lowest % 1 == 0)
    repeated[repeated] = (table.values[:, repeated] == lowest[repeated]).sum(axis=0) >= 3
    searched = repeated | np.isin(lowest, LOW_NINES) | np.isin(highest, HIGH_NINES)
    suspects = []
    for column in np.flatnonzero(searched).tolist():
        suspects += _suspects_in(table, column, bool(repeated[column]))
    if not suspects:
        return None
    if codes == "values":
        return codes
    ambiguous = [suspect for suspect in suspects if not suspect.is_certain]
    if ambiguous and codes is None:
        column, code, _ = ambiguous[0]
        raise AnalysisError(
            f"{code:.12g} lies far from the rest of {table.names[column]!r}, and may be a code "
            "for a missing value. Pass codes='missing' or 'values'.",
            argument="codes",
            options=CODE_READINGS,
        )
    blanked = np.zeros(table.values.shape, dtype=bool)
    for column, code, _ in suspects:
        blanked[:, column] |= table.values[:, column] == code
    # A file uses one code in all columns, including those in which it is not an outlier.
    for code in {suspect.code for suspect in ambiguous if suspect.code < 0}:
        blanked |= (table.values == code) & (lowest == code)
    table.values[blanked] = np.nan
    found = " or ".join(f"{code:.12g}" for code in sorted({each.code for each in suspects})[:5])
    cells = counted(blanked.sum(), "cell")
    table.notes.append(f"In {cells}, {found} was read as a code for a missing value.")
    return "missing"


def _suspects_in(table: FileTable, column: int, lowest_repeats: bool) -> list[Suspect]:
    name = table.names[column]
    values = table.values[:, column]
    values = values[~np.isnan(values)]
    marked = np.isin(values, LOW_NINES + HIGH_NINES)
    if lowest_repeats:
        marked |= values == values.min()
    rest = values[~marked]
    if len(rest) < 3 or is_identifier(name):
        return []
    low = rest.min()
    high = rest.max()
    spread = high - low
    is_money = is_additive(name) or is_price(name)  # 99.99 is a common price or refund
    suspects = []
    for code in np.unique(values[marked]).tolist():
        far_below = code < low - spread and len(np.unique(rest[:1000])) > 2
        has_opposite = -code in values
        if is_money and has_opposite:  # a sale and its refund
            continue
        if code in HIGH_NINES:
            if code > high + 5 * max(spread, abs(high)) and not is_money:
                suspects.append(Suspect(column, code, is_certain=False))
        elif code in LOW_NINES and code < -1:
            if low >= 0 or code < low - spread / 2:
                may_be_refund = has_opposite or (is_money and (low < 0 or -code <= values.max()))
                may_be_real = may_be_refund or (low < 0 and not far_below)
                suspects.append(Suspect(column, code, is_certain=not may_be_real))
        elif code == -0.99:
            if low >= 0 and far_below:
                suspects.append(Suspect(column, code, is_certain=True))
        elif far_below or (low >= 0 and code % 100 == 0 and not is_money):
            suspects.append(Suspect(column, code, is_certain=False))
    return suspects
