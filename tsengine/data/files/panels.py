"""Split a table whose dates repeat into groups of rows, by its label columns."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tsengine.data.files import limits
from tsengine.data.files.grid import distinct, last_marked, matches
from tsengine.data.files.headings import join
from tsengine.data.files.reshape import MAIN, keep_columns
from tsengine.data.files.table import Table
from tsengine.data.files.vocabulary import part_of_year

Groups = list[tuple[str, np.ndarray]]  # a name and its row numbers
KINDS = {12: "yearly", 6: "half-yearly", 3: "quarterly", 1: "monthly", 0: "by date"}


def split_panel(table: Table) -> tuple[Table, Groups]:
    """The groups, and the table without any numeric columns that proved to be labels."""
    if table.dates is None:
        return table, _blocks(table)
    months, stamps = table.dates.months, table.dates.stamps
    if (months == months[0]).all() and (stamps[1:] > stamps[:-1]).all():
        return table, [("", np.arange(len(stamps)))]
    moments = pd.factorize(table.dates.stamps, sort=True)[0]
    kinds = pd.factorize(months, sort=True)[0]
    groups, keys, spent = _find_keys(table, moments, kinds)
    limits.require_at_most(limits.SERIES, groups.max() + 1, "series")
    order = np.argsort(groups, kind="stable")
    members = np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)
    firsts = np.array([rows[0] for rows in members])
    parts = [key.take(firsts).to_pylist() for key in keys]
    if kinds.any():
        parts.append([KINDS[length] for length in months[firsts]])
    names = [join(words) for words in zip(*parts, strict=True)] if parts else [""]
    if keys:
        constant = (table.values == table.values[firsts[groups]]).all(axis=0)  # codes, decimals
        kept = [column for column in range(len(table.names)) if column not in spent]
        varying = [column for column in kept if not constant[column]] or kept
        if fixed := [table.names[column] for column in kept if column not in varying]:
            note = f"Left out because they never change over time: {', '.join(fixed[:8])}."
            table = replace(table, notes=[*table.notes, note])
        table = keep_columns(table, varying)
    finest_first = np.argsort(months[firsts], kind="stable")
    return table, [(names[group], members[group]) for group in finest_first]


def _find_keys(
    table: Table, moments: np.ndarray, kinds: np.ndarray
) -> tuple[np.ndarray, list[pa.Array], list[int]]:
    """Add label columns from the left until no date repeats within a group."""
    groups, keys = kinds, []
    spent: list[int] = []
    repeats = at_first = _repeats(groups, moments)
    if repeats <= max(1, 0.03 * len(moments)):
        return kinds, [], []
    labels = [_filled_down(label) for label in table.labels]
    candidates = [(None, label) for label in labels] + [(c, None) for c in _code_columns(table)]
    for column, label in candidates:
        if repeats == 0 or (
            column is not None
            and (repeats < 0.3 * len(moments) or len(spent) + 1 == len(table.names))
        ):
            break
        codes = distinct(label)[1] if column is None else pd.factorize(table.values[:, column])[0]
        finer = _combine(groups, codes)
        left = _repeats(finer, moments)
        if left < repeats and len(moments) >= 1.5 * (finer.max() + 1):
            groups, repeats = finer, left
            if column is None:
                keys += [other for other in labels if other is label or _same_split(other, codes)]
            else:
                spent.append(column)
                values = pd.unique(table.values[:, column])
                keys.append(
                    pa.array([f"{table.names[column]} {value:.0f}" for value in values]).take(codes)
                )
    assert table.dates is not None
    periods = table.dates.months.all()
    if repeats > 0.1 * at_first or not (periods or _are_dense(groups, moments)):
        return kinds, [], []  # a list of transactions
    return groups, keys, spent


def _code_columns(table: Table) -> list[int]:
    """Columns of whole numbers, which may be codes such as a store's number."""
    values = table.values[:, :30]
    whole = (values == np.rint(values)).all(axis=0)
    return [c for c in np.flatnonzero(whole).tolist() if not re.fullmatch(MAIN, table.names[c])]


def _combine(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return pd.factorize(first * (int(second.max()) + 1) + second)[0]


def _repeats(groups: np.ndarray, moments: np.ndarray) -> int:
    return int((np.diff(np.sort(groups * (moments.max() + 1) + moments)) == 0).sum())


def _same_split(label: pa.Array, codes: np.ndarray) -> bool:
    """Whether a column says the same in other words, as a country's code does."""
    return np.array_equal(distinct(label)[1], codes)


def _filled_down(label: pa.Array) -> pa.Array:
    """A label that is written only on the first of its rows applies to them all."""
    filled = np.asarray(pc.binary_length(label)) > 0
    return label.take(last_marked(filled)) if filled[0] and filled.mean() <= 0.5 else label


def _are_dense(groups: np.ndarray, moments: np.ndarray) -> bool:
    """Whether each group has most of the table's dates, or else an even share of them."""
    by_group = pd.Series(moments).groupby(groups)
    if len(moments) >= 0.75 * (by_group.max() - by_group.min() + 1).sum():
        return True
    steps = np.diff(moments[np.lexsort((moments, groups))])
    return bool(np.mean(steps[1:] == steps[:-1]) > 0.7)


def _blocks(table: Table) -> Groups:
    """Without dates, only a label that comes in long unbroken blocks marks separate series."""
    for label in table.labels:
        texts, codes = distinct(label)
        names = texts.to_pylist()
        long = 1 < len(names) <= len(codes) / 8 and (np.diff(codes) >= 0).all()
        if long and matches(texts, r"\D.*").all() and not all(map(part_of_year, names)):
            members = np.split(np.arange(len(codes)), np.flatnonzero(np.diff(codes)) + 1)
            return list(zip(names, members, strict=True))
    return [("", np.arange(len(table.values)))]
