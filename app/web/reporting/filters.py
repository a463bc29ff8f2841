"""Reading a list's filters from its address."""

from collections.abc import Mapping
from contextlib import suppress
from enum import StrEnum

from app.text import clean_line
from app.workflow.core.stages import Stage
from app.workflow.reporting.filters import Filters, Order


def filters_in(asked: Mapping[str, str]) -> Filters:
    """`sort` names a column, with a minus sign for the reverse order."""
    sort, round_id = asked.get("sort") or "-reference", asked.get("round", "")
    return Filters(
        search=clean_line(asked.get("q", "")),
        round_id=int(round_id) if round_id.isdecimal() and len(round_id) < 10 else None,
        stage=_choice(Stage, asked.get("stage", "")),
        overdue=bool(asked.get("overdue")),
        order=_choice(Order, sort.removeprefix("-")) or Order.REFERENCE,
        descending=sort.startswith("-"),
    )


def _choice[Choice: StrEnum](choices: type[Choice], value: str) -> Choice | None:
    with suppress(ValueError):
        return choices(value)
    return None
