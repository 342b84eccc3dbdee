"""Split a table whose dates repeat into groups of rows, by its label columns."""

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tsengine.data.files import limits
from tsengine.data.files.dates import regularity
from tsengine.data.files.grid import distinct, last_marked, matches, rows_of
from tsengine.data.files.headings import join
from tsengine.data.files.reshape import MAIN, keep_columns
from tsengine.data.files.table import Table
from tsengine.data.files.vocabulary import part_of_year
from tsengine.data.timeaxis.words import CALENDAR_NAMES
from tsengine.wording import listing

Groups = list[tuple[str, np.ndarray]]  # a name and its row numbers
KINDS = {**CALENDAR_NAMES, 0: "by date"}


def split_panel(table: Table) -> tuple[Table, Groups]:
    """The groups, and the table without any numeric columns that proved to be labels."""
    if table.dates is None:
        return table, _blocks(table, 8) or [("", np.arange(len(table.values)))]
    months, stamps = table.dates.months, table.dates.stamps
    if (months == months[0]).all() and (stamps[1:] > stamps[:-1]).all():
        return table, _split_in_time(table, stamps)
    moments = pd.factorize(table.dates.stamps, sort=True)[0]
    kinds = pd.factorize(months, sort=True)[0]
    groups, keys, spent = _find_keys(table, moments, kinds)
    if not groups.any():
        return table, _split_in_time(table, stamps)
    limits.require_at_most(limits.SERIES, groups.max() + 1, "series")
    members = rows_of(groups)
    firsts = np.array([rows[0] for rows in members])
    parts = [key.take(firsts).to_pylist() for key in keys]
    if kinds.any():
        parts.append([KINDS[length] for length in months[firsts]])
    names = [join(words) for words in zip(*parts, strict=True)]
    if keys:
        constant = (table.values == table.values[firsts[groups]]).all(axis=0)  # codes, decimals
        kept = [column for column in range(len(table.names)) if column not in spent]
        varying = [column for column in kept if not constant[column]] or kept
        if fixed := [table.names[column] for column in kept if column not in varying]:
            table.notes.append(f"Left out as they never change over time: {listing(fixed, 8)}.")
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
    for column, label in chain(((-1, label) for label in labels), _code_columns(table)):
        no_code = repeats < 0.3 * len(moments) or len(spent) + 1 == len(table.names)
        if column >= 0 and no_code:
            break
        codes = distinct(label)[1]
        finer = pd.factorize(groups * (int(codes.max()) + 1) + codes)[0]
        left = _repeats(finer, moments)
        if left < repeats and len(moments) >= 1.5 * (finer.max() + 1):
            groups, repeats = finer, left
            spent += [column] * (column >= 0)
            # Other columns may say the same in other words, as a country's code does.
            others = [other for other in labels if other is not label and column < 0]
            keys += [label, *(one for one in others if np.array_equal(distinct(one)[1], codes))]
        if not repeats:
            break
    assert table.dates is not None
    periods = table.dates.months.all()
    if repeats > 0.1 * at_first or not (periods or _are_dense(groups, moments)):
        return kinds, [], []  # a list of transactions
    return groups, keys, spent


def _code_columns(table: Table) -> Iterator[tuple[int, pa.Array]]:
    """Columns of whole numbers as labels, for they may be codes such as a store's number."""
    for column, name in enumerate(table.names[:30]):
        if not re.fullmatch(MAIN, name) and (table.values[:, column] % 1 == 0).all():
            codes, values = pd.factorize(table.values[:, column])
            yield column, pa.array([f"{name} {value:.0f}" for value in values]).take(codes)


def _repeats(groups: np.ndarray, moments: np.ndarray) -> int:
    return int((np.diff(np.sort(groups * (moments.max() + 1) + moments)) == 0).sum())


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


def _split_in_time(table: Table, stamps: np.ndarray) -> Groups:
    """Groups that share no dates. If each takes up where the last ended, they may be one series."""
    whole, blocks = [("", np.arange(len(stamps)))], _blocks(table, 3)
    if not 0 < len(blocks) <= 100 or not regularity(stamps[blocks[0][1]]):
        return whole
    steps, joints = np.diff(stamps).astype(float), [rows[-1] for _, rows in blocks[:-1]]
    within = np.delete(steps, joints)
    between = steps[joints] * np.sign(np.median(within))
    if within.all() and not ((between > 0) & (between < 1.5 * np.abs(within).max())).all():
        return blocks
    if all(len(name) == 1 for name, _ in blocks):  # flags, such as P for provisional
        return whole
    table.notes.append(f"The rows of {listing(dict(blocks))} were joined. Each is also a series.")
    return whole + blocks


def _blocks(table: Table, shortest: int) -> Groups:
    """The groups of the first label that comes in long unbroken blocks."""
    for texts, codes in map(distinct, table.labels):
        long = 1 < len(texts) <= len(codes) / shortest and (np.diff(codes) >= 0).all()
        if long and matches(texts, r"\D.*").all() and not all(map(part_of_year, texts.tolist())):
            return list(zip(texts.tolist(), rows_of(codes), strict=True))
    return []
