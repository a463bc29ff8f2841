"""A proposal's conflicts, with what each person had opened and judged, for those who oversee it."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select

from app.models.accounts import User
from app.models.core import Audience, Event
from app.models.proposals import FirstRead, Proposal
from app.models.review.cycles import Cycle
from app.models.staffing import Conflict
from app.services.database import db
from app.workflow.core.access import Access, Right
from app.workflow.core.conflicts import conflicted_ids
from app.workflow.proposals.reads import first_reads_of
from app.workflow.staffing.assignments import STAFFING, assignments_of, members_for
from app.workflow.staffing.judgements import judgements_of
from app.workflow.staffing.suggested_conflicts import suggested_conflicts


@dataclass(frozen=True)
class ConflictReport:
    conflict: Conflict
    first_reads: list[FirstRead]
    downloads: list[Event]
    judged: list[str]


def conflict_reports(access: Access) -> list[ConflictReport]:
    access.require(Right.SEE_GATE)
    proposal = access.proposal
    first_reads, downloads = first_reads_of(proposal), _known_downloads(access)
    return [
        ConflictReport(
            conflict,
            [
                each
                for each in first_reads
                if each.user_id == conflict.user_id and _may_know_of(access, each)
            ],
            [each for each in downloads if each.actor_id == conflict.user_id],
            [
                judgement.description
                for judgement in judgements_of(proposal, conflict.user_id)
                if access.can(judgement.seen_with)
            ],
        )
        for conflict in _known_conflicts(access)
    ]


def _known_conflicts(access: Access) -> list[Conflict]:
    """Those from before selection would tell the chair who reviews on merit."""
    proposal = access.proposal
    if access.can(Right.SEE_MERIT_WORK):
        return proposal.conflicts
    selected_at = _selected_at(proposal)
    panel = {user.id for user in _reviewers(access)}
    return [
        each
        for each in proposal.conflicts
        if each.created_at >= selected_at or each.user_id in panel
    ]


def _known_downloads(access: Access) -> list[Event]:
    downloads = select(Event).where(
        Event.proposal_id.is_(None),
        Event.about_number == access.proposal.id,
        Event.audience != Audience.TEAM,
    )
    if not access.can(Right.SEE_MERIT_WORK):
        downloads = downloads.where(Event.created_at >= _selected_at(access.proposal))
    return list(db.session.scalars(downloads.order_by(Event.id)))


def _selected_at(proposal: Proposal) -> datetime:
    first = select(Cycle.created_at).filter_by(proposal_id=proposal.id, number=1)
    return db.session.execute(first).scalar_one()


def _may_know_of(access: Access, read: FirstRead) -> bool:
    return access.can(Right.SEE_MERIT_WORK) or read.revision.cycle_number is not None


def people_involved(access: Access) -> list[User]:
    """Those for whom this person could record a conflict."""
    officers = db.session.scalars(select(User).where(User.is_officer, User.active))
    proposal = access.proposal
    stand_ins = (each.user for each in proposal.assignments if each.duty not in STAFFING)
    seated = (member.user for member in proposal.round.members if access.can(Right.DECIDE))
    people = {user.id: user for user in (*_reviewers(access), *officers, *stand_ins, *seated)}
    barred = conflicted_ids(proposal)
    free = (user for user in people.values() if user.id not in barred)
    return sorted(free, key=lambda user: (user.name, user.id))


def suspected(access: Access, people: list[User]) -> list[tuple[User, str]]:
    number = access.proposal.id
    reasons = suggested_conflicts(access.actor, people, Proposal.id == number)[number]
    return [(user, reasons[user.id]) for user in people if user.id in reasons]


def _reviewers(access: Access) -> list[User]:
    proposal = access.proposal
    duties = [duty for duty, staffing in STAFFING.items() if access.can(staffing.seen_with)]
    return [each.user for duty in duties for each in members_for(proposal.round, duty)] + [
        each.user for duty in duties for each in assignments_of(proposal, duty)
    ]
