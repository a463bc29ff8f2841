"""Form fields that read what people really type, and lose none of it."""

from collections.abc import Iterable
from typing import Any

from wtforms import (
    Field,
    IntegerField,
    SelectMultipleField,
    StringField,
    TextAreaField,
    ValidationError,
)
from wtforms.fields import SelectChoice
from wtforms.form import BaseForm
from wtforms.validators import InputRequired
from wtforms.widgets import CheckboxInput, HiddenInput, ListWidget, TextInput

from app.errors import InputError
from app.models.content import MAX_LINE_LENGTH, MAX_TEXT_LENGTH
from app.services.templating import words
from app.workflow.amounts import read_amount


def needed(message: str = "This is needed.") -> InputRequired:
    return InputRequired(message)


def choices_of(values: Iterable[str]) -> list[SelectChoice]:
    return [SelectChoice(str(value), words(value)) for value in values]


class _Typed(StringField):
    """The limit is not given to the browser, which would cut a pasted text without a word."""

    limit = MAX_TEXT_LENGTH

    def __init__(self, *args: Any, readers: str = "", **kwargs: Any) -> None:
        super().__init__(*args, **{"default": "", **kwargs})
        # Who will read what is written here.
        self.readers = readers

    def process_formdata(self, valuelist: list[str]) -> None:
        if valuelist:
            self.data = self.tidy(valuelist[0].replace("\0", ""))

    def tidy(self, text: str) -> str:
        return "\n".join(text.splitlines()).strip()

    def pre_validate(self, form: BaseForm) -> None:
        length = len(self.data or "")
        if length > self.limit:
            raise ValidationError(f"This has {length:,} characters. The limit is {self.limit:,}.")
        if self.flags.required and not length and self.raw_data and self.raw_data[0]:
            raise ValidationError("This is needed.")


class LineField(_Typed):
    limit = MAX_LINE_LENGTH

    def tidy(self, text: str) -> str:
        return " ".join(text.split())


class TextField(_Typed, TextAreaField):
    pass


class MoneyField(Field):
    widget = TextInput()
    data: Any

    def _value(self) -> str:
        if self.raw_data:
            return str(self.raw_data[0])
        return "" if self.data is None else f"{self.data:,.2f}".removesuffix(".00")

    def process_formdata(self, valuelist: list[str]) -> None:
        self.data = None
        try:
            self.data = read_amount("".join(valuelist))
        except InputError as error:
            raise ValueError(str(error)) from error


class HiddenNumber(IntegerField):
    """An id or a version that the page carries back, to say what the person was looking at."""

    widget = HiddenInput()
    data: Any

    def pre_validate(self, form: BaseForm) -> None:
        if self.data is not None and not 0 <= self.data < 2**31:
            raise ValidationError("This form is damaged. Open it again.")

    def replace(self, value: int | None) -> None:
        self.data, self.raw_data = value, None


class CheckboxesField(SelectMultipleField):
    widget = ListWidget(prefix_label=False)
    option_widget = CheckboxInput()
