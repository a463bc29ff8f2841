"""What needs a person now. Home lists these, and each proposal offers its own as next steps."""

from dataclasses import dataclass
from datetime import date, datetime, time
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from app.models.accounts import User
from app.models.base import Instant, now
from app.models.proposals import Proposal, reference_of
from app.models.rounds import Round
from app.services.database import db
from app.workflow.access import Access, Identity, Right, identity_of, visible_to
from app.workflow.places import Place
from app.workflow.tasks.awards import award_rules
from app.workflow.tasks.review import review_rules
from app.workflow.tasks.rule import Rule

HOME_LIMIT = 30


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
        _task(rules[rule], number, title, due_at, due_on, ZoneInfo(zone))
        for rule, number, due_at, due_on, _, title, zone in rows
    ]
    return tasks, rows[0].total if rows else 0


def tasks_on(access: Access) -> list[Task]:
    proposal = access.proposal
    rules, query = _for_proposal(access.actor.id, frozenset(filter(access.can, Right)))
    if not rules:
        return []
    row = db.session.execute(query, {"number": proposal.id, "now": now()}).one()
    return [
        _task(rule, proposal.id, proposal.title, due_at, due_on, proposal.round.zone)
        for rule, applies, due_at, due_on in zip(rules, row[::3], row[1::3], row[2::3], strict=True)
        if applies
    ]


def _task(
    rule: Rule,
    number: int,
    title: str,
    due_at: datetime | None,
    due_on: date | None,
    zone: ZoneInfo,
) -> Task:
    if due_on:
        due_at = datetime.combine(due_on, time(23, 59), zone)
    return Task(rule.label, rule.place, number, title, due_at, zone)


@lru_cache(maxsize=256)
def _for_home(identity: Identity) -> tuple[list[Rule], sa.Select[*tuple[Any, ...]]]:
    rules = _rules(identity.user_id)
    found = sa.union_all(
        *(
            _from_proposals(sa.literal(position).label("rule"), Proposal.id, *_due(rule)).where(
                visible_to(identity, rule.right), rule.when
            )
            for position, rule in enumerate(rules)
        )
    ).subquery()
    total = sa.func.count().over().label("total")
    first = sa.select(found, total).order_by(*_by_urgency(found)).limit(HOME_LIMIT).subquery()
    return rules, (
        sa.select(first, Proposal.title, Round.time_zone)
        .join_from(first, Proposal, Proposal.id == first.c.id)
        .join(Proposal.round)
        .order_by(*_by_urgency(first))
    )


def _by_urgency(tasks: sa.Subquery) -> tuple[sa.ColumnElement[Any], ...]:
    """What has no date is not waiting for one, and so comes first."""
    return sa.func.coalesce(tasks.c.due_at, tasks.c.due_on).nulls_first(), tasks.c.id, tasks.c.rule


@lru_cache(maxsize=512)
def _for_proposal(
    user_id: int, rights: frozenset[Right]
) -> tuple[list[Rule], sa.Select[*tuple[Any, ...]]]:
    rules = [rule for rule in _rules(user_id) if rule.right in rights]
    columns = (part.label(None) for rule in rules for part in (rule.when, *_due(rule)))
    return rules, _from_proposals(*columns).where(Proposal.id == sa.bindparam("number"))


def _from_proposals(*columns: Any) -> sa.Select[*tuple[Any, ...]]:
    return sa.select(*columns).select_from(Proposal).join(Proposal.round).outerjoin(Proposal.cycle)


def _due(rule: Rule) -> tuple[sa.Label[datetime], sa.Label[date]]:
    due_at = sa.cast(sa.null(), sa.DateTime) if rule.due_at is None else rule.due_at
    due_on = sa.cast(sa.null(), sa.Date) if rule.due_on is None else rule.due_on
    return (
        sa.type_coerce(due_at, Instant).label("due_at"),
        sa.type_coerce(due_on, sa.Date).label("due_on"),
    )


def _rules(user_id: int) -> list[Rule]:
    return [*review_rules(user_id), *award_rules()]
