"""Where each proposal stands, who it waits for, and since when."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from app.models.accounts import User
from app.models.assignments import Duty
from app.models.base import now
from app.models.cycles import Cycle
from app.models.history import Event
from app.models.proposals import Proposal, ProposalState, reference_of
from app.models.rounds import Round
from app.services.database import db
from app.workflow.access import Clause, Right, visible
from app.workflow.staffing.stand_ins import lacks_chair
from app.workflow.staffing.workload import Holding
from app.workflow.stages import Stage, stage_from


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
    # The longest first.
    waits: list[Wait]


def pipeline_of(
    actor: User, round_: Round, seen: Clause, holdings: dict[Duty, list[Holding]]
) -> Pipeline:
    held = defaultdict(list)
    for holding in (each for of_duty in holdings.values() for each in of_duty if each.is_open):
        held[holding.number].append(holding)
    counts: Counter[Stage] = Counter()
    waits = []
    for row in db.session.execute(_standings(actor).where(seen)):
        stage = stage_from(row.state, row.cycle_state, row.halted, sees_gate=True)
        counts[stage] += 1
        if stage.waits_for:
            waits.append(_wait(row, stage, round_, held[row.id]))
    return Pipeline(
        {stage: counts[stage] for stage in Stage if stage in counts},
        sorted(waits, key=lambda wait: (wait.since, wait.number)),
    )


def _standings(actor: User) -> sa.Select[*tuple[Any, ...]]:
    moved = sa.select(sa.func.max(Event.created_at)).where(
        Event.proposal_id == Proposal.id, Event.tag == "proposal.returned"
    )
    returned_at = sa.case((Proposal.state == ProposalState.DRAFT, moved.scalar_subquery()))
    return sa.select(
        Proposal.id,
        Proposal.title,
        Proposal.state,
        Proposal.extended_until,
        sa.func.coalesce(Cycle.state_since, returned_at, Proposal.submitted_at).label("since"),
        Cycle.state.label("cycle_state"),
        Cycle.halted,
        Cycle.team_due_at,
        Cycle.readers_due_at,
        Cycle.quorum_readers,
        visible(actor, Right.SEE_PANEL_WORK).label("sees_readers"),
        lacks_chair().label("lacks_chair"),
    ).outerjoin_from(Proposal, Proposal.cycle)


def _wait(row: Any, stage: Stage, round_: Round, held: list[Holding]) -> Wait:
    who, since = str(stage.waits_for), row.since
    if stage == Stage.SUBMITTED:
        next_step = "an officer, to assign reviewers", "an officer, to select or decline it"
        who, since = _among(held, round_.merit_reviews_needed, since, *next_step)
    elif stage == Stage.IN_REVIEW and row.lacks_chair:
        who = "an officer, to name a stand-in for the chair"
    elif stage == Stage.IN_REVIEW and row.sees_readers:
        next_step = "the chair, to assign readers", "the chair, to send feedback or recommend"
        who, since = _among(held, row.quorum_readers, since, *next_step)
    due_dates = {
        Stage.DRAFT: row.extended_until or round_.proposals_due_at,
        Stage.SUBMITTED: round_.merit_due_at,
        Stage.PREPARING: row.team_due_at,
        Stage.REVISING: row.team_due_at,
        Stage.IN_REVIEW: row.readers_due_at,
    }
    return Wait(row.id, row.title, stage, who, since, due_dates.get(stage))


def _among(
    held: list[Holding], needed: int, since: datetime, to_assign: str, to_go_on: str
) -> tuple[str, datetime]:
    """Nobody is waited for from before they could have acted."""
    if sum(not each.has_stood_back for each in held) < needed:
        return to_assign, since
    if owing := [each for each in held if each.is_owed]:
        assigned_at = min(each.assigned_at for each in owing)
        return ", ".join(each.name for each in owing), max(since, assigned_at)
    return to_go_on, max([since, *(each.filed_at for each in held if each.filed_at)])
