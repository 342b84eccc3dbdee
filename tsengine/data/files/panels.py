"""Splitting panel data in long format into one group of rows for each series."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tsengine.data.files import limits
from tsengine.data.files.columns import Keys, is_identifier, is_measurement, main_first
from tsengine.data.files.dates import is_series, regularity
from tsengine.data.files.grid import distinct, last_marked, matches, refined, rows_of
from tsengine.data.files.headings import JOINER, join
from tsengine.data.files.reshape import keep_columns
from tsengine.data.files.table import FileTable
from tsengine.data.files.vocabulary import is_calendar_word
from tsengine.data.timeaxis import seasonal_periods
from tsengine.data.timeaxis.frequencies import require_choice
from tsengine.data.timeaxis.labels import CALENDAR_NAMES
from tsengine.wording import listing

STATUS_FLAGS = ("A", "E", "F", "P", "R")  # actual, estimated, forecast, provisional, revised
PHASES = r"(?i)(pre|post|before|after|actual|plan|budget|forecast|projected|train)\b"
KINDS = {**CALENDAR_NAMES, 0: "by date"}
MOST_CATEGORIES = 200  # in a column that splits transactions unasked
MOST_CHOSEN = 2000  # in one that the user may choose
BLANK = "(blank)"


class Group(NamedTuple):
    name: str
    rows: np.ndarray
    keys: Keys = ()
    is_total: bool = False  # whether the file gives it as the total of other groups


Groups = list[Group]


class Key(NamedTuple):
    """A column that may tell series apart."""

    heading: str
    cells: pa.Array
    column: int | None = None  # its place among the numbers, if it holds codes and not text


def split_panel(table: FileTable) -> tuple[FileTable, Groups]:
    """Split the rows into groups, and drop any columns of numbers that proved to be keys."""
    if table.dates is None:
        return _split_undated(table)
    months = table.dates.months
    stamps = table.dates.stamps
    if (months == months[0]).all() and (stamps[1:] > stamps[:-1]).all():
        return table, _split_in_time(table, stamps)
    date_codes = pd.factorize(table.dates.stamps, sort=True)[0]
    kinds = np.zeros_like(months)
    if np.ptp(months):
        kinds = pd.factorize(months, sort=True)[0]
    groups, keys, naming = _find_keys(table, date_codes, kinds)
    if not groups.any():
        # The labels of a list of transactions are left to `categories`.
        is_transactions = len(date_codes) > 2 * (date_codes.max() + 1)
        return table, whole_table(table) if is_transactions else _split_in_time(table, stamps)
    if kinds.any():
        naming.append(pa.array(pd.Series(months).map(KINDS), pa.string()))
    found = _grouped(groups, keys, naming, join)
    firsts = np.array([group.rows[0] for group in found])
    if keys:
        key_columns = [key.column for key in keys]
        constant = (table.values == table.values[firsts[groups]]).all(axis=0)  # such as codes
        kept = [column for column in range(len(table.names)) if column not in key_columns]
        varying = [column for column in kept if not constant[column]] or kept
        fixed = [table.names[column] for column in kept if column not in varying]
        if fixed:
            table.notes.append(f"These constant columns were left out: {listing(fixed, 8)}.")
        table = keep_columns(table, varying)
    return table, sorted(found, key=lambda group: months[group.rows[0]])


def categories(table: FileTable) -> dict[str, Key]:
    """Find the columns by which transactions can be split, such as product or region."""
    found = {}
    for key in _candidate_keys(table, table.labels, blanks=True):
        if len(key.cells[:5000].unique()) > MOST_CHOSEN:
            continue
        cells = _tidied(key.cells).cast(pa.string())
        texts = distinct(cells)[0]
        few = 1 < len(texts) <= min(len(cells) / 3, MOST_CHOSEN)
        if not few or matches(texts, r"[\d\W]*").all():  # times of day, or further dates
            continue
        if not all(is_calendar_word(text or BLANK) for text in texts.to_pylist()):
            found[key.heading] = key._replace(cells=cells)
    return found


def split_transactions(keys: dict[str, Key], split_by: Sequence[str] | None) -> Groups:
    """Group transactions by the chosen columns together, or else by each likely one in turn."""
    if split_by is not None:
        for heading in split_by:
            require_choice("split_by", heading, keys)
        return _crossed([keys[heading] for heading in split_by]) if split_by else []
    groups = []
    for key in keys.values():
        is_label = key.column is None or is_identifier(key.heading)
        if is_label and len(distinct(key.cells)[0]) <= MOST_CATEGORIES:
            groups += _crossed([key])
    return groups


def _crossed(keys: list[Key]) -> Groups:
    """Make a group of each combination of labels that occurs."""
    codes = np.zeros(len(keys[0].cells), int)
    for key in keys:
        codes = refined(codes, distinct(key.cells)[1])
    naming = [pc.if_else(matches(key.cells, ""), BLANK, key.cells) for key in keys]
    return _grouped(codes, keys, naming, JOINER.join)


def _grouped(
    codes: np.ndarray, keys: list[Key], naming: list[pa.Array], joined: Callable[[list[str]], str]
) -> Groups:
    """Make a group of the rows with each code, named by its labels in the `naming` columns."""
    limits.require_at_most(limits.SERIES, codes.max() + 1, "series")
    members = rows_of(codes)
    firsts = np.array([rows[0] for rows in members])
    words = [cells.take(firsts).to_pylist() for cells in naming]
    labels = []
    for heading, cells, column in keys:
        prefix = "" if column is None else f"{heading} "
        texts = cells.take(firsts).to_pylist()
        labels.append([(heading, text.removeprefix(prefix) or BLANK) for text in texts])
    return [
        Group(joined([each[i] for each in words]), rows, tuple(each[i] for each in labels))
        for i, rows in enumerate(members)
    ]


def is_cross_section(table: FileTable) -> bool:
    """Tell whether undated rows are a cross-section: each has a name, or all numbers are IDs."""
    if all(map(is_identifier, table.names)):
        return True
    if table.names == ["Value"] and len(table.labels) < 2:  # nothing has a heading
        return False
    for label in table.labels.values():
        texts = label[:200].to_pylist()
        # "Jan 5" and "Week 3" say when, and "obs7" counts.
        stems = {re.sub(r"[\W\d]+$", "", text) for text in texts}
        names = [stem for stem in stems if stem[:1].isalpha()]
        if len(names) > max(2, len(texts) / 2):
            times = sum(is_calendar_word(name.split()[0].strip(",")) for name in names)
            if times < 0.8 * len(names):
                return True
    return False


def _find_keys(
    table: FileTable, date_codes: np.ndarray, kinds: np.ndarray
) -> tuple[np.ndarray, list[Key], list[pa.Array]]:
    """Add label columns from the left until no date repeats within a group.

    Returns each row's group, the keys, and the columns whose labels name the groups.
    """
    groups = kinds
    keys: list[Key] = []
    naming: list[pa.Array] = []
    repeats = at_first = _repeats(groups, date_codes)
    if repeats <= max(1, 0.03 * len(date_codes)):
        return kinds, [], []
    labels = {heading: _tidied(label) for heading, label in table.labels.items()}
    for key in _candidate_keys(table, labels):
        _, label, column = key
        if column is not None and repeats < 0.3 * len(date_codes):
            break
        codes = distinct(label)[1]
        finer = refined(groups, codes)
        left = _repeats(finer, date_codes)
        if left < repeats and len(date_codes) >= 1.5 * (finer.max() + 1):
            groups = finer
            repeats = left
            keys.append(key)
            naming.append(label)
            if column is None:
                # Other columns may say the same in other words, as a country's code does.
                others = [other for other in labels.values() if other is not label]
                naming += [other for other in others if np.array_equal(distinct(other)[1], codes)]
        if not repeats:
            break
    assert table.dates is not None
    are_periods = table.dates.months.all()
    if repeats > 0.1 * at_first or not (are_periods or _are_dense(groups, date_codes)):
        return kinds, [], []  # a list of transactions
    return groups, keys, naming


def _candidate_keys(
    table: FileTable, labels: dict[str, pa.Array], codes: bool = True, blanks: bool = False
) -> Iterator[Key]:
    """Yield the labels, and then the columns of whole numbers that may be codes, as for stores."""
    yield from (Key(heading, label) for heading, label in labels.items())
    if not codes:
        return
    measured = [column for column, name in enumerate(table.names) if not is_identifier(name)]
    for column, name in enumerate(table.names[:30]):
        numbers = table.values[:, column]
        # Codes stand to the left of the values, so the last measurement is never one.
        is_last = column == (measured[-1] if measured else len(table.names) - 1)
        are_whole = ((numbers == numbers.round()) | (blanks & np.isnan(numbers))).all()
        if not is_last and not is_measurement(name) and are_whole:
            if (np.diff(numbers) > 0).all():  # a number for each row
                continue
            which, values = pd.factorize(numbers, use_na_sentinel=False)
            if 1.5 * len(values) <= len(which):
                texts = ["" if np.isnan(code) else f"{name} {code:.0f}" for code in values]
                yield Key(name, pa.array(texts).take(which), column)


def _repeats(groups: np.ndarray, date_codes: np.ndarray) -> int:
    """Count the rows that have the date of an earlier row in their group."""
    pairs = groups * (date_codes.max() + 1) + date_codes
    if pairs.max() < 4 * len(pairs):  # few enough to tally, which is quicker than sorting
        return len(pairs) - int(np.count_nonzero(np.bincount(pairs)))
    return int((np.diff(np.sort(pairs)) == 0).sum())


def _tidied(label: pa.Array) -> pa.Array:
    """Unify spellings such as "NORTH" and "North", and fill down labels that are written once."""
    texts, codes = distinct(label)
    words = pc.utf8_rtrim(pc.utf8_lower(pc.utf8_normalize(texts, "NFKC")), ".")
    alike = distinct(pc.if_else(matches(texts, ".{0,2}"), texts, words))[1]  # "m" may not be "M"
    commonest = pd.Series(np.bincount(codes)).groupby(alike).transform("idxmax").to_numpy()
    filled = ~matches(texts, "")[codes]
    if filled[0] and filled.mean() <= 0.5:
        codes = codes[last_marked(filled)]
    elif np.array_equal(commonest, np.arange(len(texts))):
        return pa.DictionaryArray.from_arrays(codes, texts)  # saves `distinct` encoding it again
    return texts.take(commonest[codes])


def _are_dense(groups: np.ndarray, date_codes: np.ndarray) -> bool:
    """Tell whether each group has most of the table's dates, or else an even share of them."""
    by_group = pd.Series(date_codes).groupby(groups, sort=False)
    if len(date_codes) >= 0.75 * (by_group.max() - by_group.min() + 1).sum():
        return True
    span = date_codes.max() + 1
    steps = np.diff(np.sort(groups * span + date_codes) % span)
    return bool(np.mean(steps[1:] == steps[:-1]) > 0.7)


def _split_undated(table: FileTable) -> tuple[FileTable, Groups]:
    """Split undated rows into groups that count their own steps, form blocks or alternate."""
    starts_a_count = np.isin(table.values[0], (0, 1)).any()
    for heading, label, column in _candidate_keys(table, table.labels, codes=bool(starts_a_count)):
        codes = distinct(label)[1]
        is_text = column is None
        in_blocks = (np.diff(codes) >= 0).all()
        interleaved = _are_interleaved(codes)
        groups = _groups_of(heading, label) if is_text or in_blocks or interleaved else []
        if not groups:
            continue
        steps = np.vstack([np.diff(table.values[group.rows], axis=0) for group in groups])
        starts = table.values[[group.rows[0] for group in groups]]
        counters = (steps == 1).all(axis=0) & (starts == starts[0]).all(axis=0)
        kept = [other for other in np.flatnonzero(~counters).tolist() if other != column]
        if counters.any() and kept:
            if not is_text:  # numbered groups may also be the cycles of one series
                groups = _groups_and_joined(table, groups, joined_first=False)
            return keep_columns(table, kept), groups
        if is_text and in_blocks and len(codes) >= 8 * len(groups):
            if _are_phases(groups):
                groups = _groups_and_joined(table, groups, joined_first=True)
            return table, groups
        if is_text and interleaved:
            return table, _groups_and_joined(table, groups, joined_first=False)
    return table, whole_table(table)


def _split_in_time(table: FileTable, stamps: np.ndarray) -> Groups:
    """Split rows into groups that share no dates, and offer them joined if that is plausible."""
    for heading, label in table.labels.items():
        texts, codes = distinct(label)
        groups = _groups_of(heading, label) if len(texts) <= 100 else []
        if not groups:
            continue
        changes = np.diff(codes) != 0
        in_blocks = changes.sum() < len(groups)
        is_regular = regularity(stamps[groups[0].rows]) > 0
        if in_blocks and is_regular:
            steps = np.diff(stamps).astype(float)
            between = steps[changes] * np.sign(np.median(steps[~changes]))
            follows = (between > 0) & (between < 1.5 * np.abs(steps[~changes]).max())
            if steps[~changes].all() and not follows.all():
                return groups
            jumps = _values_jump(table, changes)
            if not jumps and all(group.name.upper() in STATUS_FLAGS for group in groups):
                break
            return _groups_and_joined(table, groups, joined_first=_are_phases(groups) or not jumps)
        if _are_interleaved(codes) and is_regular:
            are_shifts = len(groups) in seasonal_periods(pd.DatetimeIndex(np.unique(stamps)))
            if are_shifts:
                continue
            if is_series(stamps):
                return _groups_and_joined(table, groups, joined_first=False)
            return groups
        if _values_jump(table, changes) and is_series(stamps):
            return _groups_and_joined(table, groups, joined_first=True)
    return whole_table(table)


def _groups_of(heading: str, label: pa.Array) -> Groups:
    """Group rows by a label, if it has several values with a few rows each."""
    texts, codes = distinct(label)
    few = 1 < len(texts) <= len(codes) / 3 and matches(texts, r"\D.*").all()
    if not few or all(map(is_calendar_word, texts.tolist())):
        return []
    members = zip(texts.tolist(), rows_of(codes), strict=True)
    return [Group(name, rows, ((heading, name),)) for name, rows in members]


def _are_phases(groups: Groups) -> bool:
    return any(re.match(PHASES, group.name) for group in groups)


def _are_interleaved(codes: np.ndarray) -> bool:
    return bool((np.diff(codes) % (codes.max() + 1) == 1).sum() >= 0.9 * (len(codes) - 1))


def _values_jump(table: FileTable, changes: np.ndarray) -> bool:
    """Tell whether the main series moves far more where the label changes than anywhere else."""
    steps = pd.Series(np.abs(np.diff(table.values[:, main_first(table)[0]])))
    return bool(steps[changes].median() > 2 * steps[~changes].max())


def _groups_and_joined(table: FileTable, groups: Groups, joined_first: bool) -> Groups:
    """Return both the groups and all their rows joined, for when either could be meant."""
    if len(table.values) > limits.POINTS:
        return groups
    names = listing([group.name for group in groups])
    if joined_first:
        table.notes.append(f"The rows of {names} form one series. You can also open each part.")
        return whole_table(table) + groups
    table.notes.append(f"{names} are separate series. The last one listed joins them end to end.")
    return groups + whole_table(table)


def whole_table(table: FileTable) -> Groups:
    return [Group("", np.arange(len(table.values)))]
