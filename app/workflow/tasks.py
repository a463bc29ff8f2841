"""What needs a person now. Home lists these, and each proposal offers its own as next steps."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from app.models.accounts import User
from app.models.assignments import Assignment, Duty
from app.models.base import Instant, now
from app.models.cycles import Cycle, CycleState
from app.models.decisions import Decision, Disposition
from app.models.merit import MeritReview
from app.models.panel import Review
from app.models.proposals import Collaborator, Proposal, ProposalState, Revision, reference_of
from app.models.rounds import Round
from app.services.database import db
from app.workflow.access import Access, Clause, Identity, Right, identity_of, visible_to
from app.workflow.places import Place

HOME_LIMIT = 30


@dataclass(frozen=True)
class Rule:
    label: str
    place: Place
    right: Right
    when: Clause
    due: sa.SQLColumnExpression[Any]


@dataclass(frozen=True)
class Task:
    label: str
    place: Place
    number: int
    title: str
    due_at: datetime | None
    zone: ZoneInfo

    @property
    def reference(self) -> str:
        return reference_of(self.number)

    @property
    def is_overdue(self) -> bool:
        return self.due_at is not None and self.due_at < now()


def tasks_of(actor: User) -> tuple[list[Task], int]:
    """The most pressing tasks, by due date, and how many there are in all."""
    rules, query = _for_home(identity_of(actor))
    rows = db.session.execute(query, {"now": now()}).all()
    tasks = [
        Task(rules[rule].label, rules[rule].place, number, title, due_at, ZoneInfo(zone))
        for rule, number, due_at, _, title, zone in rows
    ]
    return tasks, rows[0].total if rows else 0


def tasks_on(access: Access) -> list[Task]:
    proposal = access.proposal
    rules, query = _for_proposal(access.actor.id, frozenset(filter(access.can, Right)))
    if not rules:
        return []
    row = db.session.execute(query, {"number": proposal.id, "now": now()}).one()
    return [
        Task(rule.label, rule.place, proposal.id, proposal.title, due_at, proposal.round.zone)
        for rule, applies, due_at in zip(rules, row[::2], row[1::2], strict=True)
        if applies
    ]


@lru_cache(maxsize=256)
def _for_home(identity: Identity) -> tuple[list[Rule], sa.Select[*tuple[Any, ...]]]:
    rules = _rules(identity.user_id)
    found = sa.union_all(
        *(
            _from_proposals(
                sa.literal(position).label("rule"), Proposal.id, _instant(rule.due).label("due_at")
            ).where(visible_to(identity, rule.right), rule.when)
            for position, rule in enumerate(rules)
        )
    ).subquery()
    order = (found.c.due_at.nulls_last(), found.c.id, found.c.rule)
    first = (
        sa.select(found, sa.func.count().over().label("total"))
        .order_by(*order)
        .limit(HOME_LIMIT)
        .subquery()
    )
    return rules, (
        sa.select(first, Proposal.title, Round.time_zone)
        .join_from(first, Proposal, Proposal.id == first.c.id)
        .join(Proposal.round)
        .order_by(first.c.due_at.nulls_last(), first.c.id, first.c.rule)
    )


@lru_cache(maxsize=512)
def _for_proposal(
    user_id: int, rights: frozenset[Right]
) -> tuple[list[Rule], sa.Select[*tuple[Any, ...]]]:
    rules = [rule for rule in _rules(user_id) if rule.right in rights]
    columns = (part.label(None) for rule in rules for part in (rule.when, _instant(rule.due)))
    return rules, _from_proposals(*columns).where(Proposal.id == sa.bindparam("number"))


def _from_proposals(*columns: Any) -> sa.Select[*tuple[Any, ...]]:
    return sa.select(*columns).select_from(Proposal).join(Proposal.round).outerjoin(Proposal.cycle)


def _instant(due: sa.SQLColumnExpression[Any]) -> sa.ColumnElement[datetime]:
    return sa.type_coerce(due, Instant)


def _rules(user_id: int) -> list[Rule]:
    return [*_team_rules(), *_merit_rules(user_id), *_panel_rules(user_id), *_officer_rules()]


def _cycle_is(state: CycleState) -> Clause:
    return (Cycle.state == state) & ~Cycle.halted


def _team_rules() -> Iterator[Rule]:
    deadline = sa.func.coalesce(Proposal.extended_until, Round.proposals_due_at)
    in_time = deadline > sa.bindparam("now", type_=Instant)
    is_draft = Proposal.state == ProposalState.DRAFT
    yield Rule("Finish and submit", Place.SENDING, Right.EDIT, is_draft & in_time, deadline)
    preparing, revising = _cycle_is(CycleState.PREPARING), _cycle_is(CycleState.REVISING)
    yield Rule("Prepare the evidence", Place.EVIDENCE, Right.EDIT, preparing, Cycle.team_due_at)
    yield Rule("Answer the panel", Place.REPLIES, Right.EDIT, revising, Cycle.team_due_at)


def _assigned(duty: Duty, *conditions: Clause) -> sa.Select[int]:
    held = (Assignment.duty == duty, Assignment.ended_at.is_(None), *conditions)
    counted = sa.select(sa.func.count()).select_from(Assignment)
    return counted.where(Assignment.proposal_id == Proposal.id, *held).correlate(Proposal, Cycle)


def _merit_rules(user_id: int) -> Iterator[Rule]:
    submitted, due = Proposal.state == ProposalState.SUBMITTED, Round.merit_due_at
    scored = (
        _assigned(Duty.MERIT_REVIEWER)
        .join(MeritReview, MeritReview.assignment_id == Assignment.id)
        .join(Revision, Revision.id == MeritReview.revision_id)
        .where(Revision.number == Proposal.revision_number)
    )
    mine = scored.where(Assignment.user_id == user_id).scalar_subquery()
    yield Rule("Score it on merit", Place.SCORING, Right.SCORE, submitted & (mine == 0), due)
    too_few = _assigned(Duty.MERIT_REVIEWER).scalar_subquery() < Round.merit_reviews_needed
    yield Rule("Assign merit reviewers", Place.MERIT, Right.DECIDE, submitted & too_few, due)
    ready = submitted & (scored.scalar_subquery() >= Round.merit_reviews_needed) & ~_is_pending()
    yield Rule("Select or decline it", Place.MERIT, Right.DECIDE, ready, due)


def _panel_rules(user_id: int) -> Iterator[Rule]:
    in_review, due = _cycle_is(CycleState.IN_REVIEW), Cycle.readers_due_at
    readers = _assigned(Duty.READER, Assignment.cycle_number == Cycle.number)
    filed = readers.join(Review, Review.assignment_id == Assignment.id).where(
        Review.revision_id == Cycle.revision_id, Review.filed_at.is_not(None)
    )
    mine = filed.where(Assignment.user_id == user_id).scalar_subquery()
    yield Rule("Write your review", Place.REVIEW, Right.REVIEW, in_review & (mine == 0), due)
    too_few = in_review & (readers.scalar_subquery() < Cycle.quorum_readers)
    yield Rule("Assign readers", Place.READERS, Right.CHAIR, too_few, due)
    all_in = in_review & (filed.scalar_subquery() >= Cycle.quorum_readers)
    yield Rule("Send feedback, or recommend", Place.PANEL, Right.CHAIR, all_in, due)


def _officer_rules() -> Iterator[Rule]:
    undated = sa.cast(sa.null(), sa.DateTime)
    recommended = _cycle_is(CycleState.RECOMMENDED)
    yield Rule("Decide", Place.DECISION, Right.DECIDE, recommended, undated)
    yield Rule("Release the outcome", Place.DECISION, Right.DECIDE, _is_pending(), undated)
    waiting = sa.select(Collaborator.proposal_id).where(
        Collaborator.user_id.is_not(None), Collaborator.joined_at.is_(None)
    )
    joining = Proposal.id.in_(waiting)
    yield Rule("Answer a request to join the team", Place.TEAM, Right.DECIDE, joining, undated)


def _is_pending() -> Clause:
    undisposed = Decision.id.not_in(sa.select(Disposition.decision_id))
    return Proposal.id.in_(sa.select(Decision.proposal_id).where(undisposed))
