"""What each column of numbers is: a measurement or an identifier, and of which group."""

import re
from collections import defaultdict
from enum import IntEnum, auto

import numpy as np
import pandas as pd

from tsengine.data.description import TOTAL, describe
from tsengine.data.files.headings import JOINER
from tsengine.data.files.table import FileTable
from tsengine.data.files.vocabulary import VALUE_HEADINGS, fold, role_of

Keys = tuple[tuple[str, str], ...]  # each is a heading and a label, such as ("Region", "West")
MEASURE = "Measure"
PERHAPS_A_TOTAL = r"(?i)(total|gesamt)\b.*|.*\b(total|gesamt)|all( .*s|-items)"


class Rank(IntEnum):
    """The order in which series are offered."""

    REVENUE = auto()
    QUANTITY = auto()
    NAMED_AS_MAIN = auto()
    MEASUREMENT = auto()
    PERHAPS_A_CODE = auto()
    COUNTER = auto()
    SECONDARY = auto()
    IDENTIFIER = auto()


def words_of(heading: str) -> str:
    """Split a heading into lower-case words: "CustomerID" and "customer_id" are "customer id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading)
    return " ".join(re.findall(r"[^\W_]+", fold(spaced)))


def _is_named(heading: str, topic: str) -> bool:
    """Tell whether the whole heading is one that vocabulary.toml lists under the topic."""
    return bool(re.fullmatch(VALUE_HEADINGS[topic], words_of(heading)))


def _mentions(heading: str, topic: str) -> bool:
    return bool(re.search(rf"\b({VALUE_HEADINGS[topic]})\b", words_of(heading)))


def is_identifier(heading: str) -> bool:
    return _is_named(heading, "identifier")


def has_no_sum(heading: str) -> bool:
    """Tell whether a heading names a price or a rate. A "Total price" is an amount."""
    description = describe(heading)
    is_level = description.aggregation == "mean" and not description.adds_up
    return is_level and not _is_named(heading, "line_total")


def is_additive(heading: str) -> bool:
    """Tell whether a heading names something that is zero when unrecorded, as sales are."""
    return _is_revenue(heading) or _is_amount(heading, "quantity")


def is_price(heading: str) -> bool:
    return _mentions(heading, "price")


def is_measurement(heading: str) -> bool:
    """Tell whether the heading alone shows that the column is a measurement and not a code."""
    return is_additive(heading) or _is_named(heading, "main") or words_of(heading) == "price"


def names_a_measure(heading: str) -> bool:
    """Tell whether a heading says what is measured, or in which unit, and so names no group."""
    if _mentions(heading, "non_additive") or _mentions(heading, "other_measure"):
        return True
    if re.search(r"[%(\[]", heading):
        return True
    return words_of(heading) != "total" and (is_measurement(heading) or is_price(heading))


def main_first(table: FileTable, is_transactions: bool = False) -> list[int]:
    """Order the columns: the likely main series, other measurements, and then identifiers."""
    if len(table.names) > 200:  # so many are places or products, and need no ranking
        return list(range(len(table.names)))
    labels_rows = _labels_rows(table)
    is_whole = (np.nan_to_num(table.values[:500]) % 1 == 0).all(axis=0)

    def rank(column: int) -> Rank:
        name = table.names[column]
        if is_identifier(name) or role_of(name):
            return Rank.IDENTIFIER
        if is_transactions and is_additive(name):
            return Rank.REVENUE if _is_revenue(name) else Rank.QUANTITY
        if name in table.secondary:
            return Rank.SECONDARY
        if _is_named(name, "main"):
            return Rank.NAMED_AS_MAIN
        if labels_rows[column]:
            return Rank.COUNTER
        return Rank.PERHAPS_A_CODE if is_transactions and is_whole[column] else Rank.MEASUREMENT

    return sorted(range(len(table.names)), key=rank)


def _is_revenue(heading: str) -> bool:
    return _is_amount(heading, "revenue") or _is_named(heading, "line_total")


def _is_amount(heading: str, topic: str) -> bool:
    if "%" in heading or is_identifier(heading) or _mentions(heading, "non_additive"):
        return False
    return _mentions(heading, topic)


def _labels_rows(table: FileTable) -> np.ndarray:
    """Tell which columns are constants, counters or flags, or repeat a part of the date."""
    values = table.values[:500]
    steps = np.diff(values, axis=0)
    found = np.asarray(np.isin(steps, (0, 1)).all(axis=0) | np.isin(steps, (0, -1)).all(axis=0))
    if len(steps) > 5:
        found |= (steps == steps[0]).all(axis=0)
    found |= np.isin(values, (0, 1)).all(axis=0)
    small = np.isin(values, range(54)).all(axis=0)
    if table.dates is not None and small.any():
        days = pd.DatetimeIndex(table.dates.stamps[:500])
        parts = [days.month, days.quarter, days.day, days.hour, days.isocalendar()["week"]]
        parts += [days.day_of_week, days.day_of_week + 1, (days.day_of_week + 1) % 7]
        for part in parts:
            found[small] |= (values[:, small] == part.to_numpy(float)[:, None]).all(axis=0)
    return found


def column_keys(table: FileTable, columns: list[int], has_row_keys: bool) -> list[Keys]:
    """Split each column's name into keys, one for each row of headings."""
    highest = np.nan_to_num(np.fmax.reduce(table.values))[columns]
    # Parts of one whole are never negative, and are of like size.
    are_alike = highest.max() < 100 * highest.min() and not (table.values < 0).any()
    parts = pd.DataFrame([table.names[column].split(JOINER) for column in columns]).fillna("")
    levels = []
    groups: list[np.ndarray] = []
    for _, labels in parts.items():
        heading = table.row_titles.get(labels.iloc[0], "")
        codes, names = labels.factorize()
        are_measures = np.mean([names_a_measure(name) for name in names[:200]]) > 0.3
        if not heading and parts.shape[1] == 1:  # a plain row of headings
            are_measures |= has_row_keys or not are_alike
        if are_measures or len(names) == 1:
            heading = MEASURE
        elif any(np.array_equal(codes, other) for other in groups):
            continue  # it says the same in other words, as a country's code does
        else:
            groups.append(codes)
            heading = heading or ("Group" if len(groups) == 1 else f"Group {len(groups)}")
        levels.append([(heading, label) for label in labels])
    return without_totals(list(zip(*levels, strict=True)), highest.tolist())


def without_totals(members: list[Keys], sizes: list[float]) -> list[Keys]:
    """Drop each key that stands for all the others. "Total Care" may be just one product."""
    sums: dict[tuple[str, str], float] = defaultdict(float)
    for keys, size in zip(members, sizes, strict=True):
        for key in keys:
            sums[key] += size
    largest = dict(sorted(sums, key=sums.__getitem__))  # the last label of each heading stays
    totals = {key for key in sums if re.fullmatch(TOTAL, key[1])}
    totals |= {key for key in largest.items() if re.fullmatch(PERHAPS_A_TOTAL, key[1])}
    totals = {key for key in totals if key[0] != MEASURE}
    return [tuple(key for key in keys if key not in totals) for keys in members]
