"""Short explanations of the terms on the pages, each written once in glossary.toml."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple


class Entry(NamedTuple):
    text: str
    pages: list[str]
    spelt: str = ""  # a pattern that finds it in a sentence, if its name will not


@cache
def entries() -> dict[str, Entry]:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return {name: Entry(**table[name]) for name in sorted(table, key=str.lower)}


def explain(*names: str) -> str:
    """Markdown."""
    return "\n\n".join(f"**{name}.** {entries()[name].text}" for name in names)


def on_page(page: str) -> list[str]:
    return [name for name, entry in entries().items() if page in entry.pages]


def search(words: str) -> list[str]:
    """Terms with the words in their name, then those with them in their explanation."""

    def holds(text: str) -> bool:
        return re.sub(r"\W", "", words.lower()) in re.sub(r"\W", "", text.lower())

    found = [name for name, entry in entries().items() if holds(name + entry.text)]
    return sorted(found, key=lambda name: not holds(name))


def mentioned_in(sentence: str) -> list[str]:
    return [
        name
        for name, entry in entries().items()
        if re.search(rf"\b({entry.spelt or re.escape(name)})s?\b", sentence, re.IGNORECASE)
    ]
