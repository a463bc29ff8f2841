"""Every place where the usual rule gave way: exceptions, extensions, conflicts and links."""

from collections.abc import Callable
from datetime import date, datetime
from functools import partial
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from app.evidence.registry import KINDS
from app.models.accounts import Office, User
from app.models.awards import ConflictFinding
from app.models.content import EvidenceStatus
from app.models.core import Event
from app.models.proposals import Proposal, reference_of
from app.models.review.cycles import Cycle
from app.models.review.panel import Ruling
from app.models.rounds import Round
from app.models.staffing import Conflict
from app.services.database import db
from app.services.templating import day, words
from app.workflow.core.access import Right, require_office, visible
from app.workflow.core.tags import Tag
from app.workflow.decisions.sign_in_links import links_before_decisions
from app.workflow.reporting.exports.sheet import Sheet, stamp

PAGE_SIZE = 50

Query = sa.Select[*tuple[Any, ...]]


class Entry(NamedTuple):
    number: int
    title: str
    zone: ZoneInfo
    at: datetime
    person: str
    what: str
    reason: str

    @property
    def reference(self) -> str:
        return reference_of(self.number)


class AuditList(NamedTuple):
    title: str
    caption: str
    # It selects a moment, a person's name, and then what `describe` takes.
    query: Callable[[], Query]
    describe: Callable[..., tuple[str, str]]


def _granted(status: EvidenceStatus) -> Query:
    return (
        sa.select(Ruling.created_at, User.name, Ruling.kind, Ruling.due_on, Ruling.reason)
        .join_from(Ruling, Cycle)
        .join(Cycle.proposal)
        .join(User, User.id == Ruling.created_by_id)
        .where(Ruling.accepted, Ruling.status == status)
        .order_by(Ruling.id.desc())
    )


def _exception(kind: str, due_on: date | None, reason: str) -> tuple[str, str]:
    return KINDS[kind].title + (f", until {day(due_on)}" if due_on else ""), reason


def _extended() -> Query:
    return (
        sa.select(Event.created_at, User.name, Event.summary)
        .join_from(Event, Proposal)
        .join(Event.actor)
        .where(Event.tag.in_((Tag.DEADLINE_EXTENDED, Tag.AWARD_POSTPONED)))
        .order_by(Event.id.desc())
    )


def _extension(summary: str) -> tuple[str, str]:
    what, _, reason = summary.partition(": ")
    return what, reason


def _found_late() -> Query:
    return (
        sa.select(Conflict.created_at, User.name, Conflict.reason, ConflictFinding.reason)
        .join_from(Conflict, Proposal)
        .join(Conflict.user)
        .outerjoin(ConflictFinding, ConflictFinding.conflict_id == Conflict.id)
        .where(Conflict.is_late)
        .order_by(Conflict.id.desc())
    )


def _late_conflict(reason: str, finding: str | None) -> tuple[str, str]:
    confirmed = f" An officer confirmed the go: {finding}" if finding else ""
    return f"Had already judged it.{confirmed}", reason


def _link_shown(outcome: str, name: str, part: str) -> tuple[str, str]:
    shown = f"Had been shown the sign-in link of {name} ({part})."
    return f"Decided: {words(outcome).lower()}", shown


LISTS = {
    "waivers": AuditList(
        "Waivers",
        "Evidence that a chair agreed does not apply.",
        partial(_granted, EvidenceStatus.WAIVED),
        _exception,
    ),
    "deferrals": AuditList(
        "Deferrals",
        "Evidence that a chair agreed to wait for.",
        partial(_granted, EvidenceStatus.DEFERRED),
        _exception,
    ),
    "attestations": AuditList(
        "Attestations",
        "Evidence for which a chair accepted the team's own figures, or an audit.",
        partial(_granted, EvidenceStatus.ATTESTED),
        _exception,
    ),
    "extensions": AuditList(
        "Extensions",
        "Deadlines and conditions' dates that an officer moved.",
        _extended,
        _extension,
    ),
    "late-conflicts": AuditList(
        "Late conflicts",
        "People whose conflict came to light after they had judged.",
        _found_late,
        _late_conflict,
    ),
    "links": AuditList(
        "Sign-in links shown",
        "Decisions by an officer who, with mail off, could have signed in as a reader or chair.",
        links_before_decisions,
        _link_shown,
    ),
}


def page_of_list(
    actor: User, name: str, round_id: int | None, page: int
) -> tuple[list[Entry], bool]:
    """Newest first, and whether there is more."""
    query = _visible(actor, name, round_id).offset((page - 1) * PAGE_SIZE).limit(PAGE_SIZE + 1)
    entries = _entries(name, query)
    return entries[:PAGE_SIZE], len(entries) > PAGE_SIZE


def whole_list(actor: User, name: str, round_id: int | None) -> Sheet:
    rows = [
        [each.reference, each.title, stamp(each.at, each.zone.key), *each[4:]]
        for each in _entries(name, _visible(actor, name, round_id))
    ]
    return Sheet(["Reference", "Title", "When", "Who", "What", "Reason"], rows)


def round_names() -> dict[int, str]:
    rounds = db.session.execute(sa.select(Round.id, Round.name).order_by(Round.id.desc()))
    return {each.id: each.name for each in rounds}


def _visible(actor: User, name: str, round_id: int | None) -> Query:
    require_office(actor, Office.AUDITOR)
    query = LISTS[name].query().join(Proposal.round).where(visible(actor, Right.AUDIT))
    query = query.add_columns(Proposal.id, Proposal.title, Round.time_zone)
    return query.where(Round.id == round_id) if round_id else query


def _entries(name: str, query: Query) -> list[Entry]:
    return [
        Entry(number, title, ZoneInfo(zone), at, person, *LISTS[name].describe(*facts))
        for at, person, *facts, number, title, zone in db.session.execute(query)
    ]
