"""Recording what happens, and reading a proposal's history."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, NamedTuple

from sqlalchemy import bindparam, select
from sqlalchemy.orm import joinedload

from app.models.accounts import User
from app.models.base import now
from app.models.core import Audience, Event
from app.models.proposals import Proposal
from app.services.database import db, pending
from app.workflow.core.access import Access, Right, Role
from app.workflow.core.history.chain import insert_records
from app.workflow.core.tags import UNSIGNED, Tag

_RECORDED_EVERY = timedelta(hours=1)
_RECENT_EVENT = select(Event.id).where(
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


class NewEvent(NamedTuple):
    """An event of the current transaction, which its commit turns into notices."""

    tag: Tag
    actor_id: int | None
    proposal_id: int | None
    audience: Audience
    summary: str
    facts: Mapping[str, Any]


def record(
    access: Access, tag: Tag, summary: str, audience: Audience | None = None, /, **facts: Any
) -> None:
    record_event(access.actor, access.proposal, tag, summary, audience, **facts)


def record_event(
    actor: User | None,
    proposal: Proposal | None,
    tag: Tag,
    summary: str,
    audience: Audience | None = None,
    /,
    **facts: Any,
) -> None:
    """The summary must be fit for its audience to read."""
    actor_id, number = actor.id if actor else None, proposal.id if proposal else None
    event = NewEvent(tag, actor_id, number, audience or tag.audience, summary, facts)
    if (put_off := pending(db.session).get("unwritten_events")) is not None:
        put_off.append(event)
    else:
        db.session.add(Event(**event._asdict()))
        _new_events().append(event)


def record_many(events: Sequence[NewEvent]) -> None:
    """In one statement, for a step that is taken on thousands of proposals."""
    db.session.flush()
    if events:
        created_at = now()
        insert_records(Event, [each._asdict() | {"created_at": created_at} for each in events])
        _new_events().extend(events)


@contextmanager
def writing_together() -> Iterator[None]:
    """Write the changes and events made inside at its end, in a few statements for them all.

    Until then no query sees them, so use it only for steps that do not rest on one another.
    """
    if "unwritten_events" in (gathered := pending(db.session)):
        yield
        return
    gathered["unwritten_events"] = []
    with db.session.no_autoflush:
        yield
    record_many(gathered.pop("unwritten_events"))


def _new_events() -> list[NewEvent]:
    events: list[NewEvent] = pending(db.session).setdefault("events", [])
    return events


def record_writing(access: Access, tag: Tag, summary: str) -> None:
    """Forms save every few seconds, so an hour of work on one of them is recorded once."""
    recent = {
        "number": access.proposal.id,
        "actor_id": access.actor.id,
        "summary": summary,
        "since": now() - _RECORDED_EVERY,
    }
    if db.session.connection().scalar(_RECENT_EVENT, recent) is None:
        record(access, tag, summary)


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
    if access.on_team and event.tag in UNSIGNED:
        return "The panel"
    return event.actor.name
