"""Where a proposal stands, as each person may know it: for its page, and as SQL for lists."""

from enum import StrEnum, auto

import sqlalchemy as sa

from app.models.decisions import IS_PENDING, Decision
from app.models.proposals import Proposal
from app.models.review.cycles import Cycle, CycleState
from app.workflow.core.access import Access, Clause, Identity, Right, visible_to


class Stage(StrEnum):
    DRAFT = auto()
    SUBMITTED = auto()
    PREPARING = auto()
    IN_REVIEW = auto()
    REVISING = auto()
    RECOMMENDED = auto()
    DECIDED = auto()
    AWARDED = auto()
    CLOSED = auto()
    DECLINED = auto()
    REFUSED = auto()
    WITHDRAWN = auto()
    LAPSED = auto()

    @property
    def label(self) -> str:
        return _LABELS.get(self) or self.capitalize()


_LABELS = {
    Stage.SUBMITTED: "In merit review",
    Stage.PREPARING: "Preparing evidence",
    Stage.IN_REVIEW: "With the panel",
    Stage.REVISING: "Being revised",
    Stage.DECIDED: "Decided, not yet released",
    Stage.DECLINED: "Declined on merit",
}


# Until the release, only those who see the gate can tell that the panel has finished.
_FINISHED = (CycleState.RECOMMENDED, CycleState.DECIDED)


def stage_of(access: Access) -> Stage:
    proposal, cycle = access.proposal, access.proposal.cycle
    if access.can(Right.SEE_PENDING_DECISION) and proposal.pending_decision:
        return Stage.DECIDED
    if cycle is None or not cycle.is_open:
        return Stage(proposal.state)
    if cycle.state in _FINISHED and not access.can(Right.SEE_GATE):
        return Stage.IN_REVIEW
    return Stage(str(cycle.state))


def stage_seen_by(identity: Identity) -> sa.ColumnElement[str]:
    sees_decision = visible_to(identity, Right.SEE_PENDING_DECISION)
    is_over = Cycle.id.is_(None) | Cycle.halted | (Cycle.state == CycleState.RELEASED)
    is_finished = sa.or_(*(Cycle.state == state for state in _FINISHED))
    stage = sa.case(
        (is_decision_pending() & sees_decision, Stage.DECIDED.value),
        (is_over, Proposal.state),
        (is_finished & ~visible_to(identity, Right.SEE_GATE).is_(True), Stage.IN_REVIEW.value),
        else_=Cycle.state,
    )
    return sa.type_coerce(stage, sa.Text)


def is_decision_pending() -> Clause:
    return Proposal.id.in_(sa.select(Decision.proposal_id).where(IS_PENDING).correlate(None))
