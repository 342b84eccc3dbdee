"""The example data sets, which are available offline."""

import copy
from functools import cache
from importlib import import_module
from pathlib import Path

import pandas as pd
from pydantic import Field

from tsengine.data.bank.bundled import GDP_PER_CAPITA, extract
from tsengine.data.dataset import Dataset
from tsengine.data.description import Description
from tsengine.data.series import trimmed
from tsengine.data.timeaxis.spacing import MONTHS_IN
from tsengine.errors import AnalysisError
from tsengine.record import Record
from tsengine.resources import toml_beside

BUNDLE = Path(__file__).with_name("bundle")


class Example(Record):
    """An entry of examples.toml, which explains the fields."""

    title: str
    teaches: str
    credit: str
    default: str
    file: str = ""
    frequency: str = ""
    statsmodels: str = ""
    start: str = ""
    series: dict[str, dict[str, str]] = Field(default={})
    descriptions: dict[str, Description] = Field(default={})


EXAMPLES = {key: Example(**entry) for key, entry in toml_beside(__file__).items()}


def example(key: str) -> Dataset:
    """Load one of the example data sets, which need no network.

    Parameters
    ----------
    key : str
        One of "gdp", "births", "airline", "nile", "huron", "seatbelts", "presidents", "stocks",
        "temperature", "shop", "co2", "sunspots" and "macro".

    Returns
    -------
    Dataset
        A mapping of key to series, with `title`, `units` and `credit`. It is your own copy.

    Examples
    --------
    >>> import tsengine as ts
    >>> ts.example("airline")["passengers"].head(3).tolist()
    [112.0, 118.0, 132.0]
    """
    return copy.deepcopy(load_example(key))


@cache
def load_example(key: str) -> Dataset:
    """Return the cached copy that all visitors share. Callers must never change it."""
    if key not in EXAMPLES:
        raise AnalysisError(f"There is no example {key!r}. Choose from {', '.join(EXAMPLES)}.")
    entry = EXAMPLES[key]
    if not entry.series:
        return extract(GDP_PER_CAPITA, "all")
    table = _bundled(entry) if entry.file else _from_statsmodels(entry)
    table = table.astype(float).rename_axis(None)
    columns = entry.series.items()
    return Dataset(
        title=entry.title,
        series={name: trimmed(table[name]).rename(about["label"]) for name, about in columns},
        units={name: about["unit"] for name, about in columns},
        descriptions=entry.descriptions,
        credit=entry.credit,
    )


def _bundled(entry: Example) -> pd.DataFrame:
    table = pd.read_csv(BUNDLE / entry.file, index_col=0 if entry.frequency else None)
    if entry.frequency in MONTHS_IN:
        table.index = pd.PeriodIndex(table.index.astype(str), freq=entry.frequency)
    elif entry.frequency:
        table.index = pd.DatetimeIndex(table.index, freq=entry.frequency)
    return table


def _from_statsmodels(entry: Example) -> pd.DataFrame:
    module = import_module(f"statsmodels.datasets.{entry.statsmodels}")
    table = module.load_pandas().data.rename(columns=str.lower)
    if entry.start:
        table.index = pd.period_range(pd.Period(entry.start), periods=len(table))
    return table
