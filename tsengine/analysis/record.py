"""Frozen, validated records: the base of the choices, and of what is stored with them."""

from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    TypeAdapter,
    ValidationError,
)

from tsengine.errors import AnalysisError
from tsengine.models.regression import TERM_TYPES, Term

Name = Annotated[str, Field(max_length=1000)]
_TERMS = {name.lower(): TypeAdapter(kind) for name, kind in TERM_TYPES.items()}


def _read_term(value: Any) -> Term:
    if isinstance(value, Term):
        return value
    if not (isinstance(value, dict) and str(value.get("type")) in _TERMS):
        raise ValueError(f"A term's type is one of {', '.join(_TERMS)}")
    return _TERMS[value["type"]].validate_python(value)


def _write_term(term: Term) -> dict[str, Any]:
    name = type(term).__name__.lower()
    return {"type": name, **_TERMS[name].dump_python(term, exclude_defaults=True)}


def whole(value: Any) -> Any:
    return int(value) if isinstance(value, str) else value  # in an address, everything is text


AnyTerm = Annotated[Term, PlainValidator(_read_term), PlainSerializer(_write_term)]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def but(self, **changes: Any) -> Self:
        """A changed copy, validated."""
        try:
            return type(self)(**dict(self) | changes)
        except ValidationError as error:
            raise AnalysisError(first_problem(error)) from error


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    if problem["type"] == "json_invalid":
        return "It is not complete JSON."
    name = next((part for part in reversed(problem["loc"]) if isinstance(part, str)), "choice")
    return f"The {name[:40]} cannot be {str(problem['input'])[:40]}. {problem['msg']}."
