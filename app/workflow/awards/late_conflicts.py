"""A conflict that comes to light after a go. It holds the money until someone looks into it."""

from app.errors import NotFound
from app.models.accounts import User
from app.models.awards import ConflictFinding
from app.services.database import db, operation
from app.workflow.awards.payments import standing_award
from app.workflow.awards.record import Award
from app.workflow.core.access import Right, authorize
from app.workflow.core.gaps import Gap, refuse_gaps
from app.workflow.core.history import record, record_event
from app.workflow.core.tags import Tag
from app.workflow.core.validation import require_reason
from app.workflow.gate.rules import check_gate


def gaps_without_conflicted(award: Award) -> list[Gap]:
    """What the go's gate lacks once the work of everyone in conflict is left out."""
    if award.go is None:
        return []
    gate = check_gate(award.proposal, officer=award.go.created_by, cycle=award.go.cycle)
    return gate.gaps_for(award.go.outcome)


@operation
def confirm_go(actor: User, number: int, conflict_id: int, reason: str) -> None:
    """Only where the gate holds without that person. Otherwise the review must be reopened."""
    access = authorize(actor, number, Right.DECIDE)
    award = standing_award(access)
    if conflict_id not in (conflict.id for conflict in award.late_conflicts):
        raise NotFound
    require_reason(reason)
    gaps = gaps_without_conflicted(award)
    refuse_gaps("Without this person the gate is not met, so reopen the review.", gaps)
    db.session.add(ConflictFinding(conflict_id=conflict_id, reason=reason, created_by_id=actor.id))
    summary = f"Confirmed that the go stands despite a late conflict: {reason}"
    record(access, Tag.AWARD_GO_CONFIRMED, summary, conflict_id=conflict_id)
    if len(award.late_conflicts) == 1:
        # The team and finance may know that the hold is over, but not whose conflict it was.
        summary = "Lifted the hold on payments, as an officer confirmed that the go stands"
        record_event(None, access.proposal, Tag.AWARD_HOLD_LIFTED, summary)
