"""The transition table, and the only code that changes a proposal's or a cycle's state."""

from dataclasses import dataclass

from app.errors import Refusal
from app.models.base import now
from app.models.decisions import Disposition
from app.models.proposals import Proposal, ProposalState
from app.models.review.cycles import Cycle, CycleKind, CycleState
from app.workflow.core.access import Access, Right
from app.workflow.core.history import record_event
from app.workflow.core.stages import stage_of
from app.workflow.core.tags import Tag

P = ProposalState
C = CycleState


@dataclass(frozen=True)
class Step:
    right: Right
    sources: tuple[P, ...] | tuple[C, ...]
    # None leads back to the state before the last step.
    target: P | C | None


SUBMIT = Step(Right.LEAD, (P.DRAFT, P.SUBMITTED), P.SUBMITTED)
RETURN_TO_DRAFT = Step(Right.DECIDE, (P.SUBMITTED,), P.DRAFT)
SELECT = Step(Right.DECIDE, (P.SUBMITTED,), P.SELECTED)
DECLINE = Step(Right.DECIDE, (P.SUBMITTED,), P.DECLINED)
AWARD = Step(Right.DECIDE, (P.SELECTED, P.REFUSED), P.AWARDED)
REFUSE = Step(Right.DECIDE, (P.SELECTED,), P.REFUSED)
REVOKE = Step(Right.DECIDE, (P.AWARDED, P.CLOSED), P.REFUSED)
CLOSE = Step(Right.DECIDE, (P.AWARDED,), P.CLOSED)
WITHDRAW = Step(Right.LEAD, (P.DRAFT, P.SUBMITTED, P.SELECTED), P.WITHDRAWN)
LAPSE = Step(Right.DECIDE, (P.DRAFT, P.SELECTED), P.LAPSED)
REINSTATE = Step(Right.DECIDE, (P.WITHDRAWN, P.LAPSED), None)

SEND_TO_PANEL = Step(Right.LEAD, (C.PREPARING, C.REVISING), C.IN_REVIEW)
ASK_FOR_REVISION = Step(Right.CHAIR, (C.IN_REVIEW,), C.REVISING)
RECOMMEND = Step(Right.CHAIR, (C.IN_REVIEW,), C.RECOMMENDED)
SEND_BACK = Step(Right.OVERSEE, (C.RECOMMENDED,), C.IN_REVIEW)
DECIDE = Step(Right.DECIDE, (C.RECOMMENDED,), C.DECIDED)
TAKE_BACK = Step(Right.DECIDE, (C.DECIDED,), C.RECOMMENDED)
RELEASE = Step(Right.DECIDE, (C.DECIDED,), C.RELEASED)


def can_take(access: Access, step: Step) -> bool:
    return access.can(step.right) and _state_for(access.proposal, step) in step.sources


def require_step(access: Access, step: Step) -> None:
    access.require(step.right)
    if not can_take(access, step):
        raise not_now(access)


def take(access: Access, step: Step) -> None:
    require_step(access, step)
    follow(access.proposal, step)


def follow(proposal: Proposal, step: Step) -> None:
    """Take a step that the rules themselves call for, whoever set it off."""
    assert _state_for(proposal, step) in step.sources
    if isinstance(step.target, CycleState):
        assert proposal.cycle is not None
        proposal.cycle.state, proposal.cycle.state_since = step.target, now()
    else:
        target = step.target or ProposalState(str(proposal.earlier_state))
        proposal.earlier_state, proposal.state = proposal.state, target


def cycle_in(access: Access, *states: CycleState) -> Cycle:
    """The open cycle, for work that is allowed only in some of its states."""
    cycle = access.proposal.cycle
    if cycle is None or cycle.halted or cycle.state not in states:
        raise not_now(access)
    return cycle


def not_now(access: Access) -> Refusal:
    return Refusal(f"This cannot be done now. The proposal's stage is “{stage_of(access).label}”.")


def _state_for(proposal: Proposal, step: Step) -> P | C | None:
    if not isinstance(step.target, CycleState):
        return proposal.state
    cycle = proposal.cycle
    return cycle.state if cycle and not cycle.halted else None


def void_pending_decision(proposal: Proposal, because: str) -> None:
    decision = proposal.pending_decision
    if decision is None:
        return
    decision.disposition = Disposition(released=False, created_by_id=None)
    if proposal.cycle and proposal.cycle.state == CycleState.DECIDED:
        follow(proposal, TAKE_BACK)
    summary = f"Took back the unreleased decision, because {because}"
    record_event(None, proposal, Tag.DECISION_VOIDED, summary, decision_id=decision.id)


def halt(access: Access, step: Step) -> None:
    """Stop the review. After the first cycle, the proposal itself stays as it was."""
    cycle = access.proposal.cycle
    if cycle is None or cycle.kind == CycleKind.FIRST:
        take(access, step)
    if cycle:
        cycle.halted = True
