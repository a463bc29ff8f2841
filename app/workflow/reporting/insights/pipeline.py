"""Where each proposal stands, who it waits for, and since when."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from app.models.accounts import User
from app.models.base import now
from app.models.core import Event
from app.models.proposals import Proposal, ProposalState, reference_of
from app.models.review.cycles import Cycle
from app.models.rounds import Round
from app.services.database import db, whether
from app.workflow.core.access import Clause, Identity, Right, identity_of, visible_to
from app.workflow.core.stages import Stage
from app.workflow.core.tags import Tag
from app.workflow.reporting.filters import stage_seen_by
from app.workflow.staffing.stand_ins import lacks_chair
from app.workflow.staffing.workload import read_holdings

PAGE_SIZE = 25

_WAITING = [stage.value for stage in Stage if stage.waits_for]
# Who is waited for before there are enough reviewers, and once all their reviews are in.
_NEXT_STEPS = {
    Stage.SUBMITTED: ("an officer, to assign reviewers", "an officer, to select or decline it"),
    Stage.IN_REVIEW: ("the chair, to assign readers", "the chair, to send feedback or recommend"),
}
_RETURNED_AT = sa.select(sa.func.max(Event.created_at)).where(
    Event.proposal_id == Proposal.id, Event.tag == Tag.PROPOSAL_RETURNED
)
_STAGE_BEGAN = sa.func.coalesce(
    Cycle.state_since,
    sa.case((Proposal.state == ProposalState.DRAFT, _RETURNED_AT.scalar_subquery())),
    Proposal.submitted_at,
)


@dataclass(frozen=True)
class Wait:
    number: int
    title: str
    stage: Stage
    who: str
    since: datetime
    due_at: datetime | None

    @property
    def reference(self) -> str:
        return reference_of(self.number)

    @property
    def days(self) -> int:
        return (now() - self.since).days

    @property
    def is_overdue(self) -> bool:
        return self.due_at is not None and self.due_at < now()


@dataclass(frozen=True)
class Pipeline:
    # In the order of a proposal's life.
    counts: dict[Stage, int]
    # One page of them, the longest first.
    waits: list[Wait]

    @property
    def waiting(self) -> int:
        return sum(count for stage, count in self.counts.items() if stage.waits_for)


def pipeline_of(
    actor: User, round_: Round, seen: Clause, holdings: tuple[sa.Subquery, ...], page: int
) -> Pipeline:
    identity = identity_of(actor)
    stages = _from_proposals(stage_seen_by(identity).label("stage")).where(seen).subquery()
    counted = sa.select(stages.c.stage, sa.func.count()).group_by(stages.c.stage)
    counts = dict(db.session.execute(counted).all())
    waiting = _waiting(identity, round_.merit_reviews_needed, holdings).where(seen)
    rows = db.session.execute(waiting.offset((page - 1) * PAGE_SIZE).limit(PAGE_SIZE)).all()
    numbers, owing = [row.id for row in rows], defaultdict(list)
    for held in holdings:
        for each in read_holdings(held, held.c.is_owed, held.c.number.in_(numbers)):
            owing[each.number].append(each.name)
    return Pipeline(
        {stage: counts[stage] for stage in Stage if stage in counts},
        [_wait(row, round_, owing[row.id]) for row in rows],
    )


def _from_proposals(*columns: Any) -> sa.Select[*tuple[Any, ...]]:
    return sa.select(*columns).outerjoin_from(Proposal, Proposal.cycle)


@lru_cache(maxsize=64)
def _waiting(
    identity: Identity, merit_reviews_needed: int, holdings: tuple[sa.Subquery, ...]
) -> sa.Select[*tuple[Any, ...]]:
    stage = stage_seen_by(identity)
    tallies = sa.union_all(*map(_tally, holdings)).subquery()
    # Null where no reviews are awaited, or the actor may not know of them.
    needed = sa.case(
        (stage == Stage.SUBMITTED.value, merit_reviews_needed),
        ((stage != Stage.IN_REVIEW.value) | lacks_chair(), None),
        (visible_to(identity, Right.SEE_PANEL_WORK), Cycle.quorum_readers),
    )
    is_staffed = sa.func.coalesce(tallies.c.reviewers, 0) >= needed
    # Nobody is waited for from before they could have acted.
    could_act = (tallies.c.turn_began > _STAGE_BEGAN) & is_staffed
    waiting = _from_proposals(
        Proposal.id,
        Proposal.title,
        Proposal.extended_until,
        Cycle.team_due_at,
        Cycle.readers_due_at,
        stage.label("stage"),
        sa.case((could_act, tallies.c.turn_began), else_=_STAGE_BEGAN).label("since"),
        is_staffed.label("is_staffed"),
        whether(lacks_chair()).label("lacks_chair"),
    ).outerjoin(tallies, tallies.c.number == Proposal.id)
    return waiting.where(stage.in_(_WAITING)).order_by("since", Proposal.id)


def _tally(holdings: sa.Subquery) -> sa.Select[*tuple[Any, ...]]:
    """The reviewers' turn begins with the first review still owed, the next with the last in."""
    held = holdings.c
    reviewers = sa.func.count().filter(~held.has_stood_back).label("reviewers")
    first_owed = sa.func.min(held.assigned_at).filter(held.is_owed)
    turn_began = sa.func.coalesce(first_owed, sa.func.max(held.filed_at)).label("turn_began")
    return sa.select(held.number, reviewers, turn_began).where(held.is_open).group_by(held.number)


def _wait(row: Any, round_: Round, owing: list[str]) -> Wait:
    stage = Stage(row.stage)
    who = str(stage.waits_for)
    if stage == Stage.IN_REVIEW and row.lacks_chair:
        who = "an officer, to name a stand-in for the chair"
    elif row.is_staffed is not None:
        to_assign, to_go_on = _NEXT_STEPS[stage]
        who = (", ".join(owing) or to_go_on) if row.is_staffed else to_assign
    due_dates = {
        Stage.DRAFT: row.extended_until or round_.proposals_due_at,
        Stage.SUBMITTED: round_.merit_due_at,
        Stage.PREPARING: row.team_due_at,
        Stage.REVISING: row.team_due_at,
        Stage.IN_REVIEW: row.readers_due_at,
    }
    return Wait(row.id, row.title, stage, who, row.since, due_dates.get(stage))
