"""The outcomes of a batch as one tidy table."""

from collections import defaultdict
from collections.abc import Mapping
from statistics import median_high
from typing import Any

import numpy as np
import pandas as pd

from tsengine import memory
from tsengine.many.outcome import NUMBERS, Outcome

FACTS = ["model", "mase", "smape", "flags", "reason"]
BYTES_A_ROW = 300
NO_NUMBERS = np.full((1, len(NUMBERS)), np.nan)


def tidy(outcomes: Mapping[Any, Outcome]) -> pd.DataFrame:
    """A row for each series and future date. A series without a forecast has one, with why."""
    stale = _stale(outcomes)
    facts = []
    blocks = []
    dates = {}
    count = 0
    for key, outcome in outcomes.items():
        flags = list(outcome.flags)
        if key in stale:
            flags.append("stale")
        facts.append((key, outcome.model, *outcome.errors, ", ".join(flags), outcome.reason))
        if outcome.numbers is None or outcome.dates is None:
            blocks.append(NO_NUMBERS)
        else:
            blocks.append(outcome.numbers)
            dates[count] = outcome.dates
        count += len(blocks[-1])
    memory.require(BYTES_A_ROW * count, "The table of forecasts", "Choose fewer steps or series")
    table = pd.DataFrame(facts, columns=["series", *FACTS])
    table = table.loc[table.index.repeat([len(block) for block in blocks])].reset_index(drop=True)
    table["date"] = _dates(dates)
    table[NUMBERS] = np.vstack(blocks) if blocks else np.empty((0, len(NUMBERS)))
    return table[["series", "date", *NUMBERS, *FACTS]]


def _dates(by_first_row: Mapping[int, pd.Index]) -> pd.Series:
    """By row. A series without a forecast has none."""
    parts = [
        pd.Series(pd.array(dates), range(first, first + len(dates)))
        for first, dates in by_first_row.items()
    ]
    return pd.concat(parts or [pd.Series(dtype=object)])


def _stale(outcomes: Mapping[Any, Outcome]) -> set[Any]:
    """The series that end before the median of those with the same kind of dates."""
    ends_by_kind: dict[str, dict] = defaultdict(dict)
    for key, outcome in outcomes.items():
        if outcome.history is not None and outcome.history.index.dtype.kind != "i":
            ends_by_kind[str(outcome.history.index.dtype)][key] = outcome.history.index[-1]
    stale = set()
    for ends in ends_by_kind.values():
        usual = median_high(ends.values())
        stale |= {key for key, end in ends.items() if end < usual}
    return stale
