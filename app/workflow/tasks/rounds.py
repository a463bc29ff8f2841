"""Tasks that are done on a round's own pages, for all its proposals at once."""

from app.models.cycles import Cycle, CycleState
from app.models.proposals import Proposal, ProposalState
from app.workflow.access import Clause, Right, has_declared
from app.workflow.places import RoundPlace
from app.workflow.tasks.rule import Rule, cycle_is


def round_rules(user_id: int) -> list[Rule]:
    is_open = (Cycle.state != CycleState.RELEASED) & ~Cycle.halted
    undeclared = ((Proposal.state == ProposalState.SUBMITTED) | is_open) & ~has_declared(user_id)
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
