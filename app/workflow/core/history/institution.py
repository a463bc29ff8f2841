"""Events outside any chain: accounts, rounds, exports and downloads."""

import sqlalchemy as sa
from sqlalchemy.orm import joinedload

from app.models.accounts import Office, User
from app.models.core import Audience, Event
from app.models.proposals import Proposal, reference_of
from app.services import locks
from app.services.database import db, transaction
from app.workflow.core.access import Right, require_office, visible
from app.workflow.core.history.events import record_event
from app.workflow.core.tags import Tag

PAGE_SIZE = 50

# By the first part of a tag. Whatever is not listed is for auditors alone.
_SUBJECTS = {
    Office.ADMIN: ("account", "institution", "export"),
    Office.OFFICER: ("account", "institution", "export", "round", "import"),
}


def record_download(actor: User, name: str, number: int | None) -> None:
    """A file of one proposal, or with no number an export."""
    with transaction(locks.on_name(f"downloads of {actor.id}")):
        _record_download(actor, name, number)


def _record_download(actor: User, name: str, number: int | None) -> None:
    if number is None:
        record_event(actor, None, Tag.EXPORT_MADE, f"Exported {name}")
        return
    proposal = db.session.get_one(Proposal, number)
    if actor.id in proposal.team_ids:
        # The file may be part of the draft, whose very name is the team's alone.
        name = "a file of their own team"
    summary = f"Downloaded from {reference_of(number)}: {name}"
    audience = Audience.OFFICERS if proposal.submitted_at else Audience.TEAM
    told = {"tag": Tag.DOWNLOAD_MADE, "summary": summary, "audience": audience, "facts": {}}
    db.session.add(Event(actor_id=actor.id, about_number=number, **told))


def institution_history(actor: User, subject: str, page: int) -> tuple[list[Event], bool]:
    """A page of what this person may know of, newest first, and whether there is more."""
    require_office(actor, Office.ADMIN, Office.OFFICER, Office.AUDITOR)
    query = sa.select(Event).where(Event.proposal_id.is_(None), Event.audience != Audience.TEAM)
    if (allowed := subjects_for(actor)) is None:
        audited = sa.select(Proposal.id).where(visible(actor, Right.AUDIT))
        query = query.where(Event.about_number.is_(None) | Event.about_number.in_(audited))
    else:
        query = query.where(sa.or_(*map(_is_about, sorted(allowed))), Event.about_number.is_(None))
    if subject:
        query = query.where(_is_about(subject))
    query = query.options(joinedload(Event.actor)).order_by(Event.id.desc())
    events = db.session.scalars(query.offset((page - 1) * PAGE_SIZE).limit(PAGE_SIZE + 1)).all()
    return list(events[:PAGE_SIZE]), len(events) > PAGE_SIZE


def subjects_for(actor: User) -> set[str] | None:
    """None for an auditor, who sees them all."""
    if actor.is_auditor:
        return None
    return {each for office in actor.offices for each in _SUBJECTS.get(office, ())}


def _is_about(subject: str) -> sa.ColumnElement[bool]:
    return Event.tag.startswith(f"{subject}.", autoescape=True)
