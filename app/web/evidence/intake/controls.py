"""The control that asks for each type of option, and how its answer is read."""

from collections.abc import Mapping
from typing import Any

from wtforms import Field, RadioField, SelectField
from wtforms.fields import SelectChoice

from app.evidence.choosing import Tables, as_list
from app.evidence.options import OUTCOME, Choice, Column, Model, Number, Option, Values
from app.evidence.outcomes import is_word
from app.services.templating import counted
from app.tables.spelling import shortened
from app.web.core.fields import CheckboxesField, LineField, TextField
from app.workflow.evidence.audits import allowed_models, why_no_models


def control_for(option: Option, tables: Tables, chosen: Mapping[str, Any]) -> Field | None:
    """None where there is nothing to choose from yet, or the table gives the answer.

    A choice is checked when the work starts, since a page may still hold one from the last table.
    """
    if option is OUTCOME and not chosen.get(option.name) and _are_words(tables.labels(chosen)):
        return None
    if isinstance(option, Column):
        return _for_column(option, tables)
    if isinstance(option, Values):
        return _for_values(option, tables.values_for(option, chosen))
    if isinstance(option, Model):
        return _for_model(option)
    if isinstance(option, Choice):
        choices = [SelectChoice(value, words) for value, words in option.choices.items()]
        if option.repeatable:
            return _among(option, choices)
        if option.default is None and not option.required:
            choices.append(SelectChoice("", "Not stated"))
        return RadioField(
            option.label, description=option.help, choices=choices, validate_choice=False
        )
    return _for_typing(option)


def _are_words(labels: set[str]) -> bool:
    return bool(labels) and all(map(is_word, labels))


def _for_column(option: Column, tables: Tables) -> Field | None:
    by_table = tables.columns_for(option)
    choices: dict[str, SelectChoice] = {}
    for wanted in tables.kind.inputs:
        group = wanted.label if len(by_table) > 1 and not option.repeatable else None
        for column in by_table.get(wanted.name, []):
            choice = SelectChoice(column.name, shortened(column.name), optgroup=group)
            choices.setdefault(column.name, choice)
    return _among(option, list(choices.values())) if choices else None


def _for_values(option: Values, values: list[tuple[str, int]] | None) -> Field | None:
    if values is None:
        return _for_typing(option)
    choices = [
        SelectChoice(value, f"{shortened(value)} ({counted(count, 'time')})")
        for value, count in values
    ]
    return _among(option, choices) if choices else None


def _for_model(option: Model) -> Field:
    if not (lack := why_no_models()):
        return _among(option, [SelectChoice(name, name) for name in allowed_models()])
    none = [SelectChoice("", "None available")]
    return SelectField(
        option.label, description=f"{option.help} {lack}", choices=none, validate_choice=False
    )


def _among(option: Option, choices: list[SelectChoice]) -> Field:
    if option.repeatable:
        return CheckboxesField(
            option.label, description=option.help, choices=choices, validate_choice=False
        )
    empty = SelectChoice("", "Choose…" if option.required else "None")
    return SelectField(
        option.label, description=option.help, choices=[empty, *choices], validate_choice=False
    )


def _for_typing(option: Option) -> Field:
    if option.repeatable:
        return TextField(option.label, description=f"{option.help} Write one on each line.")
    attributes = {"data-secret": ""} if option.secret else {}
    # A phone's number pad has no minus sign.
    if isinstance(option, Number) and option.minimum >= 0:
        attributes["inputmode"] = "numeric" if option.whole else "decimal"
    return LineField(option.label, description=option.help, render_kw=attributes)


def data_for(control: Any, value: Any) -> list[str] | str:
    values = as_list(value)
    return values if control.field_class is CheckboxesField else "\n".join(values)


def value_in(field: Field, option: Option) -> list[str] | str:
    """As it was typed, even if it is wrong, so that it can be shown again."""
    if not option.repeatable:
        return field.data or ""
    values = field.data.splitlines() if isinstance(field, TextField) else field.data or ()
    return [value.strip() for value in values if value.strip()]
