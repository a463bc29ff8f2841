"""A round's proposals in order of merit, against its budget."""

from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import groupby
from typing import Any

import sqlalchemy as sa

from app.models.accounts import User
from app.models.decisions import Decision, Disposition
from app.models.proposals import Proposal, ProposalState, reference_of
from app.models.review.merit import MeritReview
from app.models.review.panel import Outcome
from app.models.rounds import Round
from app.models.staffing import Assignment
from app.services.database import db
from app.workflow.core.access import Identity, Right, identity_of, visible_to
from app.workflow.gate.merit_reviews import IS_COUNTED

# Reviewers whose weighted scores lie this far apart are said to disagree.
WIDE_SPREAD = 2
# Means that differ only by the rounding of floats are tied.
_PLACES = 9

_STANDINGS = {
    ProposalState.DRAFT: "Returned to the team",
    ProposalState.SUBMITTED: "Undecided",
    ProposalState.DECLINED: "Declined",
}
_SELECTED = (ProposalState.SELECTED, ProposalState.AWARDED, ProposalState.CLOSED)


@dataclass(slots=True)
class Placing:
    number: int
    title: str
    pi: str
    amount: Decimal | None
    state: ProposalState
    # A decision that is not released yet.
    pending: Outcome | None
    reviews: int
    mean: float | None
    lowest: float | None
    highest: float | None
    # How many of its reviews were filed under criteria that have since changed.
    outdated: int
    # Equal means share a rank. With no score there is none.
    rank: int | None = None
    # What it and all above it ask for. None where it is out of the running.
    running_total: Decimal | None = None

    @property
    def reference(self) -> str:
        return reference_of(self.number)

    @property
    def is_undecided(self) -> bool:
        return self.state == ProposalState.SUBMITTED and self.pending is None

    @property
    def is_selected(self) -> bool:
        return self.state in _SELECTED or self.pending == Outcome.SELECTED

    @property
    def is_disputed(self) -> bool:
        return round((self.highest or 0) - (self.lowest or 0), _PLACES) >= WIDE_SPREAD

    @property
    def standing(self) -> str:
        if self.state == ProposalState.SUBMITTED and self.pending:
            return f"{self.pending.capitalize()}, not yet released"
        return _STANDINGS.get(self.state) or self.state.capitalize()


@dataclass(frozen=True)
class Ranking:
    round: Round
    placings: list[Placing]

    @property
    def selected_total(self) -> Decimal:
        amounts = (each.amount for each in self.placings if each.is_selected)
        return sum(filter(None, amounts), Decimal(0))

    def overrun_with(self, numbers: Collection[int]) -> Decimal:
        """How far past the budget it would go to select these too."""
        amounts = (each.amount or 0 for each in self.placings if each.number in numbers)
        return max(self.selected_total + sum(amounts) - self.round.budget, Decimal(0))

    def budget_line(self) -> tuple[Placing | None, Decimal]:
        """The first that does not fit, and what those selected below it have taken already."""
        total = self.selected_total
        # Once the selected alone are too many, the line shows which of them are.
        below = total if total <= self.round.budget else Decimal(0)
        for each in self.placings:
            if below and each.is_selected:
                below -= each.amount or 0
            if each.running_total and each.running_total + below > self.round.budget:
                return each, below
        return None, Decimal(0)

    def split_by_budget(self) -> tuple[list[Placing], list[Placing], list[Placing]]:
        """Of those ready for a decision: who fits what is left, who ties for it, and the rest."""
        needed = self.round.merit_reviews_needed
        ready = [each for each in self.placings if each.is_undecided and each.rank]
        left, fitted = self.round.budget - self.selected_total, 0
        tied: list[Placing] = []
        for _, group in groupby(ready, key=lambda each: each.rank):
            equals = list(group)
            amounts = [each.amount or Decimal(0) for each in equals]
            if sum(amounts) > left:
                tied = equals if min(amounts) <= left else []
                break
            left -= sum(amounts)
            fitted += len(equals)
        within, beyond = ready[:fitted], ready[fitted + len(tied) :]
        # One that still awaits a review holds its place, but cannot be decided.
        return (
            [each for each in within if each.reviews >= needed],
            tied,
            [each for each in beyond if each.reviews >= needed],
        )


def rank_round(actor: User, round_: Round) -> Ranking:
    """Ranks and totals are of what the actor may see, as if no other proposal existed."""
    values = {"round_id": round_.id, "criteria": round_.policy.criteria}
    placings = [Placing(*row) for row in db.session.execute(_scores(identity_of(actor)), values)]
    placings.sort(key=lambda each: (-_merit(each), each.number))
    total, above = Decimal(0), None
    for position, placing in enumerate(placings, start=1):
        if placing.mean is not None:
            is_tied = above and _merit(above) == _merit(placing)
            placing.rank = above.rank if above and is_tied else position
        if placing.is_selected or (placing.is_undecided and placing.rank):
            total = placing.running_total = total + (placing.amount or 0)
        above = placing
    return Ranking(round_, placings)


def _merit(placing: Placing) -> float:
    return round(placing.mean or 0, _PLACES)


@lru_cache(maxsize=64)
def _scores(identity: Identity) -> sa.Select[*tuple[Any, ...]]:
    in_round = Proposal.round_id == sa.bindparam("round_id")
    overall = MeritReview.overall
    scores = (
        sa.select(
            Assignment.proposal_id,
            sa.func.count().label("reviews"),
            sa.func.avg(overall).label("mean"),
            sa.func.min(overall).label("lowest"),
            sa.func.max(overall).label("highest"),
            sa.func.count().filter(MeritReview.criteria != sa.bindparam("criteria")).label("old"),
        )
        .join_from(MeritReview, Assignment)
        .where(Assignment.proposal_id.in_(sa.select(Proposal.id).where(in_round)), IS_COUNTED)
        .group_by(Assignment.proposal_id)
        .subquery()
    )
    pending = (
        sa.select(Decision.outcome)
        .outerjoin(Decision.disposition)
        .where(Decision.proposal_id == Proposal.id, Disposition.decision_id.is_(None))
        .correlate(Proposal)
        .scalar_subquery()
    )
    return (
        sa.select(Proposal.id, Proposal.title, User.name, Proposal.amount, Proposal.state, pending)
        .add_columns(sa.func.coalesce(scores.c.reviews, 0), scores.c.mean)
        .add_columns(scores.c.lowest, scores.c.highest, sa.func.coalesce(scores.c.old, 0))
        .join_from(Proposal, Proposal.pi)
        .outerjoin(scores, scores.c.proposal_id == Proposal.id)
        .where(in_round, visible_to(identity, Right.SEE_MERIT_WORK))
    )
