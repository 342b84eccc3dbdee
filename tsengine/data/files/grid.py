"""The cells of a sheet as text, whatever kind of file they came from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tsengine.data.files import limits

ABSENT = -1  # the id of a cell past the end of a short row; it reads as ""


@dataclass(frozen=True)
class Grid:
    """A table of text. Each text is stored once and `ids` arranges them, so slices copy none."""

    texts: pa.Array
    ids: np.ndarray
    separator: str = ""  # empty for files that store numbers as numbers
    encoding: str | None = None  # of text that is not plain ASCII
    rows_above: int = 0  # in its sheet, where the grid is one of several tables

    @classmethod
    def of(cls, texts: Sequence[pa.Array], ids: np.ndarray, separator: str = "") -> "Grid":
        if sum(map(len, texts)) < 1000 * len(texts):  # too short to be worth trimming one by one
            texts = [pa.concat_arrays(texts)]
        return cls(pa.concat_arrays([*map(_trimmed, texts), pa.array([""])]), ids, separator)

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[str]] | pa.ListArray, separator: str = "") -> "Grid":
        lists = rows if isinstance(rows, pa.Array) else pa.array(rows, pa.list_(pa.string()))
        lengths = lists.value_lengths().to_numpy()
        ids = blank_ids(len(lengths), lengths.max(initial=0))
        ids[np.arange(ids.shape[1]) < lengths[:, None]] = np.arange(lengths.sum())
        return cls.of([lists.flatten()], ids, separator)

    @property
    def height(self) -> int:
        return self.ids.shape[0]

    @property
    def width(self) -> int:
        return self.ids.shape[1]

    def transposed(self) -> "Grid":
        return replace(self, ids=self.ids.T)

    def rows(self, which: Any) -> "Grid":
        return replace(self, ids=self.ids[as_slice(which)])

    def columns(self, which: Any) -> "Grid":
        return self.transposed().rows(which).transposed()

    def column(self, number: int) -> pa.Array:
        return replace(self, ids=self.ids[:, number, None]).cells()

    def cells(self) -> pa.Array:
        """Return all the cells, column after column. `shaped` restores the grid's shape."""
        ids = as_slice(self.ids.ravel(order="F"))
        if isinstance(ids, slice):
            return self.texts[ids]
        return self.texts.take(np.where(ids == ABSENT, len(self.texts) - 1, ids))

    def shaped(self, per_cell: Any) -> np.ndarray:
        return np.asarray(per_cell).reshape(self.ids.shape, order="F")

    def text(self) -> np.ndarray:
        return self.shaped(self.cells())

    def matches(self, pattern: str) -> np.ndarray:
        return self.shaped(matches(self.cells(), pattern))

    def sample(self, size: int = 200) -> np.ndarray:
        """Return the numbers of the first rows, and of as many again spread over the rest."""
        spread = np.linspace(0, self.height - 1, min(size, self.height)).astype(int)
        return np.union1d(np.arange(min(size, self.height)), spread)

    def preview(self) -> pd.DataFrame:
        corner = self.rows(slice(30)).columns(slice(20))
        frame = pd.DataFrame(corner.text(), index=range(1, corner.height + 1), dtype=str)
        return frame.rename(columns=lambda number: str(number + 1)).map(lambda cell: cell[:200])


def _trimmed(cells: pa.Array) -> pa.Array:
    """Strip spaces from both ends of each cell. Most columns have none, and are not copied."""
    bounds, buffer = as_buffers(cells)
    text = np.frombuffer(buffer or b"", np.int8)  # bytes beyond ASCII are negative
    if text.min(initial=127) > ord(" "):
        return cells
    ends = (text.take(places, mode="clip") for places in (bounds[:-1], bounds[1:] - 1))
    if all(letters.min(initial=127) > ord(" ") for letters in ends):
        return cells
    return pc.utf8_trim(cells, " \t\r\n\xa0\ufeff\u200b")


def as_slice(which: Any) -> Any:
    """Turn consecutive numbers into a slice, which avoids a copy. Leave anything else as it is."""
    if isinstance(which, np.ndarray) and which.dtype != bool and len(which) and which[0] >= 0:
        spans = which[-1] - which[0] == len(which) - 1
        if spans and (which[1:] > which[:-1]).all():
            return slice(which[0], which[-1] + 1)
    return which


def blank_ids(height: int, width: int) -> np.ndarray:
    limits.require_shape(int(height), int(width))
    return np.full((height, width), ABSENT, dtype=np.int32, order="F")


def matches(cells: pa.Array, pattern: str) -> np.ndarray:
    """Tell which cells match the pattern from start to end."""
    return np.asarray(pc.match_substring_regex(cells, f"^(?:{pattern})$"))


def distinct(cells: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """Factorise cells into their distinct texts, in order of appearance, and a code for each."""
    encoded = cells.dictionary_encode()
    return encoded.dictionary, encoded.indices.to_numpy()


def refined(groups: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Number the combinations of two sets of codes, in order of appearance."""
    return pd.factorize(groups * (int(codes.max()) + 1) + codes)[0]


def rows_of(codes: np.ndarray) -> list[np.ndarray]:
    """Return the rows that hold code 0, the rows that hold code 1, and so on."""
    return np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum())[:-1]


def as_buffers(cells: pa.Array) -> tuple[np.ndarray, pa.Buffer]:
    """Return the offsets of the cells and the buffer that holds their text, without copying."""
    _, offsets, text = cells.buffers()
    return np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset), text


def as_bytes(cells: pa.Array) -> tuple[np.ndarray, bytes]:
    """Return the offsets of the cells and their text as bytes, which are far faster to edit."""
    bounds, text = as_buffers(cells)
    return bounds - bounds[0], text[bounds[0] : bounds[-1]].to_pybytes()


def as_cells(bounds: np.ndarray, text: bytes) -> pa.Array:
    return pa.StringArray.from_buffers(len(bounds) - 1, pa.py_buffer(bounds), pa.py_buffer(text))


def translated(cells: pa.Array, old: bytes, new: bytes) -> pa.Array:
    bounds, text = as_bytes(cells)
    return as_cells(bounds, text.translate(bytes.maketrans(old, new)))


def normalised(cells: pa.Array) -> pa.Array:
    """Normalise Unicode digits and spaces, and replace each raised footnote mark with a star."""
    if np.all(pc.string_is_ascii(cells)):
        return cells
    return pc.utf8_normalize(pc.replace_substring_regex(cells, r"\p{No}+⁾?\)?", "*"), "NFKC")


def last_marked(marked: np.ndarray) -> np.ndarray:
    """Return the latest marked position up to each one, or 0, to fill merged cells forward."""
    return np.maximum.accumulate(np.where(marked, np.arange(len(marked)), 0))
