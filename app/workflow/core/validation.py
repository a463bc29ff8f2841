"""Checks that many operations make of what they are given."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date

from app.errors import InputError, NotFound, Refusal
from app.models.base import now
from app.models.proposals import reference_of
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


@contextmanager
def naming(number: int) -> Iterator[None]:
    """Say which proposal of a batch was refused."""
    try:
        yield
    except (Refusal, NotFound) as refusal:
        why = str(refusal) or "It is not yours to decide on."
        message = f"Nothing was done, because of {reference_of(number)}. {why}"
        raise Refusal(message) from refusal
