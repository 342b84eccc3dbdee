"""Short explanations of the terms on the pages, each written once in glossary.toml."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from tsengine.resources import toml_beside

ENDINGS = ("ies", "ity", "ing", "ion", "ive", "ed", "ly", "al", "or", "s", "y", "e")
GREEK = {  # Unicode spells λ "lamda"
    code: f" {unicodedata.name(chr(code)).split()[-1].lower().replace('lamda', 'lambda')} "
    for code in range(ord("α"), ord("ω") + 1)
}
SHORTEST_STEM = 4
SHORTEST_SINGULAR = 3  # as of "lags"


class Definition(NamedTuple):
    text: str
    pages: list[str]
    spelt: str = ""  # a pattern that finds the term in a sentence, if its name does not
    synonyms: Sequence[str] = ()  # other words that people search for


@cache
def entries() -> dict[str, Definition]:
    table = toml_beside(__file__)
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
    if not wanted:
        return []
    titles = {name: [name, *entry.synonyms] for name, entry in entries().items()}
    found = [name for name in titles if wanted in map(_stems, titles[name])]
    found += [name for name in titles if _matches([name], wanted)]
    found += [name for name in titles if _matches(titles[name], wanted)]
    found += [name for name in titles if _matches([*titles[name], entries()[name].text], wanted)]
    return list(dict.fromkeys(found)) or [n for n in titles if set(_stems(n)) <= set(wanted)]


def _words(text: str) -> list[str]:
    """Split text into lower-case words without accents. Greek letters become their names."""
    text = re.sub("[₀-₉]|(?<=σ)²", "", text)  # φ₁ is a φ
    letters = unicodedata.normalize("NFKD", text).lower().translate(GREEK)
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


def _matches(texts: list[str], stems: list[str]) -> bool:
    """Tell whether each stem begins a word, or several words written as one, like "boxcox"."""
    words = _words(" ".join(texts))
    runs = ["".join(words[i : i + 3]) for i in range(len(words))]
    return all(any(run.startswith(stem) for run in runs) for stem in stems)


def mentioned_in(sentence: str) -> list[str]:
    return [
        name
        for name, entry in entries().items()
        if re.search(rf"\b({entry.spelt or re.escape(name)})s?\b", sentence, re.IGNORECASE)
    ]
