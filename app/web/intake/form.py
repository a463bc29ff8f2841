"""The setup form. Its fields are named `<part>-<input>` for files, and `option-<name>`."""

from typing import Any

from flask import request
from wtforms import Field, IntegerField, RadioField, SelectField
from wtforms.fields import SelectChoice

from app.errors import InputError
from app.evidence.choosing import Tables
from app.evidence.kinds import Computed
from app.evidence.options import Input, Option
from app.models.proposals import Purpose, Upload
from app.services.templating import day
from app.tables.profile import Profile
from app.tables.source import MAX_ROWS, Layout
from app.web.common.forms import VersionedForm
from app.web.common.signed import SignedField
from app.web.common.uploads import UploadField
from app.web.intake.controls import control_for, data_for, typed_for
from app.workflow.artifacts.computations import Chosen
from app.workflow.artifacts.intake import Save, Setup, is_readable

_LAYOUTS = [
    SelectChoice(Layout.LONG, "One row for each label"),
    SelectChoice(Layout.ANNOTATOR_COLUMNS, "A row for each item, and a column for each annotator"),
    SelectChoice(Layout.ITEM_COLUMNS, "A row for each annotator, and a column for each item"),
]


class SetupForm(VersionedForm):
    # The files and choices that the page was drawn with, so that changes can be told from them.
    seen = SignedField()

    kind: Computed

    def part(self, part: str, of: Input | Option) -> Field | None:
        name = f"{part}-{of.name}"
        return self[name] if name in self else None  # noqa: SIM401 (a form has no `get`)

    def asked(self) -> list[Option]:
        return [option for option in self.kind.options if self.part("option", option)]

    def show(self, problems: dict[str, str]) -> None:
        """Each problem is keyed by its field, or by the name of an option or an input."""
        for key, message in problems.items():
            names = (name for name in (key, f"option-{key}", f"file-{key}") if name in self)
            self.blame(InputError(message, field=next(names, None)))

    def save(self) -> Save:
        return Save(version=self.version.data or 0, page=self.token.data or "")

    def seen_setup(self) -> Setup:
        return Setup.model_validate(self.seen.data or {})

    def chosen_setup(self, number: int, uploads: list[Upload]) -> tuple[Setup, dict[str, str]]:
        """What was posted, with its files stored, and the problems of what could not be taken."""
        setup, seen = Setup(), self.seen_setup()
        problems: dict[str, str] = {}
        for wanted in self.kind.inputs:
            file = self[f"file-{wanted.name}"]
            upload = file.store(number)
            if file.errors:
                problems[file.name] = file.errors[0]
            upload_id = upload.id if upload else request.form.get(f"upload-{wanted.name}", type=int)
            if upload_id is None:
                continue
            if not upload and all(each.id != upload_id for each in uploads):
                problems[file.name] = "That file is no longer there. Upload it again."
                continue
            typed = request.form.get(f"header-{wanted.name}", "").strip()
            header_row = int(typed) if typed.isdecimal() and len(typed) < 9 else None
            if typed and header_row is None:
                problems[f"header-{wanted.name}"] = (
                    f"“{typed}” is not a row's number. Give a number up to {MAX_ROWS:,}, or 0."
                )
            setup.inputs[wanted.name] = Chosen(
                upload_id,
                request.form.get(f"sheet-{wanted.name}"),
                header_row,
                request.form.get(f"layout-{wanted.name}", Layout.LONG, type=Layout),
            )
        asked = (option for option in self.kind.options if option.name in seen.options)
        for option in asked:
            setup.options[option.name] = typed_for(option, f"option-{option.name}")
        return setup, problems


def posted_form(kind: Computed) -> SetupForm:
    return _form_class(kind, {})()


def setup_form(tables: Tables, setup: Setup, uploads: list[Upload], version: int) -> SetupForm:
    fields: dict[str, Any] = {}
    for wanted in tables.kind.inputs:
        chosen, profile = setup.inputs.get(wanted.name), tables.profiles.get(wanted.name)
        if uploads:
            fields[f"upload-{wanted.name}"] = _earlier_uploads(chosen, uploads)
        if chosen and profile:
            fields |= _reading_fields(wanted, chosen, profile)
    seen = Setup(inputs=setup.inputs)
    data: dict[str, Any] = {"version": version}
    for option in tables.kind.options if is_readable(tables, setup) else ():
        if tables.applies(option) and (control := control_for(option, tables, setup.options)):
            name, value = f"option-{option.name}", setup.options.get(option.name, option.default)
            fields[name], data[name] = control, data_for(control, value)
            seen.options[option.name] = None if option.secret else value
    data["seen"] = seen.model_dump(mode="json")
    return _form_class(tables.kind, fields)(formdata=None, data=data)


def _form_class(kind: Computed, fields: dict[str, Any]) -> type[SetupForm]:
    files = {
        f"file-{wanted.name}": UploadField(
            f"Upload a file of {wanted.label.lower()}", Purpose.TABLE
        )
        for wanted in kind.inputs
    }
    return type("SetupForm", (SetupForm,), {"kind": kind, **files, **fields})


def _earlier_uploads(chosen: Chosen | None, uploads: list[Upload]) -> Field:
    choices = [SelectChoice("", "None")]
    names = [upload.name for upload in uploads]
    for place, upload in enumerate(uploads):
        # The newest comes first, and goes by its name alone.
        newer = names[:place].count(upload.name)
        age = f" (earlier version {newer}, of {day(upload.created_at)})" if newer else ""
        choices.append(SelectChoice(str(upload.id), upload.name + age))
    label = "File in use" if chosen else "Or use an earlier upload"
    return SelectField(label, choices=choices, default=str(chosen.upload_id) if chosen else "")


def _reading_fields(wanted: Input, chosen: Chosen, profile: Profile) -> dict[str, Field]:
    fields = {}
    if len(profile.sheets) > 1:
        sheets = [SelectChoice(sheet, sheet) for sheet in profile.sheets]
        fields[f"sheet-{wanted.name}"] = SelectField("Sheet", choices=sheets, default=chosen.sheet)
    if profile.error or chosen.header_row is not None:
        fields[f"header-{wanted.name}"] = IntegerField(
            "Row with the column names",
            description="0 if there is none.",
            default=chosen.header_row,
        )
    if wanted.may_be_wide and not profile.error:
        fields[f"layout-{wanted.name}"] = RadioField(
            "Layout", choices=_LAYOUTS, default=chosen.layout
        )
    return fields
