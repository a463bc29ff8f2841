"""The chair's reminder to readers who have not filed."""

from collections.abc import Collection
from datetime import timedelta

from sqlalchemy import select

from app.errors import Refusal
from app.models.accounts import User
from app.models.base import now
from app.models.core import Event
from app.models.review.cycles import Cycle, CycleState
from app.services.among import among
from app.services.database import db, operation
from app.workflow.core import transitions
from app.workflow.core.access import Right, authorize
from app.workflow.core.history import record
from app.workflow.core.tags import Tag
from app.workflow.gate.panel import awaited_readers

_PAUSE = timedelta(hours=24)
# A proposal's number, and a reader's id.
Reminded = set[tuple[int, int]]


def lately_reminded(numbers: Collection[int]) -> Reminded:
    recent = (Event.tag == Tag.PANEL_READER_REMINDED, Event.created_at > now() - _PAUSE)
    events = select(Event.proposal_id, Event.facts).where(among(Event.proposal_id, numbers))
    found = db.session.execute(events.where(*recent))
    return {(event.proposal_id, event.facts["user_id"]) for event in found}


def readers_to_remind(actor: User, cycle: Cycle, reminded: Reminded) -> list[User]:
    """It refuses if there are none, and says why."""
    if not (awaited := awaited_readers(cycle)):
        raise Refusal("No review is awaited.")
    if not (others := [each for each in awaited if each.id != actor.id]):
        raise Refusal("Only your own review is awaited.")
    if not (due := [each for each in others if (cycle.proposal_id, each.id) not in reminded]):
        raise Refusal("Its readers were reminded in the last 24 hours.")
    return due


@operation
def remind_readers(actor: User, number: int) -> None:
    access = authorize(actor, number, Right.CHAIR)
    cycle = transitions.cycle_in(access, CycleState.IN_REVIEW)
    for reader in readers_to_remind(actor, cycle, lately_reminded([number])):
        summary = f"Reminded {reader.name} to file a review"
        facts = {"user_id": reader.id, "due_at": cycle.readers_due_at.isoformat()}
        record(access, Tag.PANEL_READER_REMINDED, summary, **facts)
