"""Who holds a duty in a round, and what they still owe, over the proposals that the actor sees."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

import sqlalchemy as sa

from app.models.accounts import User
from app.models.proposals import Proposal, ProposalState, Revision
from app.models.review.cycles import Cycle, CycleState
from app.models.review.merit import MeritReview
from app.models.review.panel import Review, Verdict
from app.models.rounds import Member
from app.models.staffing import Assignment, Duty
from app.services.database import db
from app.workflow.core.access import Clause, Identity, Right, visible_to
from app.workflow.staffing.assignments import awaits_reviews


class Holding(NamedTuple):
    """An assignment that has not ended, in the current cycle if it is a reader's."""

    assignment_id: int
    number: int
    user_id: int
    name: str
    discipline: str
    assigned_at: datetime
    # Whether the proposal still awaits reviews.
    is_open: bool
    # When they filed on the revision that is to be judged.
    filed_at: datetime | None
    # Their verdict was "outside my competence", so they fill no place in the quorum.
    has_stood_back: bool
    is_owed: bool


@dataclass
class Load:
    user_id: int
    name: str
    discipline: str
    held: int = 0
    filed: int = 0
    owed: int = 0


@lru_cache(maxsize=64)
def holdings_in(identity: Identity, round_id: int, duty: Duty, right: Right) -> sa.Subquery:
    """A table of `Holding`s, to read or to count."""
    query = (
        sa.select(Assignment.id.label("assignment_id"), Proposal.id.label("number"))
        .add_columns(Assignment.user_id, User.name, Assignment.discipline)
        .add_columns(Assignment.created_at.label("assigned_at"))
        .add_columns(awaits_reviews(duty).label("is_open"))
        .select_from(Assignment)
        .join(Assignment.proposal)
        .join(Assignment.user)
        .where(Proposal.round_id == round_id, visible_to(identity, right))
        .where(Assignment.duty == duty, Assignment.ended_at.is_(None))
    )
    with_reviews = _with_merit_reviews if duty == Duty.MERIT_REVIEWER else _with_panel_reviews
    held = with_reviews(query).subquery()
    is_owed = held.c.is_open & held.c.filed_at.is_(None)
    return sa.select(held, is_owed.label("is_owed")).subquery()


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


def _with_merit_reviews(query: sa.Select[*tuple[Any, ...]]) -> sa.Select[*tuple[Any, ...]]:
    is_current = (Revision.number == Proposal.revision_number) | (
        Proposal.state != ProposalState.SUBMITTED
    )
    filed_at = sa.case((is_current, MeritReview.filed_at))
    return (
        query.add_columns(filed_at.label("filed_at"), sa.false().label("has_stood_back"))
        .outerjoin(MeritReview, MeritReview.assignment_id == Assignment.id)
        .outerjoin(Revision, Revision.id == MeritReview.revision_id)
    )


def _with_panel_reviews(query: sa.Select[*tuple[Any, ...]]) -> sa.Select[*tuple[Any, ...]]:
    # While the team revises, every reader has the next revision still to read.
    filed_at = sa.case((Cycle.state != CycleState.REVISING, Review.filed_at))
    of_revision = (Review.assignment_id == Assignment.id) & (
        Review.revision_id == Cycle.revision_id
    )
    has_stood_back = Review.verdict.is_not_distinct_from(Verdict.OUTSIDE_COMPETENCE)
    return (
        query.add_columns(filed_at.label("filed_at"), has_stood_back.label("has_stood_back"))
        .join(Proposal.cycle)
        .outerjoin(Review, of_revision)
        .where(Assignment.cycle_number == Cycle.number)
    )
