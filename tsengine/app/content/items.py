"""The things that a page is made of."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

import plotly.graph_objects as go

from tsengine.blocks import Caveat, Table, Text, Tiles

Item: TypeAlias = Text | Table | Tiles | go.Figure | list[go.Figure]  # a list stands side by side
Items = Iterator[Item]


class Panel(NamedTuple):
    """One tab. Its items are a generator, so only a tab that is looked at is computed."""

    caption: str
    items: Items
    in_report: bool = False  # a page's first panel is there anyway, and so is the open one


class Page(NamedTuple):
    finding: str  # a panel's own takes its place
    panels: Mapping[str, Panel]  # by an id that links hold, and that therefore never changes
    notes: Iterable[str] = ()
    values: Iterable[Table] = ()  # the numbers behind the charts
    problems: Iterable[str] = ()  # they stand above the chart

    def ranked(self) -> "Page":
        """Return the page with its caveats moved from the notes to the problems."""
        notes = list(self.notes)
        caveats = [note for note in notes if isinstance(note, Caveat)]
        rest = [note for note in notes if note not in caveats]
        return self._replace(notes=rest, problems=[*self.problems, *caveats])


def one_chart(draw: Callable[..., go.Figure], *arguments: object) -> Items:
    """Yield one chart lazily, so that it is drawn only when its panel is open."""
    yield draw(*arguments)


def two_abreast(figures: list[go.Figure]) -> Items:
    for start in range(0, len(figures), 2):
        yield figures[start : start + 2]


def is_empty(item: Item) -> bool:
    if isinstance(item, Table):
        return item.frame.empty
    if isinstance(item, Text):
        return not item.words
    return False
