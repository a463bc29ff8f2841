"""Assigning merit reviewers and readers by hand. The two differ only in this table."""

from dataclasses import dataclass

import sqlalchemy as sa

from app.errors import InputError, NotFound
from app.models.accounts import User
from app.models.base import now
from app.models.core import Audience
from app.models.proposals import Proposal, ProposalState, reference_of
from app.models.review.cycles import CYCLE_IS_OPEN, Cycle, CycleState
from app.models.rounds import Member, Round, Seat
from app.models.staffing import Assignment, Declaration, Duty
from app.services.database import db, operation
from app.workflow.core import transitions
from app.workflow.core.access import Access, Clause, Right, authorize, visible
from app.workflow.core.conflicts import is_eligible, on_team
from app.workflow.core.history import record
from app.workflow.core.history.events import NewEvent, record_many
from app.workflow.core.tags import Tag
from app.workflow.core.warnings import warn
from app.workflow.staffing.suggested_conflicts import suggested_conflicts


@dataclass(frozen=True)
class Staffing:
    # Who assigns, from which seats of the round, and who may know.
    right: Right
    seats: tuple[Seat, ...]
    seen_with: Right
    audience: Audience


@dataclass(frozen=True)
class Roster:
    duty: Duty
    assignments: list[Assignment]
    candidates: list[Member]
    can_change: bool
    round_id: int
    # Why a conflict is suspected, by the id of someone who has not yet answered.
    suggestions: dict[int, str]
    # The ids of those who have said that they have no conflict.
    declared: set[int]


STAFFING = {
    Duty.MERIT_REVIEWER: Staffing(
        Right.DECIDE, (Seat.MERIT_REVIEWER,), Right.SEE_MERIT_WORK, Audience.OFFICERS
    ),
    Duty.READER: Staffing(
        Right.CHAIR, (Seat.PANELIST, Seat.CHAIR), Right.SEE_PANEL_WORK, Audience.CHAIR
    ),
}
_TITLES = {
    Duty.MERIT_REVIEWER: "merit reviewer",
    Duty.READER: "reader",
    Duty.CHAIR: "stand-in chair",
    Duty.OFFICER: "stand-in officer",
}
_COMPETING = (
    ProposalState.DRAFT,
    ProposalState.SUBMITTED,
    ProposalState.SELECTED,
    ProposalState.AWARDED,
)
_CYCLE_STATES = (CycleState.PREPARING, CycleState.IN_REVIEW, CycleState.REVISING)


def assignments_of(proposal: Proposal, duty: Duty) -> list[Assignment]:
    """Those who hold the duty now."""
    return [each for each in _ever_assigned(proposal, duty) if each.ended_at is None]


def own_assignment(access: Access, duty: Duty) -> Assignment:
    held = assignments_of(access.proposal, duty)
    return next(each for each in held if each.user_id == access.actor.id)


def is_staffable(proposal: Proposal, duty: Duty) -> bool:
    if duty == Duty.MERIT_REVIEWER:
        return proposal.state == ProposalState.SUBMITTED
    cycle = proposal.cycle
    if cycle and cycle.is_open:
        return cycle.state in _CYCLE_STATES
    # A deferred artifact is read after the award.
    return proposal.state in (ProposalState.AWARDED, ProposalState.CLOSED)


def awaits_reviews(duty: Duty) -> Clause:
    if duty == Duty.MERIT_REVIEWER:
        return Proposal.state == ProposalState.SUBMITTED
    return in_open_cycle(Cycle.state.in_(_CYCLE_STATES))


def in_open_cycle(*conditions: Clause) -> Clause:
    numbers = sa.select(Proposal.id).join(Proposal.cycle).where(CYCLE_IS_OPEN, *conditions)
    return Proposal.id.in_(numbers.correlate(None))


def members_for(round_: Round, duty: Duty) -> list[Member]:
    seats = STAFFING[duty].seats
    return [member for member in round_.members if member.seat in seats and member.user.active]


def duties_given_by(actor: User, round_: Round) -> set[Duty]:
    """Those that this person gives out across the round, and not only as a stand-in."""
    is_chair = any(each.user_id == actor.id and each.seat == Seat.CHAIR for each in round_.members)
    gives = {Duty.MERIT_REVIEWER: actor.is_officer, Duty.READER: is_chair}
    return {duty for duty, does in gives.items() if does}


def may_be_assigned(proposal: Proposal, user: User) -> bool:
    """Someone who is invited to the team is not in conflict yet, but soon may be."""
    invited = (collaborator.email for collaborator in proposal.collaborators)
    return is_eligible(proposal, user) and user.email not in invited


def warn_of_rivalry(access: Access, user: User) -> None:
    """For someone who is brought in to judge, and who wants money from the same budget."""
    theirs = (Proposal.round_id == access.proposal.round_id, on_team(user.id))
    rivals = sa.select(Proposal.id).where(*theirs, Proposal.state.in_(_COMPETING))
    if number := db.session.scalar(rivals.where(visible(access.actor)).order_by(Proposal.id)):
        warn(f"{user.name} is on the team of {reference_of(number)}, which competes in this round.")


def candidates(access: Access, duty: Duty) -> list[Member]:
    """The members of the round who could be given the duty."""
    access.require(STAFFING[duty].right)
    proposal = access.proposal
    taken = {each.user_id for each in assignments_of(proposal, duty)}
    return [
        member
        for member in members_for(proposal.round, duty)
        if member.user_id not in taken and may_be_assigned(proposal, member.user)
    ]


def roster_for(access: Access, duty: Duty) -> Roster:
    """For someone who may see this duty's work."""
    access.require(STAFFING[duty].seen_with)
    can_change = access.can(STAFFING[duty].right) and is_staffable(access.proposal, duty)
    choices = candidates(access, duty) if can_change else []
    proposal = access.proposal
    held = assignments_of(proposal, duty)
    people = [each.user for each in held] + [each.user for each in choices]
    suggestions = suggested_conflicts(access.actor, people, Proposal.id == proposal.id)
    said = sa.select(Declaration.user_id).where(Declaration.declared_at.is_not(None))
    declared = set(db.session.scalars(said.filter_by(proposal_id=proposal.id)))
    return Roster(
        duty, held, choices, can_change, proposal.round_id, suggestions[proposal.id], declared
    )


@operation
def assign(actor: User, number: int, duty: Duty, user_id: int) -> Assignment:
    access = authorize(actor, number, STAFFING[duty].right)
    if not is_staffable(access.proposal, duty):
        raise transitions.not_now(access)
    member = next((each for each in candidates(access, duty) if each.user_id == user_id), None)
    if member is None:
        raise InputError(
            "That person is not in this round, is in conflict, or is already assigned.",
            field="user_id",
        )
    return add_assignment(access, duty, member.user, member.discipline)


def add_assignment(access: Access, duty: Duty, user: User, discipline: str) -> Assignment:
    proposal = access.proposal
    # Someone who comes back gets their own row again, and so never counts twice.
    assignment = next((a for a in _ever_assigned(proposal, duty) if a.user_id == user.id), None)
    if assignment is None:
        assignment = Assignment(
            user=user,
            user_id=user.id,
            duty=duty,
            cycle_number=_cycle_number(proposal, duty),
            discipline=discipline,
            created_by_id=access.actor.id,
        )
        proposal.assignments.append(assignment)
    assignment.ended_at = None
    record_many([event_of_assignment(access.actor, proposal.id, duty, user)])
    return assignment


def event_of_assignment(actor: User, number: int, duty: Duty, user: User) -> NewEvent:
    summary, facts = f"Assigned {user.name} as {_TITLES[duty]}", {"user_id": user.id, "duty": duty}
    return NewEvent(Tag.ASSIGNMENT_MADE, actor.id, number, _audience(duty), summary, facts)


@operation
def end_assignment(actor: User, number: int, duty: Duty, user_id: int) -> None:
    """What they have filed stays, so that nobody can remove a verdict by removing its reader."""
    access = authorize(actor, number, STAFFING[duty].right)
    held = assignments_of(access.proposal, duty)
    if (assignment := next((each for each in held if each.user_id == user_id), None)) is None:
        raise NotFound
    close_assignment(access, assignment)


def close_assignment(access: Access, assignment: Assignment) -> None:
    assignment.ended_at = now()
    user, duty = assignment.user, assignment.duty
    summary = f"Ended the assignment of {user.name} as {_TITLES[duty]}"
    record(access, Tag.ASSIGNMENT_ENDED, summary, _audience(duty), user_id=user.id, duty=duty)


def _audience(duty: Duty) -> Audience:
    return STAFFING[duty].audience if duty in STAFFING else Audience.CHAIR_AND_OFFICERS


def _ever_assigned(proposal: Proposal, duty: Duty) -> list[Assignment]:
    wanted = (duty, _cycle_number(proposal, duty))
    return [each for each in proposal.assignments if (each.duty, each.cycle_number) == wanted]


def _cycle_number(proposal: Proposal, duty: Duty) -> int | None:
    return proposal.cycle_number if duty == Duty.READER else None
