"""Short explanations of the terms on the pages, each written once in glossary.toml."""

import re
import tomllib
import unicodedata
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

ENDINGS = ("ies", "ity", "ing", "ion", "ive", "ed", "ly", "al", "or", "s", "y", "e")
SHORTEST_STEM = 4
SHORTEST_SINGULAR = 3  # as of "lags"


class Definition(NamedTuple):
    text: str
    pages: list[str]
    spelt: str = ""  # a pattern that finds it in a sentence, if its name will not
    synonyms: Sequence[str] = ()  # what else people search for it by


@cache
def entries() -> dict[str, Definition]:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return {name: Definition(**table[name]) for name in sorted(table, key=str.lower)}


def explain(*names: str) -> str:
    """Return the definitions of these terms as Markdown."""
    return "\n\n".join(f"**{name}.** {entries()[name].text}" for name in names)


def on_page(page: str) -> list[str]:
    return [name for name, entry in entries().items() if page in entry.pages]


def search(query: str) -> list[str]:
    """Find the terms that match every word, ranked by name, then synonym, then definition.

    If none does, return the terms whose names occur in the query.
    """
    wanted = _stems(query)
    ranks = {}
    for name, entry in entries().items():
        if any(_stems(title) == wanted for title in (name, *entry.synonyms)):
            ranks[name] = 0
        elif _holds(name, wanted):
            ranks[name] = 1
        elif _holds(" ".join([name, *entry.synonyms]), wanted):
            ranks[name] = 2
        elif _holds(" ".join([name, *entry.synonyms, entry.text]), wanted):
            ranks[name] = 3
    if ranks:
        return sorted(ranks, key=ranks.__getitem__)
    return [name for name in entries() if set(_stems(name)) <= set(wanted)]


def _words(text: str) -> list[str]:
    """Split text into lower-case words without accents."""
    letters = unicodedata.normalize("NFKD", text.lower())
    return re.findall(r"[a-z0-9]+", re.sub(r"[\u0300-\u036f]", "", letters))


def _stem(word: str) -> str:
    """Strip a word's endings, so that "seasonality" matches "season", and "dummies" "dummy"."""
    for ending in ENDINGS:
        stem = word.removesuffix(ending)
        shortest = SHORTEST_SINGULAR if ending == "s" else SHORTEST_STEM
        if stem != word and len(stem) >= shortest:
            return _stem(stem)
    return word


def _stems(text: str) -> list[str]:
    return [_stem(word) for word in _words(text)]


def _holds(text: str, stems: list[str]) -> bool:
    """Tell whether each stem begins a word, or several words written as one, like "boxcox"."""
    words = _words(text)
    runs = ["".join(words[i : i + 3]) for i in range(len(words))]
    return all(any(run.startswith(stem) for run in runs) for stem in stems)


def mentioned_in(sentence: str) -> list[str]:
    return [
        name
        for name, entry in entries().items()
        if re.search(rf"\b({entry.spelt or re.escape(name)})s?\b", sentence, re.IGNORECASE)
    ]
