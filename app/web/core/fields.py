"""Form fields that read what people really type, and lose none of it."""

from collections.abc import Iterable
from datetime import date
from typing import Any

from wtforms import (
    DateField,
    Field,
    SelectMultipleField,
    StringField,
    TextAreaField,
    ValidationError,
)
from wtforms.fields import SelectChoice
from wtforms.form import BaseForm
from wtforms.validators import InputRequired
from wtforms.widgets import CheckboxInput, ListWidget, TextInput

from app.errors import InputError
from app.models.content import MAX_LINE_LENGTH, MAX_TEXT_LENGTH
from app.services.templating import words
from app.text import clean_line, clean_text
from app.workflow.core.amounts import read_amount, require_currency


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

    def process_data(self, value: str | None) -> None:
        # As it will come back from the page, so that it does not then look changed.
        self.data = self.tidy(value or "")

    def process_formdata(self, valuelist: list[str]) -> None:
        if valuelist:
            self.data = self.tidy(valuelist[0])

    def tidy(self, text: str) -> str:
        return clean_text(text)

    def pre_validate(self, form: BaseForm) -> None:
        length = len(self.data or "")
        if length > self.limit:
            raise ValidationError(f"This has {length:,} characters. The limit is {self.limit:,}.")
        if self.flags.required and not length and self.raw_data and self.raw_data[0]:
            raise ValidationError("This is needed.")


class LineField(_Typed):
    limit = MAX_LINE_LENGTH

    def tidy(self, text: str) -> str:
        return clean_line(text)


class TextField(_Typed, TextAreaField):
    pass


class MoneyField(Field):
    widget = TextInput()
    data: Any
    # Set by its form's `count_in`.
    currency: str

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

    def pre_validate(self, form: BaseForm) -> None:
        try:
            require_currency(self._value() if self.data is not None else "", self.currency)
        except InputError as error:
            raise ValidationError(str(error)) from error


class DayField(DateField):
    def pre_validate(self, form: BaseForm) -> None:
        check_year(self.data)


def check_year(value: date | None) -> None:
    """A browser's date box reads a year typed as 27 as the year 27."""
    if value and not 2000 <= value.year <= 2200:
        raise ValidationError(f"Check the year: this says {value.year}. Give all four digits.")


class CheckboxesField(SelectMultipleField):
    widget = ListWidget(prefix_label=False)
    option_widget = CheckboxInput()
