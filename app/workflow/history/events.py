"""Recording what happens, and reading a proposal's history."""

from datetime import timedelta
from typing import Any

from sqlalchemy import bindparam, select
from sqlalchemy.orm import joinedload

from app.models.accounts import User
from app.models.base import now
from app.models.history import Audience, Event
from app.models.proposals import Proposal
from app.services.database import db
from app.workflow.access import Access, Right, Role

_ONE_SITTING = timedelta(hours=1)
_RECORDED_SITTING = select(Event.id).where(
    Event.proposal_id == bindparam("number"),
    Event.actor_id == bindparam("actor_id"),
    Event.summary == bindparam("summary"),
    Event.created_at > bindparam("since"),
)

AUDIENCES = {
    Role.PI: {Audience.TEAM, Audience.EVERYONE},
    Role.COLLABORATOR: {Audience.TEAM, Audience.EVERYONE},
    Role.CHAIR: {Audience.EVERYONE, Audience.CHAIR, Audience.CHAIR_AND_OFFICERS},
    Role.OFFICER: {Audience.EVERYONE, Audience.OFFICERS, Audience.CHAIR_AND_OFFICERS},
    Role.AUDITOR: set(Audience) - {Audience.TEAM},
}


def record(access: Access, tag: str, summary: str, audience: Audience, **facts: Any) -> Event:
    return record_event(access.actor, access.proposal, tag, summary, audience, **facts)


def record_event(
    actor: User | None,
    proposal: Proposal | None,
    tag: str,
    summary: str,
    audience: Audience = Audience.OFFICERS,
    **facts: Any,
) -> Event:
    """Every event is written here. Its summary must be fit for its audience to read."""
    event = Event(
        proposal_id=proposal.id if proposal else None,
        actor_id=actor.id if actor else None,
        tag=tag,
        summary=summary,
        audience=audience,
        facts=facts,
    )
    db.session.add(event)
    return event


def record_writing(access: Access, tag: str, summary: str, audience: Audience) -> None:
    """Forms save every few seconds, so a sitting at one of them is recorded once."""
    sitting = {
        "number": access.proposal.id,
        "actor_id": access.actor.id,
        "summary": summary,
        "since": now() - _ONE_SITTING,
    }
    if db.session.connection().scalar(_RECORDED_SITTING, sitting) is None:
        record(access, tag, summary, audience)


def history_of(access: Access) -> list[tuple[Event, str]]:
    """The events that this person may know of, newest first, each with who they may say did it."""
    access.require(Right.SEE_HISTORY)
    audiences = set().union(*(AUDIENCES.get(role, ()) for role in access.roles))
    events = db.session.scalars(
        select(Event)
        .where(Event.proposal_id == access.proposal.id, Event.audience.in_(audiences))
        .options(joinedload(Event.actor))
        .order_by(Event.id.desc())
    )
    return [(event, _author(access, event)) for event in events]


def _author(access: Access, event: Event) -> str:
    if event.actor is None:
        return "ESR Desk"
    if access.on_team and event.tag.startswith("panel."):
        # The chair may also be a reader.
        return "The panel"
    return event.actor.name
