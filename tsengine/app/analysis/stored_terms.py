"""A regression term as a field of a record, and so of a link or a saved analysis."""

from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator, TypeAdapter

from tsengine.models.terms import TERM_TYPES, Term

_TERMS = {name.lower(): TypeAdapter(kind) for name, kind in TERM_TYPES.items()}


def _read(value: Any) -> Term:
    if isinstance(value, Term):
        return value
    if not (isinstance(value, dict) and str(value.get("type")) in _TERMS):
        raise ValueError(f"A term's type is one of {', '.join(_TERMS)}")
    return _TERMS[value["type"]].validate_python(value)


def _write(term: Term) -> dict[str, Any]:
    name = type(term).__name__.lower()
    return {"type": name, **_TERMS[name].dump_python(term, exclude_defaults=True)}


AnyTerm = Annotated[Term, PlainValidator(_read), PlainSerializer(_write)]
