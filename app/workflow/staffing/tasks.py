"""Tasks that are done on a round's own pages, for all its proposals at once."""

from app.models.proposals import Proposal, ProposalState
from app.models.review.cycles import CYCLE_IS_OPEN, Cycle, CycleState
from app.workflow.core.access import PERSON, Clause, Right, has_declared
from app.workflow.core.pages import RoundPage
from app.workflow.core.tasks import TaskRule, cycle_is


def round_rules() -> list[TaskRule]:
    under_review = (Proposal.state == ProposalState.SUBMITTED) | CYCLE_IS_OPEN
    undeclared = under_review & ~has_declared(PERSON)
    unrated = cycle_is(CycleState.PREPARING, CycleState.IN_REVIEW) & Cycle.risk_level.is_(None)
    return [
        _rule("Triage by risk", RoundPage.TRIAGE, Right.CHAIR, unrated),
        _rule(
            "Declare conflicts and preferences",
            RoundPage.DECLARATIONS,
            Right.DECLARE_NO_CONFLICT,
            undeclared,
        ),
    ]


def _rule(label: str, page: RoundPage, right: Right, when: Clause) -> TaskRule:
    return TaskRule(label, None, right, when, round_page=page, can_wait=True)
