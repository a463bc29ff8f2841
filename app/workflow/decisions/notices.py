"""Who is told what about decisions and letters."""

from collections.abc import Iterator

from app.models.proposals import Proposal, ProposalState
from app.models.review.cycles import Cycle, CycleKind, CycleState
from app.workflow.core.notices import CHAIR, FINANCE, OFFICERS, TEAM, NoticeRule, due_detail
from app.workflow.core.pages import Page
from app.workflow.core.tags import Tag


def _decisions() -> Iterator[NoticeRule]:
    yield NoticeRule(
        Tag.LAPSE_WARNED,
        TEAM,
        "You were warned that it will lapse unless you send it",
        Page.HISTORY,
        detail=due_detail,
    )
    released = "An outcome was released"
    yield NoticeRule(Tag.DECISION_RELEASED, TEAM, released, Page.OVERVIEW)
    yield NoticeRule(
        Tag.DECISION_RELEASED,
        CHAIR,
        released,
        Page.OVERVIEW,
        where=(Cycle.state == CycleState.RELEASED) | Cycle.halted,
    )
    yield NoticeRule(
        Tag.DECISION_RELEASED,
        FINANCE,
        released,
        Page.AWARD,
        where=(Proposal.state == ProposalState.AWARDED) | (Cycle.kind == CycleKind.REOPENING),
    )
    yield NoticeRule(
        Tag.DECISION_VOIDED, OFFICERS, "An unreleased decision no longer stands", Page.HISTORY
    )
    yield NoticeRule(
        Tag.LETTER_FAILED,
        OFFICERS,
        "A letter could not be written",
        Page.LETTERS,
        tasks=(Page.LETTERS,),
    )
    yield NoticeRule(Tag.LETTER_REPLACED, TEAM, "A corrected letter was issued", Page.LETTERS)


NOTICES = [*_decisions()]
