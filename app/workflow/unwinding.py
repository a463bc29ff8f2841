"""Undoing what has not been released, when its grounds fall away."""

from app.models.cycles import CycleState
from app.models.decisions import Disposition
from app.models.history import Audience
from app.models.proposals import Proposal
from app.services.database import db
from app.workflow import transitions
from app.workflow.gate import check_gate
from app.workflow.history import record_event
from app.workflow.merit import merit_gaps
from app.workflow.panel.carrying import undo_conflicted_carrying


def void_pending_decision(proposal: Proposal, because: str) -> None:
    decision = proposal.pending_decision
    if decision is None:
        return
    decision.disposition = Disposition(released=False, created_by_id=None)
    if proposal.cycle and proposal.cycle.state == CycleState.DECIDED:
        transitions.follow(proposal, transitions.TAKE_BACK)
    summary = f"Took back the unreleased decision, because {because}"
    record_event(None, proposal, "decision.voided", summary, decision_id=decision.id)


def recheck(proposal: Proposal) -> None:
    """Run after a change in who is in conflict."""
    db.session.flush()
    decision, cycle = proposal.pending_decision, proposal.cycle
    if decision and decision.created_by_id in proposal.conflicted_ids:
        void_pending_decision(proposal, "the officer who made it is in conflict")
    if cycle is None:
        if decision and merit_gaps(proposal):
            void_pending_decision(proposal, "too few merit reviews still count")
        return
    if cycle.state == CycleState.RELEASED:
        return
    undo_conflicted_carrying(cycle)
    recommendation = cycle.recommendation
    if cycle.is_open and recommendation and check_gate(proposal).gaps_for(recommendation.outcome):
        void_pending_decision(proposal, "a conflict broke the gate")
        transitions.follow(proposal, transitions.SEND_BACK)
        summary = "Sent it back to review, because a conflict broke the gate"
        record_event(None, proposal, "panel.sent_back", summary, Audience.CHAIR_AND_OFFICERS)
