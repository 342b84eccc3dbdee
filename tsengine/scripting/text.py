"""Comments and rows of values, for Python and R alike."""

import textwrap
from collections.abc import Iterator

from tsengine import memory

Lines = Iterator[str]
WIDTH = 84
BYTES_A_WORD = 200


def printable(text: object) -> str:
    """Replace line breaks, control characters and direction marks with spaces."""
    return "".join(letter if letter.isprintable() else " " for letter in str(text))


def comment(text: object) -> str:
    return textwrap.fill(printable(text), 92, initial_indent="# ", subsequent_indent="# ")


def require_words(count: int) -> None:
    memory.require(BYTES_A_WORD * count, f"Writing {count:,} values into the script")


def in_rows(words: list[str]) -> list[str]:
    """Join words into short lines, since R's console cuts a line off at 4,095 bytes."""
    count = max(1, WIDTH // (2 + max(map(len, words))))
    return [", ".join(words[i : i + count]) for i in range(0, len(words), count)]
