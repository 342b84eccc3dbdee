"""Telling what each series of a table measures, and which group it belongs to."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd

from tsengine.data.description import Description
from tsengine.data.files.columns import names_a_measure
from tsengine.data.files.headings import JOINER, join
from tsengine.data.files.table import FileTable

Keys = tuple[tuple[str, str], ...]  # each is a heading and a label, such as ("Region", "West")
MEASURE = "Measure"
MEASURE_HEADING = r"(?i)(indicator|measure|metric|variable)s?([ _]name)?|series name"
TOTAL = r"(?i)(grand )?total|all|world|(ins)?gesamt"
PERHAPS_A_TOTAL = r"(?i)(total|gesamt)\b.*|.*\b(total|gesamt)|all( .*s|-items)"


def description_from(keys: Keys) -> Description:
    """Describe a series by the keys of its rows and its column."""
    measures = [key for key in keys if re.fullmatch(MEASURE_HEADING, key[0])]
    others = [key for key in keys if key not in measures]
    return Description(measure=join(label for _, label in measures), keys=tuple(others))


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
