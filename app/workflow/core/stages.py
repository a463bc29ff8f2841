"""Where a proposal stands, as each person may know it."""

from enum import StrEnum, auto

import sqlalchemy as sa

from app.models.decisions import Decision, Disposition
from app.models.proposals import Proposal, ProposalState
from app.models.review.cycles import CycleState
from app.workflow.core.access import Access, Clause, Right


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

    @property
    def waits_for(self) -> str | None:
        return _WAITS_FOR.get(self)


_LABELS = {
    Stage.SUBMITTED: "In merit review",
    Stage.PREPARING: "Preparing evidence",
    Stage.IN_REVIEW: "With the panel",
    Stage.REVISING: "Being revised",
    Stage.DECIDED: "Decided, not yet released",
    Stage.DECLINED: "Declined on merit",
}
_WAITS_FOR = {
    Stage.DRAFT: "the team",
    Stage.SUBMITTED: "merit review",
    Stage.PREPARING: "the team",
    Stage.IN_REVIEW: "the panel",
    Stage.REVISING: "the team",
    Stage.RECOMMENDED: "an officer",
    Stage.DECIDED: "an officer",
}


def stage_from(
    state: ProposalState, cycle_state: CycleState | None, halted: bool | None, sees_gate: bool
) -> Stage:
    if cycle_state in (None, CycleState.RELEASED) or halted:
        return Stage(state)
    if cycle_state in (CycleState.RECOMMENDED, CycleState.DECIDED) and not sees_gate:
        # Until the release, nobody else can tell that the panel has finished.
        return Stage.IN_REVIEW
    return Stage(str(cycle_state))


def stage_of(access: Access) -> Stage:
    cycle = access.proposal.cycle
    return stage_from(
        access.proposal.state,
        cycle.state if cycle else None,
        cycle is not None and cycle.halted,
        access.can(Right.SEE_GATE),
    )


def is_decision_pending() -> Clause:
    undisposed = Decision.id.not_in(sa.select(Disposition.decision_id))
    return Proposal.id.in_(sa.select(Decision.proposal_id).where(undisposed))
