"""Checks that many operations make of what they are given."""

from datetime import date

from app.errors import InputError
from app.models.base import now
from app.models.rounds import Round


def require_reason(reason: str, field: str = "reason") -> None:
    if not reason.strip():
        raise InputError("Give a reason.", field=field)


def today_in(round_: Round) -> date:
    return now().astimezone(round_.zone).date()


def require_future(round_: Round, due_on: date | None, field: str = "due_on") -> date:
    if due_on is None or due_on < today_in(round_):
        raise InputError("Give a due date that has not passed.", field=field)
    return due_on
