"""A row for each open review of a round, read in a fixed number of queries."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import sqlalchemy as sa

from app.models.accounts import Office, User
from app.models.base import now
from app.models.proposals import Proposal, Revision, reference_of
from app.models.review.cycles import CYCLE_IS_OPEN, Cycle, CycleKind, CycleState, RiskLevel
from app.models.review.meetings import AgendaItem
from app.models.review.panel import Concern, Review, Verdict
from app.models.rounds import Round
from app.models.staffing import Assignment, Duty
from app.services.database import db, whether
from app.workflow.core.access import PERSON, Identity, Right, identity_of, visible_to
from app.workflow.core.conflicts import has_conflict
from app.workflow.core.stages import Stage
from app.workflow.core.tasks import NOW, cycle_is
from app.workflow.evidence.findings import findings_in
from app.workflow.review.panel.tasks import AWAITS_RULING
from app.workflow.staffing.waiting import Party, party_seen_by
from app.workflow.staffing.workload import is_awaited

Query = sa.Select[*tuple[Any, ...]]


class Reader(NamedTuple):
    name: str
    # On the revision before the panel.
    verdict: Verdict | None
    is_awaited: bool


@dataclass(slots=True)
class Row:
    number: int
    title: str
    kind: CycleKind
    state: CycleState
    risk: RiskLevel | None
    awaits_ruling: bool
    is_on_agenda: bool
    # False for an auditor, who only reads.
    is_chaired: bool
    # The date for its reviews has passed.
    is_past_due: bool
    party: Party
    # Since it reached its stage.
    days: int
    readers: list[Reader]
    verdicts: set[Verdict]
    concerns: int
    required_concerns: int
    findings: int

    @property
    def reference(self) -> str:
        return reference_of(self.number)

    @property
    def stage(self) -> Stage:
        return Stage(str(self.state))

    @property
    def filed(self) -> int:
        return sum(reader.verdict is not None for reader in self.readers)

    @property
    def awaited(self) -> list[str]:
        return [reader.name for reader in self.readers if reader.is_awaited]

    @property
    def is_split(self) -> bool:
        return len(self.verdicts) > 1

    @property
    def is_unanimous_go(self) -> bool:
        """It waits for the chair only once there is a quorum and no reader is awaited."""
        return self.party == Party.CHAIR and self.verdicts == {Verdict.GO}


def rows_of(actor: User, round_: Round) -> list[Row]:
    """By number, those whose panel work the actor may see."""
    values = {"round_id": round_.id, "person": actor.id, "now": now()}
    found, read, raised = (
        db.session.connection().execute(query, values).all()
        for query in _queries(identity_of(actor).offices)
    )
    readers = defaultdict(list)
    for number, *reader in read:
        readers[number].append(Reader(*reader))
    concerns = {number: counts for number, *counts in raised}
    digests = {number: digest for number, *_, digest in found if digest}
    findings, today = findings_in(actor, round_, digests), now()
    rows = []
    for number, *stored, party, since, _ in found:
        verdicts = {each.verdict for each in readers[number]} - {None, Verdict.OUTSIDE_COMPETENCE}
        worked_out = [Party(party), (today - since).days, readers[number], verdicts]
        counts = [*concerns.get(number, (0, 0)), len(findings.get(number, ()))]
        rows.append(Row(number, *stored, *worked_out, *counts))
    return rows


def numbers_of(actor: User, round_: Round) -> list[int]:
    """The numbers of those rows, at a fraction of the cost."""
    values = {"round_id": round_.id, "person": actor.id}
    return list(db.session.connection().scalars(_numbers(identity_of(actor).offices), values))


@lru_cache
def _numbers(offices: frozenset[Office]) -> Query:
    return _on_board(offices).order_by(Proposal.id)


def _on_board(offices: frozenset[Office]) -> Query:
    is_seen = visible_to(Identity(PERSON, offices), Right.SEE_PANEL_WORK)
    in_round = Proposal.round_id == sa.bindparam("round_id")
    return sa.select(Proposal.id).join(Proposal.cycle).where(in_round, CYCLE_IS_OPEN, is_seen)


@lru_cache
def _queries(offices: frozenset[Office]) -> tuple[Query, Query, Query]:
    board = _on_board(offices)
    return _proposals(board, Identity(PERSON, offices)), _readers(board), _open_concerns(board)


def _proposals(board: Query, identity: Identity) -> Query:
    tabled = sa.select(AgendaItem.cycle_id).where(AgendaItem.closed_at.is_(None))
    is_chaired = visible_to(identity, Right.CHAIR)
    marks = (AWAITS_RULING, Cycle.id.in_(tabled), is_chaired, Cycle.readers_due_at < NOW)
    digest = sa.select(Revision.digest).where(Revision.id == Cycle.revision_id).scalar_subquery()
    return (
        board.join(Proposal.round)
        .add_columns(Proposal.title, Cycle.kind, Cycle.state, Cycle.risk_level)
        .add_columns(*map(whether, marks), party_seen_by(identity), Cycle.state_since, digest)
        .order_by(Proposal.id)
    )


def _readers(board: Query) -> Query:
    """As in `filed_reviews`, a verdict stays when its reader is taken off, unless in conflict."""
    reads = (Assignment.proposal_id == Proposal.id) & (Assignment.cycle_number == Cycle.number)
    filed = (Review.assignment_id == Assignment.id) & (Review.revision_id == Cycle.revision_id)
    stays = Review.verdict.is_not(None) & ~has_conflict(Assignment.user_id)
    is_owed = whether(cycle_is(CycleState.IN_REVIEW) & is_awaited(Duty.READER))
    return (
        board.add_columns(User.name, Review.verdict, is_owed)
        .join(Assignment, reads)
        .join(Assignment.user)
        .outerjoin(Review, filed)
        .where(Assignment.ended_at.is_(None) | stays)
        .order_by(Assignment.id)
    )


def _open_concerns(board: Query) -> Query:
    """`open_concerns` as SQL: how many there are, and how many of them are required."""
    settled_by = sa.type_coerce(Concern.settled_by_id, sa.Integer)
    is_open = Concern.settlement.is_(None) | has_conflict(settled_by)
    return (
        board.add_columns(sa.func.count(), sa.func.count().filter(Concern.required))
        .join(Concern, Concern.cycle_id == Cycle.id)
        .join(Concern.assignment)
        .where(is_open, ~has_conflict(Assignment.user_id))
        .group_by(Proposal.id)
    )
