"""Form fields that read what people really type, and lose none of it."""

import re
from collections.abc import Iterable
from decimal import Decimal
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

from app.models.content import MAX_TEXT_LENGTH
from app.services.templating import words

MAX_LINE_LENGTH = 300
_MAX_AMOUNT = Decimal(10) ** 13
# Thousands may be set apart. One or two final digits after a point or a comma are hundredths.
_AMOUNT = re.compile(
    r"(?P<whole>\d+|\d{1,3}(?:[, '’]\d{2,3})*[, '’]\d{3}|\d{1,3}(?:\.\d{3})+(?=,))"
    r"(?:[.,](?P<fraction>\d{1,2}))?",
    re.ASCII,
)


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
        typed = " ".join("".join(valuelist).split()).strip("$€£¥₹ ")
        if not typed:
            return
        if (match := _AMOUNT.fullmatch(typed)) is None:
            raise ValueError(f"“{typed}” is not an amount. Write it like 48,500 or 48500.50.")
        amount = Decimal(f"{re.sub(r'[^0-9]', '', match['whole'])}.{match['fraction'] or 0}")
        if amount >= _MAX_AMOUNT:
            raise ValueError("That amount is too large.")
        self.data = amount.quantize(Decimal("0.01"))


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
