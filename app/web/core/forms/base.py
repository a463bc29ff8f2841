"""What every form has: its refusals, its files and rows, and what its page showed."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from flask_wtf import FlaskForm
from wtforms import Field, FieldList, Form, FormField, PasswordField

from app.errors import Refusal
from app.web.core.fields import LineField, MoneyField, TextField, needed
from app.web.core.forms.rows import Rows
from app.web.core.shown import Change
from app.web.core.signed import SignedField
from app.web.core.uploads import UploadField


class PageForm(FlaskForm):
    # The facts that the page showed of what its step acts on.
    shown = SignedField()

    # Set on a form that ticks entries of a list. One that came or went since is not acted on.
    acts_on_ticked = False
    autosaves = is_saved = False
    # Set once a template has drawn it. A refused form that none draws is shown by the page's frame.
    is_drawn = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.changes: list[Change] = []
        # Why a field could not be read. A step may find more at fault that can still be saved.
        self.invalid: dict[str, str] = {}
        # What was written in fields that the form no longer has, by their names.
        self.strays: dict[str, str] = {}

    def note_drawn(self) -> str:
        self.is_drawn = True
        return ""

    @property
    def writing(self) -> list[tuple[str, str]]:
        """The label and text of all that was written in it."""
        typed = (each for each in inputs_of(self) if isinstance(each, LineField | TextField))
        labelled = [(field.label.text, field.data) for field in typed if field.data]
        return labelled + [("", text) for text in self.strays.values()]

    def validate(self, extra_validators: Any = None) -> bool:
        is_valid: bool = super().validate(extra_validators)
        self.invalid = {field.name: field.errors[0] for field in inputs_of(self) if field.errors}
        return is_valid

    def blame(self, refusal: Refusal) -> None:
        """Show a refusal beside the field that it names, or else above the form."""
        if refusal.field and refusal.field in self:
            field = self[refusal.field]
            field.errors = [*field.errors, str(refusal)]
        else:
            self.form_errors.append(str(refusal))

    def count_in(self, currency: str) -> None:
        """Have its amounts refuse any other currency."""
        for field in inputs_of(self):
            if isinstance(field, MoneyField):
                field.currency = currency

    @property
    def row_lists(self) -> list[Rows]:
        return [field for field in self if isinstance(field, Rows)]

    @property
    def uploads(self) -> list[UploadField]:
        return [field for field in self if isinstance(field, UploadField)]

    def take_files(self) -> None:
        """Store the files that came with it. Call this outside any transaction."""
        for field in self.uploads:
            field.take_in()

    @property
    def takes_files(self) -> bool:
        return any(getattr(field.widget, "input_type", "") == "file" for field in self)

    @property
    def holds_secret(self) -> bool:
        return any(isinstance(field, PasswordField) for field in self)

    @property
    def problems(self) -> dict[str, str]:
        """What stands in the way of saving each field, by its name."""
        return self.invalid


class ReasonForm(PageForm):
    reason = TextField("Reason", [needed("Give a reason.")])


def with_fields[AnyForm: Form](
    form_class: type[AnyForm], fields: Mapping[str, Any]
) -> type[AnyForm]:
    """A form with further fields, such as one for each of a round's criteria."""
    return type(form_class.__name__, (form_class,), dict(fields))


def inputs_of(fields: Iterable[Field]) -> Iterator[Any]:
    """Every field that a person fills in, however deep in rows and subforms."""
    for field in fields:
        if isinstance(field, Rows):
            for row in field:
                yield from inputs_of(row)
        elif isinstance(field, FieldList | FormField):
            yield from inputs_of(field)
        elif getattr(field.widget, "input_type", "") != "hidden":
            yield field
