"""Conflicts of interest."""

from app.errors import InputError
from app.models.accounts import User
from app.models.base import now
from app.models.core import Audience
from app.models.proposals import Proposal, ProposalState
from app.models.staffing import Conflict
from app.services.database import db, operation
from app.workflow.core.access import Right, authorize
from app.workflow.core.history import record_event
from app.workflow.core.tags import Tag
from app.workflow.core.validation import require_reason
from app.workflow.gate.late_conflicts import recheck
from app.workflow.staffing.judgements import judgements_of


@operation
def declare_conflict(actor: User, number: int, reason: str, user_id: int | None = None) -> None:
    """Anyone may declare their own. The chair and the officers may record another's."""
    for_self = user_id in (None, actor.id)
    access = authorize(actor, number, Right.DECLARE_CONFLICT if for_self else Right.OVERSEE)
    require_reason(reason)
    if user_id and db.session.get(User, user_id) is None:
        raise InputError("There is no such person.", field="user_id")
    if user_id in access.proposal.team_ids:
        raise InputError("That person is on the team, and so is barred already.", field="user_id")
    add_conflict(actor, access.proposal, user_id or actor.id, reason)


def add_conflict(actor: User, proposal: Proposal, user_id: int, reason: str) -> None:
    """End the person's access and duties, and undo whatever unreleased step rested on them."""
    if any(conflict.user_id == user_id for conflict in proposal.conflicts):
        return
    conflict = Conflict(
        user=db.session.get_one(User, user_id),
        user_id=user_id,
        reason=reason,
        is_late=bool(judgements_of(proposal, user_id)),
        created_by_id=actor.id,
    )
    proposal.conflicts.append(conflict)
    for assignment in proposal.assignments:
        if assignment.user_id == user_id:
            assignment.ended_at = assignment.ended_at or now()
    # Before selection it would tell the chair who reviews on merit.
    audience = Audience.CHAIR_AND_OFFICERS if proposal.cycle else Audience.OFFICERS
    summary = f"Recorded a conflict for {conflict.user.name}: {reason}"
    facts = {"user_id": user_id, "is_late": conflict.is_late}
    record_event(actor, proposal, Tag.CONFLICT_DECLARED, summary, audience, **facts)
    if conflict.is_late and proposal.state in (ProposalState.AWARDED, ProposalState.CLOSED):
        # The team and finance may know of the hold, but not whose conflict it is.
        summary = "Held the payments until an officer confirms that the go stands"
        record_event(None, proposal, Tag.AWARD_HELD, summary)
    recheck(proposal)
