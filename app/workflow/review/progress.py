"""How far a proposal has come from its draft to its letter, as each person may know it."""

from dataclasses import dataclass
from enum import StrEnum

from app.workflow.core.access import Access, Right
from app.workflow.core.stages import Stage, stage_of


class Phase(StrEnum):
    DRAFT = "Draft"
    MERIT = "Merit review"
    EVIDENCE = "Evidence"
    PANEL = "Panel"
    LETTER = "Decision letter"


class Status(StrEnum):
    DONE = "Done"
    CURRENT = "Now"
    ENDED = "Ended here"
    AHEAD = "To come"
    UNREACHED = "Not reached"


@dataclass(frozen=True)
class Milestone:
    phase: Phase
    status: Status


_PHASES = {
    Stage.DRAFT: Phase.DRAFT,
    Stage.SUBMITTED: Phase.MERIT,
    Stage.PREPARING: Phase.EVIDENCE,
    Stage.IN_REVIEW: Phase.PANEL,
    Stage.REVISING: Phase.PANEL,
    Stage.RECOMMENDED: Phase.LETTER,
    Stage.DECIDED: Phase.LETTER,
}
_FINISHED = (Stage.AWARDED, Stage.CLOSED, Stage.REFUSED)
_CUT_SHORT = (Stage.DECLINED, Stage.WITHDRAWN, Stage.LAPSED)


def progress_of(access: Access) -> list[Milestone]:
    stage = stage_of(access)
    if stage in _FINISHED:
        return [Milestone(phase, Status.DONE) for phase in Phase]
    here, later = (
        (Status.ENDED, Status.UNREACHED) if stage in _CUT_SHORT else (Status.CURRENT, Status.AHEAD)
    )
    before = list(Phase).index(_phase_reached(access, stage))
    statuses = [Status.DONE] * before + [here] + [later] * (len(Phase) - before - 1)
    return [Milestone(*each) for each in zip(Phase, statuses, strict=True)]


def _phase_reached(access: Access, stage: Stage) -> Phase:
    """By the states themselves, since a pending decision may be on merit, or be a lapse."""
    proposal = access.proposal
    if proposal.cycle is None:
        state = proposal.earlier_state if stage in _CUT_SHORT else proposal.state
        return _PHASES[Stage(str(state))]
    phase = _PHASES[Stage(str(proposal.cycle.state))]
    return Phase.PANEL if phase == Phase.LETTER and not access.can(Right.SEE_GATE) else phase
