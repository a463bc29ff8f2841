"""Withdrawing a proposal, an amendment or an appeal, and undoing that."""

from app.errors import Refusal
from app.models.accounts import User
from app.models.proposals import Proposal, ProposalState
from app.models.review.cycles import CycleKind
from app.services.database import operation
from app.workflow.core import transitions
from app.workflow.core.access import Access, Right, authorize
from app.workflow.core.anonymity import require_no_reader_named
from app.workflow.core.history import record
from app.workflow.core.tags import Tag
from app.workflow.core.transitions import halt, void_pending_decision
from app.workflow.core.validation import require_reason
from app.workflow.gate.late_conflicts import recheck
from app.workflow.proposals.drafts import reset_draft
from app.workflow.proposals.revisions import awarded_revision
from app.workflow.rounds.deadlines import end_of_day, is_overdue, move_team_date

DAYS_TO_RESUME = 14


def under_review(proposal: Proposal) -> str:
    """What a withdrawal would take back: "proposal", "amendment" or "appeal"."""
    cycle = proposal.cycle
    return cycle.kind.value if cycle and cycle.kind != CycleKind.FIRST else "proposal"


def can_withdraw(access: Access) -> bool:
    cycle = access.proposal.cycle
    if cycle and cycle.kind != CycleKind.FIRST:
        return access.can(Right.LEAD) and cycle.is_open and cycle.kind != CycleKind.REOPENING
    return bool(access.proposal.submitted_at) and transitions.can_take(access, transitions.WITHDRAW)


@operation
def withdraw(actor: User, number: int, reason: str) -> None:
    """Withdraw the proposal. In an amendment or an appeal, only that is withdrawn."""
    access = authorize(actor, number, Right.LEAD)
    proposal = access.proposal
    if not can_withdraw(access):
        raise transitions.not_now(access)
    void_pending_decision(proposal, "the PI withdrew")
    halt(access, transitions.WITHDRAW)
    if (what := under_review(proposal)) == CycleKind.AMENDMENT:
        reset_draft(access, awarded_revision(proposal))
    summary = f"Withdrew the {what}" + (f": {reason}" if reason else "")
    record(access, Tag.PROPOSAL_WITHDRAWN, summary, what=what)


def can_reinstate(access: Access) -> bool:
    cycle = access.proposal.cycle
    if access.proposal.state == ProposalState.CLOSED:
        return False
    halted = cycle is not None and cycle.halted and access.can(Right.DECIDE)
    return halted or transitions.can_take(access, transitions.REINSTATE)


@operation
def reinstate(actor: User, number: int, reason: str) -> None:
    """Undo a withdrawal or a lapse. A team whose date has passed is given a new one."""
    access = authorize(actor, number, Right.DECIDE)
    if access.proposal.state == ProposalState.CLOSED:
        raise Refusal("The award is closed, so it can no longer be amended.")
    if not can_reinstate(access):
        raise Refusal("Only what was withdrawn or has lapsed can be reinstated.")
    require_reason(reason)
    require_no_reader_named(access.proposal, reason, field="reason")
    if transitions.can_take(access, transitions.REINSTATE):
        transitions.take(access, transitions.REINSTATE)
    if cycle := access.proposal.cycle:
        cycle.halted = False
        if cycle.kind == CycleKind.AMENDMENT:
            reset_draft(access, cycle.revision)
        recheck(access.proposal)
    if is_overdue(access.proposal):
        move_team_date(access.proposal, end_of_day(access.proposal.round, DAYS_TO_RESUME))
    what = under_review(access.proposal)
    record(access, Tag.PROPOSAL_REINSTATED, f"Reinstated the {what}: {reason}", what=what)
