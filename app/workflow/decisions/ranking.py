"""A round's proposals in order of merit, against its budget."""

from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from itertools import groupby
from typing import Any

import sqlalchemy as sa

from app.models.accounts import User
from app.models.decisions import IS_PENDING, Decision
from app.models.proposals import Proposal, ProposalState, reference_of
from app.models.review.merit import MeritReview
from app.models.review.panel import Outcome
from app.models.rounds import Round
from app.models.staffing import Assignment
from app.services.database import db
from app.workflow.core.access import Identity, Right, identity_of, visible_to
from app.workflow.decisions.budget import Budget, budget_of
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
    # What it and all above it have or ask for. None where it is out of the running.
    running_total: Decimal | None = None

    @property
    def reference(self) -> str:
        return reference_of(self.number)

    @property
    def is_undecided(self) -> bool:
        return self.state == ProposalState.SUBMITTED and self.pending is None

    @property
    def is_disputed(self) -> bool:
        return round((self.highest or 0) - (self.lowest or 0), _PLACES) >= WIDE_SPREAD

    @property
    def standing(self) -> str:
        if self.state == ProposalState.SUBMITTED and self.pending:
            return f"{self.pending.capitalize()}, not yet released"
        return _STANDINGS.get(self.state) or self.state.capitalize()


@dataclass
class Split:
    """What the ranking suggests for the proposals that are undecided."""

    fitting: list[Placing] = field(default_factory=list)
    # They share a rank, and only some of them fit.
    tied: list[Placing] = field(default_factory=list)
    # They would fit, but for the money that is committed to proposals ranked lower.
    displaced: list[Placing] = field(default_factory=list)
    over: list[Placing] = field(default_factory=list)
    # They lack reviews, so they cannot be decided. Any with a score keeps its place meanwhile.
    unscored: list[Placing] = field(default_factory=list)
    # Unreleased selections past the budget line, whose money the displaced could have.
    to_take_back: list[Placing] = field(default_factory=list)


@dataclass(frozen=True)
class Ranking:
    budget: Budget
    placings: list[Placing]

    @property
    def unranked_total(self) -> Decimal:
        """What is committed without a score, as by an import. It comes off the budget first."""
        return self._committed_to([each for each in self.placings if not each.rank])

    def past_the_line(self) -> list[Placing]:
        """Those for which the budget would not last, if it were spent in order of rank."""
        room = self.budget.round.budget - self.unranked_total
        ranked = (each for each in self.placings if each.rank)
        return [each for each in ranked if each.running_total and each.running_total > room]

    def split_by_budget(self) -> Split:
        needed, split = self.budget.round.merit_reviews_needed, Split()
        # What is really left, and what would be if nothing ranked lower had been selected.
        left, room = self.budget.left, self.budget.round.budget - self.unranked_total
        for rank, group in groupby(self.placings, key=lambda each: each.rank):
            equals = list(group)
            undecided = [each for each in equals if each.is_undecided]
            split.unscored += [each for each in undecided if not rank or each.reviews < needed]
            room -= self._committed_to(equals)
            if not (rank and undecided):
                continue
            amounts = [each.amount or Decimal(0) for each in undecided]
            ready = [each for each in undecided if each.reviews >= needed]
            if sum(amounts) <= left:
                split.fitting += ready
            elif min(amounts) <= left:
                split.tied += undecided
            elif min(amounts) <= room:
                split.displaced += ready
            else:
                split.over += ready
            left, room = left - sum(amounts), room - sum(amounts)
        if not self.budget.is_whole:
            # What is hidden may have the money, so nothing can be said to fit.
            split.fitting = []
        if split.displaced:
            split.to_take_back = [
                each
                for each in self.past_the_line()
                if each.pending == Outcome.SELECTED and _merit(each) < _merit(split.displaced[0])
            ]
        return split

    def _committed_to(self, placings: list[Placing]) -> Decimal:
        return Decimal(sum(self.budget.commitments.get(each.number, 0) for each in placings))


def rank_round(actor: User, round_: Round) -> Ranking:
    """Ranks and totals are of what the actor may see. The budget says whether that is all."""
    values = {"round_id": round_.id, "criteria": round_.policy.criteria}
    placings = [Placing(*row) for row in db.session.execute(_scores(identity_of(actor)), values)]
    placings.sort(key=lambda each: (-_merit(each), each.number))
    budget, total, above = budget_of(actor, round_), Decimal(0), None
    for position, placing in enumerate(placings, start=1):
        if placing.mean is not None:
            is_tied = above and _merit(above) == _merit(placing)
            placing.rank = above.rank if above and is_tied else position
        is_running = placing.is_undecided and placing.rank
        if amount := placing.amount if is_running else budget.commitments.get(placing.number):
            total = placing.running_total = total + amount
        above = placing
    return Ranking(budget, placings)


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
        .where(Decision.proposal_id == Proposal.id, IS_PENDING)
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
