"""The forms on which a team writes its jury. Their choices come from its own table."""

from collections.abc import Callable, Iterable
from itertools import chain, repeat
from typing import Any
from zlib import crc32

from wtforms import IntegerField, SelectField
from wtforms.fields import SelectChoice
from wtforms.validators import NumberRange, Optional

from app.errors import InputError
from app.evidence.jury.roster import Roster
from app.evidence.jury.sheets import MAX_SEATS, MAX_SHEETS, USUAL_SEATS, Condition, Sheet, words_in
from app.evidence.options import Number
from app.web.core.fields import LineField, TextField
from app.web.core.forms import EditForm, Row, Rows, with_fields
from app.workflow.evidence.jury.authoring import Composition, Plan, PlannedSheet, Written

_READERS = "the panel"


class SeatsField(IntegerField):
    def __init__(self, label: str = "Seats", fewest: int = 0, **kwargs: Any) -> None:
        message = f"Give a whole number from {fewest} to {MAX_SEATS}."
        super().__init__(label, [Optional(), NumberRange(fewest, MAX_SEATS, message)], **kwargs)

    @property
    def seats(self) -> int:
        return max(self.data or 0, 0)


class AuthoredForm(EditForm):
    chosen_by = TextField(
        "Who chose this jury?",
        description="Roles or names, and how they decided.",
        readers=_READERS,
    )
    consulted = TextField(
        "Who was consulted?",
        description="Above all, people whom the model will affect. If nobody was, say so.",
        readers=_READERS,
    )


class PlannedSheetForm(Row):
    who = LineField("Who they are", description="For example: tenants who have faced eviction.")
    seats = SeatsField()
    reason = TextField("Why they have these seats", readers=_READERS)


class PlanForm(AuthoredForm):
    sheets = Rows(PlannedSheetForm)
    recruitment = TextField(
        "How will you recruit them?",
        description="Where you will find them, how many, and how they will be paid.",
        readers=_READERS,
    )

    def plan(self) -> Plan:
        sheets = [PlannedSheet(**row.data | {"seats": row.seats.seats}) for row in self.sheets]
        return Plan(**self.data | {"sheets": sheets, "row_keys": [row.key for row in self.sheets]})

    def mark_gaps(self) -> None:
        for row in self.sheets:
            if row.who.data or row.seats.seats or row.reason.data:
                for field in (row.who, row.seats, row.reason):
                    if not field.data:
                        field.errors = [*field.errors, "This is needed."]
        _refuse_if_marked(self)


class SheetForm(Row):
    seats = SeatsField(default=1)
    reason = TextField("Why they have these seats", readers=_READERS)
    words = LineField("Items that contain any of these words", description="Put commas between.")

    # The name of each attribute's field, set for each table.
    attribute_fields: dict[str, str] = {}

    def sheet(self) -> Sheet:
        chosen = {attribute: self[name].data for attribute, name in self.attribute_fields.items()}
        return Sheet(
            attributes={attribute: value for attribute, value in chosen.items() if value},
            seats=self.seats.seats,
            reason=self.reason.data,
            condition=Condition(words=words_in(self.words.data), category=self.category.data or ""),
        )


class CompositionForm(AuthoredForm):
    total = SeatsField("Seats in all", fewest=1, default=USUAL_SEATS)

    def composition(self) -> Composition:
        return Composition(
            sheets=[row.sheet() for row in self.sheets],
            row_keys=[row.key for row in self.sheets],
            chosen_by=self.chosen_by.data,
            consulted=self.consulted.data,
            total=self.total.data,
            shares={each.name: each.data for each in self if each.name.startswith("share_")},
        )

    def share_field(self, attribute: str, group: str) -> LineField:
        field: LineField = self[_field_name("share", attribute, group)]
        return field

    def typed_share(self, attribute: str, group: str) -> float:
        field = self.share_field(attribute, group)
        option = Number(name=field.name, label=f"The share of {group}", minimum=0, maximum=1e12)
        return float(option.settle(_without_marks(field.data)) or 0)

    def mark_gaps(self, roster: Roster) -> None:
        for row in self.sheets:
            sheet = row.sheet()
            if problem := roster.problem_with(sheet):
                row.seats.errors = [*row.seats.errors, f"This sheet {problem}."]
            if sheet.seats and not sheet.reason:
                row.reason.errors = [*row.reason.errors, "Give a reason."]
        _refuse_if_marked(self)


def plan_form(load: Callable[[], Plan]) -> PlanForm:
    return PlanForm.editing(lambda: _with_rows(plan := load(), map(dict, plan.sheets)))


def composition_form(roster: Roster, load: Callable[[], Composition]) -> CompositionForm:
    # A sheet may name what is no longer in the table. That stays in view, to be refused by name.
    sheets = [roster.spelt_as_here(sheet) for sheet in load().sheets]
    attributes = [*roster.attributes, *(name for sheet in sheets for name in sheet.attributes)]
    names = {attribute: _field_name("value", attribute) for attribute in attributes}
    row_fields: dict[str, Any] = {"attribute_fields": names}
    for attribute, name in names.items():
        used = [sheet.attributes.get(attribute, "") for sheet in sheets]
        row_fields[name] = _choice(attribute, "Any", _offered(roster, attribute), used)
    row_fields["category"] = _choice(
        "Items in this category",
        "Any",
        {category: category for category in roster.categories},
        [sheet.condition.category for sheet in sheets],
    )
    fields: dict[str, Any] = {
        _field_name("share", attribute, group.name): LineField(f"Share of {group.name}")
        for attribute in roster.attributes
        for group in roster.groups(attribute)
    }
    fields["sheets"] = Rows(with_fields(SheetForm, row_fields), limit=MAX_SHEETS)

    def row_of(sheet: Sheet) -> dict[str, Any]:
        chosen = {_field_name("value", name): value for name, value in sheet.attributes.items()}
        condition = {
            "words": ", ".join(sheet.condition.words),
            "category": sheet.condition.category,
        }
        return {"seats": sheet.seats, "reason": sheet.reason, **chosen, **condition}

    def values() -> dict[str, Any]:
        saved = load()
        rows = (row_of(roster.spelt_as_here(each)) for each in saved.sheets)
        return _with_rows(saved, rows) | saved.shares

    return with_fields(CompositionForm, fields).editing(values)


def _with_rows(saved: Written, rows: Iterable[dict[str, Any]]) -> dict[str, Any]:
    keys = chain(saved.row_keys, repeat(""))
    return dict(saved) | {"sheets": [row | {"key": next(keys)} for row in rows]}


def _offered(roster: Roster, attribute: str) -> dict[str, str]:
    """Each value that could fill a sheet, and the pool of those that could not."""
    if attribute not in roster.attributes:
        return {}
    return {
        group.name: f"{group.name} ({group.annotators:,})"
        for group in (*roster.groups(attribute, pooled=False), *roster.groups(attribute))
        if group.annotators >= roster.smallest_group
    }


def _choice(label: str, blank: str, offered: dict[str, str], used: Iterable[str]) -> Any:
    labels = {"": blank} | offered
    labels |= {value: value for value in used if value not in labels}
    choices = [SelectChoice(value, text) for value, text in labels.items()]
    return SelectField(label, choices=choices, default="", validate_choice=False)


def _field_name(prefix: str, *names: str) -> str:
    """The same for the same names, however the table's columns change while a form is open."""
    return f"{prefix}_{crc32(repr(names).encode()):08x}"


def _without_marks(typed: str) -> str:
    """Without a percent sign, or commas between thousands."""
    number = typed.replace("%", "").replace(" ", "")
    whole, *groups = number.partition(".")[0].split(",")
    is_thousands = whole != "0" and all(len(group) == 3 for group in groups)
    return number.replace(",", "") if is_thousands else number


def _refuse_if_marked(form: AuthoredForm) -> None:
    if any(row.errors for row in form.sheets):
        raise InputError("A sheet needs mending. The problem is marked below.")
