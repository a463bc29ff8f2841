"""Tasks that are done on a round's own pages, for all its proposals at once."""

from app.models.cycles import CYCLE_IS_OPEN, Cycle, CycleState
from app.models.proposals import Proposal, ProposalState
from app.workflow.access import PERSON, Clause, Right, has_declared
from app.workflow.places import RoundPlace
from app.workflow.tasks.rule import Rule, cycle_is


def round_rules() -> list[Rule]:
    under_review = (Proposal.state == ProposalState.SUBMITTED) | CYCLE_IS_OPEN
    undeclared = under_review & ~has_declared(PERSON)
    unrated = cycle_is(CycleState.PREPARING, CycleState.IN_REVIEW) & Cycle.risk_level.is_(None)
    return [
        _rule("Triage by risk", RoundPlace.TRIAGE, Right.CHAIR, unrated),
        _rule(
            "Declare conflicts and preferences",
            RoundPlace.DECLARATIONS,
            Right.DECLARE_NO_CONFLICT,
            undeclared,
        ),
    ]


def _rule(label: str, place: RoundPlace, right: Right, when: Clause) -> Rule:
    return Rule(label, None, right, when, round_place=place, can_wait=True)
