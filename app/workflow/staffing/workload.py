"""Who reviews each proposal, what they still owe, and whether there are enough of them."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

import sqlalchemy as sa

from app.models.accounts import User
from app.models.proposals import Proposal
from app.models.review.cycles import Cycle, CycleState
from app.models.review.merit import MeritReview
from app.models.review.panel import Review, Verdict
from app.models.rounds import Member, Round
from app.models.staffing import Assignment, Duty
from app.services.database import db, whether
from app.workflow.core.access import Clause, Identity, Right, visible_to
from app.workflow.core.conflicts import has_conflict, is_active
from app.workflow.gate.merit_reviews import IS_CURRENT
from app.workflow.staffing.assignments import awaits_reviews

FILED_AT = {Duty.MERIT_REVIEWER: MeritReview.filed_at, Duty.READER: Review.filed_at}
# A merit review has its revision once it is filed, and an index tells that without reading the row.
_IS_FILED = {
    Duty.MERIT_REVIEWER: MeritReview.revision_id.is_not(None),
    Duty.READER: Review.filed_at.is_not(None),
}


class Holding(NamedTuple):
    """An assignment that goes on, or whose review still counts."""

    assignment_id: int
    number: int
    user_id: int
    name: str
    discipline: str
    filed_at: datetime | None
    # Whether it has given a verdict or will give one, and so counts towards the quorum.
    is_counted: bool
    is_owed: bool


@dataclass
class Load:
    user_id: int
    name: str
    discipline: str
    held: int = 0
    filed: int = 0
    owed: int = 0


def reviewers(duty: Duty, *columns: Any) -> sa.Select[*tuple[Any, ...]]:
    """From a proposal's assignments, each with any review that it filed of the current revision.

    The enclosing query must have the proposal, its round and its current cycle.
    """
    query = sa.select(*columns).select_from(Assignment).correlate(Proposal, Round, Cycle)
    query = query.where(Assignment.proposal_id == Proposal.id, Assignment.duty == duty)
    return _with_reviews(query, duty)


def _with_reviews(query: sa.Select[*tuple[Any, ...]], duty: Duty) -> sa.Select[*tuple[Any, ...]]:
    if duty == Duty.MERIT_REVIEWER:
        return query.outerjoin(
            MeritReview, (MeritReview.assignment_id == Assignment.id) & IS_CURRENT
        )
    # While the team revises, every reader has the next revision still to read.
    is_current = (Review.revision_id == Cycle.revision_id) & (Cycle.state != CycleState.REVISING)
    query = query.outerjoin(Review, (Review.assignment_id == Assignment.id) & is_current)
    return query.where(Assignment.cycle_number == Cycle.number)


def is_awaited(duty: Duty) -> Clause:
    """A conflict ends an assignment, and so needs no test here."""
    return ~_IS_FILED[duty] & Assignment.ended_at.is_(None) & is_active(Assignment.user_id)


def _has_judged(duty: Duty) -> Clause:
    """A verdict stays when its author is taken off the proposal, or deactivated."""
    has_filed = _IS_FILED[duty] & ~has_conflict(Assignment.user_id)
    if duty == Duty.MERIT_REVIEWER:
        return has_filed
    return has_filed & (Review.verdict != Verdict.OUTSIDE_COMPETENCE)


def has_quorum(duty: Duty) -> Clause:
    return _are_enough(duty, _has_judged(duty))


def is_short(duty: Duty) -> Clause:
    """Whether there would be no quorum even if all who are awaited gave a verdict."""
    return ~_are_enough(duty, is_awaited(duty) | _has_judged(duty))


def _are_enough(duty: Duty, counts: Clause) -> Clause:
    enough = sa.func.count() >= Round.merit_reviews_needed
    if duty == Duty.READER:
        discipline = sa.func.nullif(sa.func.lower(Assignment.discipline), "")
        enough = (sa.func.count() >= Cycle.quorum_readers) & (
            sa.func.count(discipline.distinct()) >= Cycle.quorum_disciplines
        )
    return reviewers(duty, enough).where(counts).scalar_subquery()


@lru_cache(maxsize=64)
def holdings_in(identity: Identity, round_id: int, duty: Duty, right: Right) -> sa.Subquery:
    """A table of `Holding`s, over the proposals to which the person holds the right."""
    is_owed = awaits_reviews(duty) & ~_IS_FILED[duty]
    query = (
        sa.select(Assignment.id.label("assignment_id"), Proposal.id.label("number"))
        .add_columns(Assignment.user_id, User.name, Assignment.discipline, FILED_AT[duty])
        .add_columns(whether(is_awaited(duty) | _has_judged(duty)).label("is_counted"))
        .add_columns(whether(is_owed).label("is_owed"))
        .join_from(Assignment, Assignment.proposal)
        .join(Assignment.user)
        .outerjoin(Proposal.cycle)
        .where(Proposal.round_id == round_id, visible_to(identity, right), Assignment.duty == duty)
        .where(Assignment.ended_at.is_(None) | _has_judged(duty))
    )
    return _with_reviews(query, duty).subquery()


def read_holdings(holdings: sa.Subquery, *conditions: Clause) -> list[Holding]:
    query = sa.select(holdings).where(*conditions).order_by(holdings.c.assignment_id)
    return list(map(Holding._make, db.session.execute(query)))


def loads_of(members: Iterable[Member], holdings: sa.Subquery) -> list[Load]:
    """By name, with guests and former members who still hold something."""
    held, count = holdings.c, sa.func.count
    counted = sa.select(held.user_id, sa.func.min(held.name), sa.func.min(held.discipline))
    counted = counted.add_columns(count(), count(held.filed_at), count().filter(held.is_owed))
    loads = {row.user_id: Load(*row) for row in db.session.execute(counted.group_by(held.user_id))}
    for member in members:
        load = loads.setdefault(member.user_id, Load(member.user_id, member.user.name, ""))
        load.discipline = member.discipline
    return sorted(loads.values(), key=lambda load: (load.name, load.user_id))
