"""What a conflict undoes when it comes to light before the release."""

from app.models.proposals import Proposal
from app.models.review.cycles import Cycle, CycleState
from app.services.database import db
from app.workflow.core import transitions
from app.workflow.core.conflicts import conflicted_ids
from app.workflow.core.history import record_event
from app.workflow.core.tags import Tag
from app.workflow.core.transitions import void_pending_decision
from app.workflow.gate.evidence import mark_unruled
from app.workflow.gate.merit_reviews import merit_gaps
from app.workflow.gate.rules import check_gate


def recheck(proposal: Proposal) -> None:
    """Run after a change in who is in conflict."""
    db.session.flush()
    decision, cycle = proposal.pending_decision, proposal.cycle
    if decision and decision.created_by_id in conflicted_ids(proposal):
        void_pending_decision(proposal, "the officer who made it is in conflict")
    if cycle is None:
        if decision and merit_gaps(proposal):
            void_pending_decision(proposal, "too few merit reviews still count")
        return
    if cycle.state == CycleState.RELEASED:
        return
    _undo_conflicted_carrying(cycle)
    mark_unruled(cycle)
    recommendation = cycle.recommendation
    if cycle.is_open and recommendation and check_gate(proposal).gaps_for(recommendation.outcome):
        void_pending_decision(proposal, "a conflict broke the gate")
        transitions.follow(proposal, transitions.SEND_BACK)
        summary = "Sent it back to review, because a conflict broke the gate"
        record_event(None, proposal, Tag.PANEL_SENT_BACK, summary)


def _undo_conflicted_carrying(cycle: Cycle) -> None:
    """Where the chair who called a correction editorial proves conflicted, readers confirm."""
    conflicted = conflicted_ids(cycle.proposal)
    for review in cycle.reviews:
        if review.carried_by_id in conflicted and review.revision_id == cycle.revision_id:
            review.filed = review.verdict = review.filed_at = review.carried_by_id = None
    for vote in list(cycle.votes):
        if vote.carried_by_id in conflicted and vote.revision_id == cycle.revision_id:
            db.session.delete(vote)
    db.session.flush()
    db.session.expire(cycle, ["votes"])
