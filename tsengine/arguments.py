"""Checks on the arguments of public functions. Each returns a plain Python value."""

from collections.abc import Collection
from numbers import Real
from reprlib import repr as shortened
from typing import Any

from tsengine.errors import AnalysisError


def refusal(what: str, wanted: str, value: object) -> AnalysisError:
    return AnalysisError(f"{what} must be {wanted}, not {shortened(value)}.")


def is_within(value: Any, low: float, high: float) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and low <= value <= high  # type: ignore[operator]


def real(what: str, value: Any, low: float, high: float) -> float:
    if not is_within(value, low, high):
        raise refusal(what, f"a number from {low:,} to {high:,}", value)
    return float(value) if value % 1 else int(value)


def whole(what: str, value: Any, low: int, high: int) -> int:
    if not is_within(value, low, high) or value % 1:
        raise refusal(what, f"a whole number from {low:,} to {high:,}", value)
    return int(value)


def wholes(what: str, values: Any, low: int, high: int, fewest: int = 1) -> tuple[int, ...]:
    """Check whole numbers, and sort them without repeats so that equal choices compare equal."""
    if not isinstance(values, tuple | list | range | set) or len(values) < fewest:
        raise refusal(what, f"a list of whole numbers from {low:,} to {high:,}", values)
    return tuple(sorted({whole(f"Each of {what.lower()}", value, low, high) for value in values}))


def one_of(what: str, value: Any, options: Collection[str]) -> str:
    if not (isinstance(value, str) and value in options):
        raise refusal(what, f"one of {', '.join(options)}", value)
    return str(value)


def set_frozen_fields(record: object, **fields: object) -> None:
    """Store checked values on a frozen dataclass, from its `__post_init__`."""
    for name, value in fields.items():
        object.__setattr__(record, name, value)
