"""Where each proposal stands, who it waits for, and since when."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from app.models.accounts import User
from app.models.base import Instant, now
from app.models.core import Event
from app.models.decisions import Decision
from app.models.proposals import Proposal, ProposalState, reference_of
from app.models.review.cycles import Cycle
from app.models.rounds import Round
from app.models.staffing import Assignment, Duty
from app.services.database import db
from app.workflow.core.access import Clause, Identity, identity_of
from app.workflow.core.stages import Stage, stage_seen_by
from app.workflow.core.tags import Tag
from app.workflow.staffing.assignments import STAFFING
from app.workflow.staffing.waiting import PARTIES, Party, party_seen_by
from app.workflow.staffing.workload import (
    FILED_AT,
    holdings_in,
    is_awaited,
    read_holdings,
    reviewers,
)

PAGE_SIZE = 25
_REVIEWERS = {Duty.MERIT_REVIEWER: Party.MERIT_REVIEWERS, Duty.READER: Party.READERS}

_RETURNED_AT = sa.select(sa.func.max(Event.created_at)).where(
    Event.proposal_id == Proposal.id, Event.tag == Tag.PROPOSAL_RETURNED
)
_DECIDED_AT = sa.select(sa.func.max(Decision.created_at)).filter_by(proposal_id=Proposal.id)
_STAGE_BEGAN = sa.func.coalesce(
    Cycle.state_since,
    sa.case(
        (Proposal.state == ProposalState.DRAFT, _RETURNED_AT.correlate(Proposal).scalar_subquery())
    ),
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
    open_stages = frozenset(PARTIES)

    @property
    def waiting(self) -> int:
        return sum(count for stage, count in self.counts.items() if stage in self.open_stages)


def pipeline_of(actor: User, round_: Round, seen: Clause, page: int) -> Pipeline:
    identity = identity_of(actor)
    stages = _from_proposals(stage_seen_by(identity).label("stage")).where(seen).subquery()
    counted = sa.select(stages.c.stage, sa.func.count()).group_by(stages.c.stage)
    counts = dict(db.session.execute(counted).all())
    waiting = _waiting(identity).where(seen).offset((page - 1) * PAGE_SIZE).limit(PAGE_SIZE)
    rows, names = db.session.execute(waiting).all(), defaultdict(list)
    for duty, party in _REVIEWERS.items():
        held = holdings_in(identity, round_.id, duty, STAFFING[duty].seen_with)
        numbers = [row.id for row in rows if row.party == party]
        for each in read_holdings(
            held, held.c.number.in_(numbers), held.c.is_owed & held.c.is_counted
        ):
            names[each.number].append(each.name)
    return Pipeline(
        {stage: counts[stage] for stage in Stage if stage in counts},
        [_wait(row, round_, ", ".join(names[row.id]) or row.party) for row in rows],
    )


def _from_proposals(*columns: Any) -> sa.Select[*tuple[Any, ...]]:
    return sa.select(*columns).join_from(Proposal, Proposal.round).outerjoin(Proposal.cycle)


@lru_cache(maxsize=64)
def _waiting(identity: Identity) -> sa.Select[*tuple[Any, ...]]:
    """Nobody is waited for from before they could have acted."""

    def since(duty: Duty, moment: Any, *conditions: Clause) -> sa.ScalarSelect[Any]:
        later = sa.case((moment > _STAGE_BEGAN, moment))
        return reviewers(duty, later).where(*conditions).scalar_subquery()

    could_act = {Party.RELEASE.value: _DECIDED_AT.scalar_subquery()}
    for (duty, party), after in zip(
        _REVIEWERS.items(), (Party.SELECTION, Party.CHAIR), strict=True
    ):
        could_act[party.value] = since(duty, sa.func.min(Assignment.created_at), is_awaited(duty))
        could_act[after.value] = since(duty, sa.func.max(FILED_AT[duty]))
    stage, party_seen = stage_seen_by(identity), party_seen_by(identity)
    began = sa.func.coalesce(sa.case(could_act, value=party_seen), _STAGE_BEGAN, type_=Instant)
    waiting = _from_proposals(
        *(Proposal.id, Proposal.title, Proposal.extended_until),
        *(Cycle.team_due_at, Cycle.readers_due_at),
        *(stage.label("stage"), party_seen.label("party"), began.label("since")),
    )
    is_waiting = stage.in_([each.value for each in PARTIES])
    return waiting.where(is_waiting).order_by("since", Proposal.id)


def _wait(row: Any, round_: Round, who: str) -> Wait:
    stage = Stage(row.stage)
    due_dates = {
        Stage.DRAFT: row.extended_until or round_.proposals_due_at,
        Stage.SUBMITTED: round_.merit_due_at,
        Stage.PREPARING: row.team_due_at,
        Stage.REVISING: row.team_due_at,
        Stage.IN_REVIEW: row.readers_due_at,
    }
    return Wait(row.id, row.title, stage, who, row.since, due_dates.get(stage))
