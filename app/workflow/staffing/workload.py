"""Who holds a duty in a round, and what they still owe, over the proposals that the actor sees."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from app.models.accounts import User
from app.models.assignments import Assignment, Duty
from app.models.cycles import Cycle, CycleState
from app.models.merit import MeritReview
from app.models.panel import Review, Verdict
from app.models.proposals import Proposal, ProposalState, Revision
from app.models.rounds import Member
from app.services.database import db
from app.workflow.access import Right, visible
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

    @property
    def is_owed(self) -> bool:
        return self.is_open and self.filed_at is None


@dataclass
class Load:
    user_id: int
    name: str
    discipline: str
    held: int = 0
    filed: int = 0
    owed: int = 0


def holdings_in(actor: User, round_id: int, duty: Duty, right: Right) -> list[Holding]:
    query = (
        sa.select(Assignment.id, Proposal.id, User.id, User.name, Assignment.discipline)
        .add_columns(Assignment.created_at, awaits_reviews(duty))
        .select_from(Assignment)
        .join(Assignment.proposal)
        .join(Assignment.user)
        .where(Proposal.round_id == round_id, visible(actor, right))
        .where(Assignment.duty == duty, Assignment.ended_at.is_(None))
        .order_by(Assignment.id)
    )
    with_reviews = _with_merit_reviews if duty == Duty.MERIT_REVIEWER else _with_panel_reviews
    return list(map(Holding._make, db.session.execute(with_reviews(query))))


def loads_of(members: Iterable[Member], holdings: Iterable[Holding]) -> list[Load]:
    """By name, with guests and former members who still hold something."""
    loads = {each.user_id: Load(each.user_id, each.user.name, each.discipline) for each in members}
    for holding in holdings:
        if (load := loads.get(holding.user_id)) is None:
            load = loads[holding.user_id] = Load(holding.user_id, holding.name, holding.discipline)
        load.held += 1
        load.filed += holding.filed_at is not None
        load.owed += holding.is_owed
    return sorted(loads.values(), key=lambda load: (load.name, load.user_id))


def _with_merit_reviews(query: sa.Select[*tuple[Any, ...]]) -> sa.Select[*tuple[Any, ...]]:
    is_current = (Revision.number == Proposal.revision_number) | (
        Proposal.state != ProposalState.SUBMITTED
    )
    return (
        query.add_columns(sa.case((is_current, MeritReview.filed_at)), sa.false())
        .outerjoin(MeritReview, MeritReview.assignment_id == Assignment.id)
        .outerjoin(Revision, Revision.id == MeritReview.revision_id)
    )


def _with_panel_reviews(query: sa.Select[*tuple[Any, ...]]) -> sa.Select[*tuple[Any, ...]]:
    # While the team revises, every reader has the next revision still to read.
    filed_at = sa.case((Cycle.state != CycleState.REVISING, Review.filed_at))
    of_revision = (Review.assignment_id == Assignment.id) & (
        Review.revision_id == Cycle.revision_id
    )
    return (
        query.add_columns(filed_at, Review.verdict.is_not_distinct_from(Verdict.OUTSIDE_COMPETENCE))
        .join(Proposal.cycle)
        .outerjoin(Review, of_revision)
        .where(Assignment.cycle_number == Cycle.number)
    )
