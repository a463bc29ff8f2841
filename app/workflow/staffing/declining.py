"""Declining a seat, and handing back the work that came with it."""

import sqlalchemy as sa

from app.models.accounts import User
from app.models.base import now
from app.models.proposals import Proposal, ProposalState
from app.models.rounds import Member, Seat
from app.models.staffing import Assignment, Duty
from app.services.database import db, operation
from app.workflow.core.history import record_event, writing_together
from app.workflow.core.tags import Tag
from app.workflow.rounds.invitations import ROLES, inviter_of, seat_behind
from app.workflow.staffing.assignments import STAFFING, is_staffable


@operation
def decline_seat(visitor: User | None, token: str) -> None:
    """The link stands for its owner, who may have no password yet. What they have filed stays."""
    if (member := seat_behind(token, visitor)) is None:
        return
    user, round_, inviter = member.user, member.round, inviter_of(member)
    held = _open_assignments(member)
    with writing_together():
        for proposal, assignment in held:
            _hand_back(user, proposal, assignment)
    round_.members.remove(member)
    summary = f"{user.name} declined to serve as {ROLES[member.seat]} in {round_.name}"
    # With no inviter who could fill the seat, every officer is told.
    inviter_id = inviter.id if inviter and inviter.active and inviter.is_officer else None
    facts = {"round_id": round_.id, "user_id": user.id, "inviter_id": inviter_id}
    record_event(user, None, Tag.ROUND_SEAT_DECLINED, summary, **facts)


def _hand_back(user: User, proposal: Proposal, assignment: Assignment) -> None:
    assignment.ended_at, duty = now(), assignment.duty
    audience = STAFFING[duty].audience if duty in STAFFING else None
    summary = f"Ended the assignment of {user.name}, who declined their seat"
    facts = {"user_id": user.id, "duty": duty, "is_declined": True}
    record_event(user, proposal, Tag.ASSIGNMENT_ENDED, summary, audience, **facts)


def _open_assignments(member: Member) -> list[tuple[Proposal, Assignment]]:
    is_merit = member.seat == Seat.MERIT_REVIEWER
    theirs = (
        sa.select(Proposal, Assignment)
        .join(Proposal.assignments)
        .where(Proposal.round_id == member.round_id, Assignment.user_id == member.user_id)
        .where(
            Assignment.duty.in_([Duty.MERIT_REVIEWER] if is_merit else [Duty.READER, Duty.CHAIR])
        )
        .where(Assignment.ended_at.is_(None))
        .order_by(Assignment.id)
    )
    return [
        (proposal, assignment)
        for proposal, assignment in db.session.execute(theirs).all()
        if assignment.cycle_number in (None, proposal.cycle_number)
        and (is_staffable(proposal, assignment.duty) or _may_come_back(proposal, is_merit))
    ]


def _may_come_back(proposal: Proposal, is_merit: bool) -> bool:
    """A returned draft is scored again, and a recommendation can be sent back to review."""
    if is_merit:
        return proposal.state == ProposalState.DRAFT
    return proposal.cycle is not None and proposal.cycle.is_open
