"""Assigning merit reviewers and readers by hand. The two differ only in this table."""

from dataclasses import dataclass

from app.errors import InputError, NotFound
from app.models.accounts import User
from app.models.assignments import Assignment, Duty
from app.models.base import now
from app.models.cycles import CycleState
from app.models.history import Audience
from app.models.proposals import Proposal, ProposalState
from app.models.rounds import Member, Seat
from app.services.database import operation
from app.services.templating import words
from app.workflow import transitions
from app.workflow.access import Access, Right, authorize
from app.workflow.history import record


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


STAFFING = {
    Duty.MERIT_REVIEWER: Staffing(
        Right.DECIDE, (Seat.MERIT_REVIEWER,), Right.SEE_MERIT_WORK, Audience.OFFICERS
    ),
    Duty.READER: Staffing(
        Right.CHAIR, (Seat.PANELIST, Seat.CHAIR), Right.SEE_PANEL_WORK, Audience.CHAIR
    ),
}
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
    return cycle is not None and cycle.is_open and cycle.state in _CYCLE_STATES


def candidates(access: Access, duty: Duty) -> list[Member]:
    """The members of the round who could be given the duty."""
    access.require(STAFFING[duty].right)
    proposal = access.proposal
    taken = proposal.conflicted_ids | {each.user_id for each in assignments_of(proposal, duty)}
    named = {collaborator.email for collaborator in proposal.collaborators}
    return [
        member
        for member in proposal.round.members
        if member.seat in STAFFING[duty].seats
        and member.user.active
        and member.user_id not in taken
        and member.user.email not in named
    ]


def roster_for(access: Access, duty: Duty) -> Roster:
    """For someone who may see this duty's work."""
    access.require(STAFFING[duty].seen_with)
    can_change = access.can(STAFFING[duty].right) and is_staffable(access.proposal, duty)
    choices = candidates(access, duty) if can_change else []
    return Roster(duty, assignments_of(access.proposal, duty), choices, can_change)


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
    summary = f"Assigned {user.name} as {words(duty).lower()}"
    record(access, "assignment.made", summary, STAFFING[duty].audience, user_id=user.id, duty=duty)
    return assignment


@operation
def end_assignment(actor: User, number: int, duty: Duty, user_id: int) -> None:
    """What they have filed stays, so that nobody can remove a verdict by removing its reader."""
    access = authorize(actor, number, STAFFING[duty].right)
    held = assignments_of(access.proposal, duty)
    if (assignment := next((each for each in held if each.user_id == user_id), None)) is None:
        raise NotFound
    assignment.ended_at = now()
    summary = f"Ended the assignment of {assignment.user.name} as {words(duty).lower()}"
    record(access, "assignment.ended", summary, STAFFING[duty].audience, user_id=user_id)


def _ever_assigned(proposal: Proposal, duty: Duty) -> list[Assignment]:
    wanted = (duty, _cycle_number(proposal, duty))
    return [each for each in proposal.assignments if (each.duty, each.cycle_number) == wanted]


def _cycle_number(proposal: Proposal, duty: Duty) -> int | None:
    return proposal.cycle_number if duty == Duty.READER else None
