"""Stand-ins for a chair or an officer who cannot act on one proposal."""

from dataclasses import dataclass

import sqlalchemy as sa

from app.errors import InputError, NotFound, Refusal
from app.models.accounts import Office, User
from app.models.proposals import Proposal, ProposalState, reference_of
from app.models.review.cycles import CYCLE_IS_OPEN, CycleKind, CycleState
from app.models.rounds import Seat
from app.models.staffing import Assignment, Duty
from app.services.database import db, operation
from app.workflow.core.access import Access, Clause, Right, identity_of, require_office, visible
from app.workflow.core.conflicts import (
    conflicted_ids,
    eligible,
    in_conflict,
    is_active,
    is_eligible,
)
from app.workflow.core.tasks import cycle_is
from app.workflow.gate.independence import (
    chair_ids_of,
    has_no_chair,
    independence_gaps,
    nobody_can_decide,
)
from app.workflow.staffing.assignments import (
    add_assignment,
    assignments_of,
    close_assignment,
    may_be_assigned,
    warn_of_rivalry,
)

_OVER = (ProposalState.DECLINED, ProposalState.CLOSED)


@dataclass(frozen=True)
class Need:
    number: int
    duty: Duty
    # None for the admin, who sees no proposals.
    title: str | None

    @property
    def reference(self) -> str:
        return reference_of(self.number)


def lacks_chair() -> Clause:
    """For proposals joined to their cycles: the panel has work, and nobody to chair it."""
    return CYCLE_IS_OPEN & has_no_chair()


def needs_for(actor: User) -> list[Need]:
    """The stand-ins that are needed, and that this person is the one to name."""
    require_office(actor, Office.OFFICER, Office.ADMIN)
    has_stand_in = (
        sa.select(Assignment.id)
        .filter_by(proposal_id=Proposal.id, duty=Duty.OFFICER, ended_at=None)
        .where(is_active(Assignment.user_id))
        .correlate(Proposal)
    )
    undecidable = cycle_is(CycleState.RECOMMENDED) & nobody_can_decide()
    lacks_officer = _no_officer_is_free() & ~has_stand_in.exists() | undecidable
    title = sa.case((visible(actor, Right.DECIDE), Proposal.title))
    rows = db.session.execute(
        sa.select(Proposal.id, title, lacks_officer, lacks_chair())
        .outerjoin(Proposal.cycle)
        .where(_may_name(actor), Proposal.state.not_in(_OVER) | CYCLE_IS_OPEN)
        .where(lacks_officer | lacks_chair())
        .order_by(Proposal.id)
    )
    return [
        Need(number, duty, title)
        for number, title, *lacks in rows
        for duty, is_lacking in zip((Duty.OFFICER, Duty.CHAIR), lacks, strict=True)
        if is_lacking
    ]


def needs_of_admin(actor: User) -> list[Need]:
    """Those that no officer is left to see to. They are no task, as the admin sees no proposal."""
    return [each for each in needs_for(actor) if each.title is None] if actor.is_admin else []


def proposal_to_cover(actor: User, number: int) -> Proposal:
    """For the admin this is no right to the proposal: show them its reference and nothing else."""
    proposal = db.session.scalar(sa.select(Proposal).filter_by(id=number).where(_may_name(actor)))
    if proposal is None:
        raise NotFound
    return proposal


def can_be_stood_in_for(proposal: Proposal, duty: Duty) -> bool:
    """Never at will, or an officer could pick a chair for their answer."""
    cycle, conflicted = proposal.cycle, conflicted_ids(proposal)
    if duty == Duty.OFFICER:
        officers = db.session.scalars(sa.select(User).where(User.is_officer, User.active)).all()
        return not officers or any(
            each.id in conflicted or (cycle and independence_gaps(cycle, each)) for each in officers
        )
    if duty != Duty.CHAIR or cycle is None:
        return False
    chairs = (each.user for each in proposal.round.members if each.seat == Seat.CHAIR)
    has_chair = any(is_eligible(proposal, chair) for chair in chairs)
    is_appeal = cycle.is_open and cycle.kind == CycleKind.APPEAL
    return is_appeal or not has_chair or bool(assignments_of(proposal, duty))


def people_to_offer(actor: User, proposal: Proposal, duty: Duty) -> list[User]:
    """The panelists who could chair. Who is left out would tell the admin who is on the team."""
    is_seen = sa.exists().where(Proposal.id == proposal.id, visible(actor, Right.DECIDE))
    if duty != Duty.CHAIR or not db.session.scalar(sa.select(is_seen)):
        return []
    panel = (each.user for each in proposal.round.members if each.seat == Seat.PANELIST)
    return [user for user in panel if user.id != actor.id and _is_free(proposal, duty, user)]


@operation
def name_stand_in(actor: User, number: int, duty: Duty, user_id: int) -> Assignment:
    """They replace any earlier stand-in. An appeal may have a fresh chair without any conflict."""
    proposal = proposal_to_cover(actor, number)
    if not can_be_stood_in_for(proposal, duty):
        raise Refusal(f"A stand-in is only for when the {duty} cannot act on the proposal.")
    if user_id == actor.id:
        raise InputError("You cannot name yourself.", field="email")
    user = db.session.get(User, user_id)
    if user is None or not _is_free(proposal, duty, user):
        raise InputError(
            "That person cannot stand in here: they are in conflict, have another part in the "
            "review, or have no open account.",
            field="email",
        )
    access = Access(actor, proposal, frozenset())
    warn_of_rivalry(access, user)
    for earlier in assignments_of(proposal, duty):
        if earlier.user_id == user_id:
            return earlier
        close_assignment(access, earlier)
    return add_assignment(access, duty, user, discipline="")


def _is_free(proposal: Proposal, duty: Duty, user: User) -> bool:
    """Whoever decides must have had no part in the panel's work."""
    if not may_be_assigned(proposal, user):
        return False
    if duty == Duty.OFFICER:
        took_part = proposal.cycle and independence_gaps(proposal.cycle, user)
        return not took_part and user.id not in chair_ids_of(proposal)
    decision = proposal.pending_decision
    deciding = {each.user_id for each in assignments_of(proposal, Duty.OFFICER)}
    return user.id not in deciding and not (decision and decision.created_by_id == user.id)


def _may_name(actor: User) -> Clause:
    as_officer = visible(actor, Right.DECIDE)
    if Office.ADMIN not in identity_of(actor).offices:
        return as_officer
    is_submitted = Proposal.submitted_at.is_not(None)
    return as_officer | is_submitted & _no_officer_is_free() & ~in_conflict(actor.id)


def _no_officer_is_free() -> Clause:
    free = sa.select(User.id).where(User.is_officer, eligible(User.id))
    return ~free.correlate(Proposal).exists()
