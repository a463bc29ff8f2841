"""The gate. One function checks its six rules, for the checklist and for the decision alike."""

from dataclasses import dataclass

from app.models.accounts import User
from app.models.content import Content
from app.models.decisions import KindStatus
from app.models.proposals import Proposal
from app.models.review.cycles import Cycle
from app.models.review.panel import Outcome, Recommendation, Review
from app.workflow.core.gaps import Gap, refuse_gaps
from app.workflow.gate import evidence, independence, panel
from app.workflow.gate.quorum import quorum_gaps
from app.workflow.gate.statement import statement_gaps

TEAM_RULES = (1, 2)
GO_RULES = (1, 2, 3, 4, 5, 6)
NO_GO_RULES = (3, 6)

RULE_TITLES = {
    1: "The statement gives each risk a commitment, or says why it sees none",
    2: "Each required piece of evidence is supplied, or has an exception",
    3: "Enough readers, from enough disciplines, have reviewed this revision",
    4: "Every required concern is settled",
    5: "The chair recommends a go, and a verdict or a vote supports it",
    6: "The officer who decides took no part in the review",
}


@dataclass(frozen=True)
class Gate:
    # What stands in the way of each rule, by its number.
    gaps: dict[int, list[Gap]]
    standings: list[KindStatus]
    # The reviews that make up the quorum.
    reviews: list[Review]
    # Why there is no recommendation that counts, whatever its outcome.
    recommendation_gaps: list[Gap]

    def gaps_for(self, outcome: Outcome) -> list[Gap]:
        if outcome.is_go:
            return [gap for rule in GO_RULES for gap in self.gaps[rule]]
        return [gap for rule in NO_GO_RULES for gap in self.gaps[rule]] + self.recommendation_gaps

    def require(self, outcome: Outcome) -> None:
        refuse_gaps("The gate is not met.", self.gaps_for(outcome))


def check_gate(
    proposal: Proposal,
    *,
    officer: User | None = None,
    proposed: Recommendation | None = None,
    draft: Content | None = None,
    cycle: Cycle | None = None,
) -> Gate:
    """Check a cycle, by default the current one, on what is frozen in its revision.

    The chair passes a `proposed` recommendation to try it, and the team its `draft`, to see
    what the gate would make of it. Rule 6 is checked only when there is an `officer`.
    """
    cycle = cycle or proposal.cycle
    assert cycle is not None, "Only a selected proposal has a cycle."
    content = draft or cycle.content
    recommendation = proposed or cycle.recommendation
    standings = evidence.standings(cycle, content)
    reviews = panel.counted_reviews(cycle)
    recommendation_gaps = panel.recommendation_gaps(cycle, recommendation)
    support_gaps = panel.support_gaps(cycle, recommendation.outcome) if recommendation else []
    halted = [Gap("The proposal was withdrawn or has lapsed.")] if cycle.halted else []
    gaps = {
        1: halted + statement_gaps(content.statement),
        2: evidence.evidence_gaps(cycle, content, standings),
        3: quorum_gaps(cycle, [review.assignment.discipline for review in reviews]),
        4: panel.concern_gaps(cycle),
        5: recommendation_gaps or support_gaps,
        6: independence.independence_gaps(cycle, officer) if officer else [],
    }
    return Gate(gaps, standings, reviews, recommendation_gaps)
