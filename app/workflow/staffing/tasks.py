"""Tasks that are done on a round's own pages, for all its proposals at once."""

import sqlalchemy as sa

from app.models.accounts import User
from app.models.proposals import Proposal, ProposalState
from app.models.review.cycles import CYCLE_IS_OPEN, Cycle, CycleState
from app.workflow.core.access import PERSON, Clause, Right, has_declared
from app.workflow.core.pages import Page, RoundPage
from app.workflow.core.tasks import TaskRule, cycle_is
from app.workflow.staffing.handover import LIVE_STATES


def round_rules() -> list[TaskRule]:
    under_review = (Proposal.state == ProposalState.SUBMITTED) | CYCLE_IS_OPEN
    undeclared = under_review & ~has_declared(PERSON)
    unrated = cycle_is(CycleState.PREPARING, CycleState.IN_REVIEW) & Cycle.risk_level.is_(None)
    is_live = Proposal.state.in_(LIVE_STATES) | CYCLE_IS_OPEN
    has_left = is_live & Proposal.pi_id.in_(sa.select(User.id).where(~User.active))
    return [
        TaskRule("Replace the deactivated PI", Page.NEW_PI, Right.DECIDE, has_left),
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
