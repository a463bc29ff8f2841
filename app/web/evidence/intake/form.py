"""The setup form. Its fields are named `<part>-<input>` for files, and `option-<name>`."""

from collections.abc import Callable
from typing import Any

from wtforms import Field, IntegerField, RadioField, SelectField
from wtforms.fields import SelectChoice
from wtforms.validators import NumberRange, Optional

from app.errors import InputError, Refusal
from app.evidence.choosing import Tables
from app.evidence.kinds import Computed
from app.evidence.options import Input, Option
from app.models.proposals import Purpose, Upload
from app.services.templating import day
from app.tables.profile import Profile
from app.tables.source import MAX_ROWS, Layout
from app.web.core.failures import is_autosave
from app.web.core.forms import EditForm, with_fields
from app.web.core.uploads import proposal_file
from app.web.evidence.intake.controls import control_for, data_for, value_in
from app.workflow.evidence.computations import Chosen
from app.workflow.evidence.intake import is_readable, without_outdated
from app.workflow.evidence.setups import Setup

_LAYOUTS = [
    SelectChoice(Layout.LONG, "One row for each label"),
    SelectChoice(Layout.ANNOTATOR_COLUMNS, "A row for each item, and a column for each annotator"),
    SelectChoice(Layout.ITEM_COLUMNS, "A row for each annotator, and a column for each item"),
]


class SetupForm(EditForm):
    kind: Computed
    # What it was drawn for.
    tables: Tables
    setup: Setup

    def has_news(self, field: Field) -> bool:
        """What a redrawing changes is mostly the proposals that follow from a new table."""
        return not is_autosave() and super().has_news(field)

    def part(self, part: str, of: Input | Option) -> Any:
        name = f"{part}-{of.name}"
        return self[name] if name in self else None

    def asked(self) -> list[Option]:
        return [option for option in self.kind.options if self.part("option", option)]

    def merge(self) -> None:
        """A new file is one more way of choosing among the uploads."""
        for wanted in self.kind.inputs:
            file, earlier = self.part("file", wanted), self.part("upload", wanted)
            if file.data:
                chosen = SelectChoice(str(file.data.upload_id), file.data.name)
                earlier.data, earlier.raw_data, file.data = chosen.value, [chosen.value], None
                if all(each.value != chosen.value for each in earlier.choices):
                    earlier.choices = [*earlier.choices, chosen]
        super().merge()

    def chosen_setup(self) -> Setup:
        inputs = {}
        for wanted in self.kind.inputs:
            parts = (self.part(part, wanted) for part in ("upload", "sheet", "header", "layout"))
            upload, sheet, header, layout = parts
            before = self.setup.inputs.get(wanted.name) or Chosen(0)
            if upload.data:
                inputs[wanted.name] = Chosen(
                    int(upload.data),
                    sheet.data if sheet else before.sheet,
                    header.data if header else before.header_row,
                    Layout(layout.data) if layout else Layout.LONG,
                )
        options = {each.name: value_in(self.part("option", each), each) for each in self.asked()}
        shown = None if inputs == self.setup.inputs else self.setup.inputs
        options = without_outdated(self.tables, self.setup, self.setup.options | options)
        return Setup(inputs=inputs, options=options, inputs_shown=shown)

    def refuse(self, problems: dict[str, str]) -> None:
        """Each problem is keyed by its field, or by the name of an option or an input."""
        for key, message in problems.items():
            names = (name for name in (key, f"option-{key}", f"file-{key}") if name in self)
            self.blame(InputError(message, field=next(names, None)))
        if problems:
            raise Refusal("That was not done. Your choices are saved, and need mending.")


def setup_form(
    tables: Tables, setup: Setup, uploads: list[Upload], load: Callable[[], Setup]
) -> SetupForm:
    kind = tables.kind
    fields: dict[str, Any] = {}
    for wanted in kind.inputs:
        chosen, profile = setup.inputs.get(wanted.name), tables.profiles.get(wanted.name)
        label = f"Upload a file of {wanted.label.lower()}"
        fields[f"file-{wanted.name}"] = proposal_file(label, Purpose.TABLE)
        fields[f"upload-{wanted.name}"] = _earlier_uploads(chosen, uploads)
        if chosen and profile:
            fields |= _reading_fields(wanted, chosen, profile)
    for option in kind.options if is_readable(tables, setup) else ():
        if tables.applies(option) and (control := control_for(option, tables, setup.options)):
            fields[f"option-{option.name}"] = control

    def values() -> dict[str, Any]:
        stored = load()
        data: dict[str, Any] = {
            name: data_for(fields[name], stored.options.get(option.name, option.default))
            for option in kind.options
            if (name := f"option-{option.name}") in fields
        }
        for name, chosen in stored.inputs.items():
            data[f"upload-{name}"], data[f"sheet-{name}"] = chosen.upload_id, chosen.sheet
            data[f"header-{name}"], data[f"layout-{name}"] = chosen.header_row, chosen.layout
        return data

    form_class: type[SetupForm] = with_fields(SetupForm, fields)
    form_class.kind, form_class.tables, form_class.setup = kind, tables, setup
    return form_class.editing(values)


def _earlier_uploads(chosen: Chosen | None, uploads: list[Upload]) -> Field:
    choices = [SelectChoice("", "None")]
    names = [upload.name for upload in uploads]
    for place, upload in enumerate(uploads):
        # The newest comes first, and goes by its name alone.
        newer = names[:place].count(upload.name)
        age = f" (earlier version {newer}, of {day(upload.created_at)})" if newer else ""
        choices.append(SelectChoice(str(upload.id), upload.name + age))
    return SelectField(
        "File in use" if chosen else "Or use an earlier upload",
        choices=choices,
        default="",
        invalid_choice_message="That file is no longer there. Upload it again.",
    )


def _reading_fields(wanted: Input, chosen: Chosen, profile: Profile) -> dict[str, Field]:
    fields = {}
    if len(profile.sheets) > 1:
        sheets = [SelectChoice(sheet, sheet) for sheet in profile.sheets]
        fields[f"sheet-{wanted.name}"] = SelectField("Sheet", choices=sheets, validate_choice=False)
    if profile.error or chosen.header_row is not None:
        message = f"Give a row's number, up to {MAX_ROWS:,}, or 0."
        fields[f"header-{wanted.name}"] = IntegerField(
            "Row with the column names",
            [Optional(), NumberRange(0, MAX_ROWS, message)],
            description="0 if there is none.",
        )
    if wanted.may_be_wide and not profile.error:
        fields[f"layout-{wanted.name}"] = RadioField(
            "Layout", choices=_LAYOUTS, default=Layout.LONG
        )
    return fields
