"""What the API's requests and answers have in common."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from app.models.content import MAX_LINE_LENGTH, MAX_TEXT_LENGTH
from app.text import clean_line, printable

_NO_NUL = r"^[^\x00]*$"

Id = Annotated[int, Field(ge=1, le=999_999_999)]
Text = Annotated[str, Field(max_length=MAX_TEXT_LENGTH, pattern=_NO_NUL), AfterValidator(printable)]
# Cleaned as the pages' fields clean it, so that a ledger reference is the same through both.
Line = Annotated[
    str,
    Field(max_length=MAX_LINE_LENGTH, pattern=_NO_NUL),
    AfterValidator(clean_line),
]


class Request(BaseModel):
    # A misspelt name is refused, and not ignored.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


class Answer(BaseModel):
    model_config = ConfigDict(from_attributes=True, use_attribute_docstrings=True)


class Problem(Answer):
    message: str
    field: str | None = None
    """The input to mend, where there is one."""
