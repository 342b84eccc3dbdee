"""The sentences, tables and plots that make up a model's summary or a page."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple, Self

import pandas as pd

COEFFICIENT_HEADINGS = {"estimate": "Estimate", "std_error": "Standard error", "p_value": "p-value"}


class Remedy(NamedTuple):
    """A button beside a caveat. It makes these choices, or opens the page that has the control."""

    label: str
    choices: Mapping[str, object] | None = None
    page: str | None = None


MORE_HISTORY = Remedy("Load more history", page="data")
CHANGE_TERMS = Remedy("Change the terms", page="model")


class Caveat(str):
    """A note that changes the answer, and so stands out. Other notes are folded away.

    It is a string, so that it can be kept among a result's other `notes`.
    """

    remedies: tuple[Remedy, ...]

    def __new__(cls, words: str, *remedies: Remedy) -> Self:
        caveat = super().__new__(cls, words)
        caveat.remedies = remedies
        return caveat


class Text(NamedTuple):
    kind: Literal["finding", "heading", "plain", "note", "problem", "equation"]
    words: str  # never markup, but for an equation's LaTeX


class Table(NamedTuple):
    title: str  # also a sheet's name: at most 31 characters, and never a user's text
    frame: pd.DataFrame
    printed: int | None = None  # how many rows the report shows, if not all
    inline: bool = False  # one row, which a page writes as a line
    decimals: int | None = None  # for a page to show, where rounding would hide the data's own
    hidden: tuple[str, ...] = ()  # columns for which a page has no room


class Tile(NamedTuple):
    label: str
    value: str  # with its unit
    detail: str = ""


class Tiles(NamedTuple):
    """Key figures, side by side."""

    row: tuple[Tile, ...]


class Plot(NamedTuple):
    """Lines over time, for a model to show without knowing how charts are drawn."""

    alt: str
    parts: Mapping[str, pd.DataFrame]  # one above the other, by title: a line for each column
    marks: pd.Series | None = None  # points picked out on the first part


Blocks = Iterator[Text | Table | Plot]


class ModelTab(NamedTuple):
    """A tab that a model adds to the Model page."""

    caption: str
    blocks: Blocks


def notes(*lines: str) -> Iterator[Text]:
    """Yield each line once as a note or a problem, leaving out the empty ones."""
    for line in dict.fromkeys(lines):
        if line:
            yield Text("problem" if isinstance(line, Caveat) else "note", line)


def figures(title: str, values: Mapping[str, float]) -> Table:
    return Table(title, pd.DataFrame(values, [""]), inline=True)
