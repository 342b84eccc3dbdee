"""Frozen, validated records: the base of the choices, and of what is stored with them."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tsengine.errors import AnalysisError

Name = Annotated[str, Field(max_length=1000)]


def as_int(value: Any) -> Any:
    """Convert text to an integer, since every value in a URL is text."""
    return int(value) if isinstance(value, str) else value


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def but(self, **changes: Any) -> Self:
        """Return a validated copy with these changes."""
        try:
            return type(self)(**dict(iter(self)) | changes)  # `dict` would call a field "keys"
        except ValidationError as error:
            raise AnalysisError(first_problem(error)) from error


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    if problem["type"] == "json_invalid":
        return "Its contents are not valid JSON."
    name = next((part for part in reversed(problem["loc"]) if isinstance(part, str)), "choice")
    return f"The {name[:40]} cannot be {str(problem['input'])[:40]}. {problem['msg']}."
