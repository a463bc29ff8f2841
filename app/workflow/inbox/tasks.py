"""What needs a person now. Home lists these, and each proposal offers its own as next steps."""

from dataclasses import dataclass
from datetime import date, datetime
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from app.models.accounts import Office, User
from app.models.base import Instant, now
from app.models.proposals import Proposal, reference_of
from app.models.rounds import Round
from app.services.database import db, whether
from app.services.templating import counted
from app.workflow.core.access import (
    GRANTS,
    PERSON,
    Access,
    Identity,
    Right,
    Role,
    roles_held,
    visible_to,
)
from app.workflow.core.pages import Page, RoundPage
from app.workflow.core.tasks import TaskRule, due_instant
from app.workflow.inbox.rules import TASK_RULES

HOME_LIMIT = 30


@dataclass(frozen=True)
class Task:
    """Its number and title are those of a proposal, or where its page is a round's, of a round."""

    label: str
    page: Page | RoundPage
    number: int
    title: str
    zone: ZoneInfo
    due_at: datetime | None = None
    proposals: int = 1
    note: str = ""

    @property
    def is_for_round(self) -> bool:
        return isinstance(self.page, RoundPage)

    @property
    def reference(self) -> str:
        return (
            counted(self.proposals, "proposal") if self.is_for_round else reference_of(self.number)
        )

    @property
    def is_overdue(self) -> bool:
        return self.due_at is not None and self.due_at < now()


def tasks_of(actor: User, roles: frozenset[Role] | None = None) -> tuple[list[Task], int]:
    """The most pressing tasks, by due date, and how many there are in all.

    A caller that has the actor's `roles_held` saves a query by giving them.
    """
    roles = roles_held(actor) if roles is None else roles
    if not (rules := _rules_for(roles)):
        return [], 0
    query = _for_home(actor.offices, roles)
    rows = db.session.execute(query, {"person": actor.id, "now": now()}).all()
    tasks = [_task_at_home(rules[row.rule], row) for row in rows]
    return tasks, rows[0].total if rows else 0


def tasks_on(access: Access) -> list[Task]:
    """The tasks that cannot wait, in the order of their rules."""
    proposal, zone = access.proposal, access.proposal.round.zone
    rules, query = _for_proposal(frozenset(filter(access.can, Right)))
    if not rules:
        return []
    values = {"number": proposal.id, "person": access.actor.id, "now": now()}
    row = db.session.execute(query, values).one()
    return [
        Task(rule.label, rule.page, proposal.id, proposal.title, zone, due_instant(at, on, zone))
        for rule, applies, at, on in zip(rules, row[::3], row[1::3], row[2::3], strict=True)
        if applies and rule.page
    ]


def _task_at_home(rule: TaskRule, row: sa.Row[*tuple[Any, ...]]) -> Task:
    zone = ZoneInfo(row.time_zone)
    due_at = due_instant(row.due_at, row.due_on, zone)
    if rule.page and row.proposals == 1:
        return Task(rule.label, rule.page, row.id, row.title, zone, due_at, note=row.note)
    assert rule.round_page is not None
    return Task(rule.label, rule.round_page, row.round_id, row.name, zone, due_at, row.proposals)


@lru_cache(maxsize=256)
def _for_home(offices: frozenset[Office], roles: frozenset[Role]) -> sa.Select[*tuple[Any, ...]]:
    identity = Identity(PERSON, offices)
    found = sa.union_all(
        *(
            _lines_of(rule, position).where(visible_to(identity, rule.right, roles), rule.when)
            for position, rule in enumerate(_rules_for(roles))
        )
    ).subquery()
    total = sa.func.count().over().label("total")
    first = sa.select(found, total).order_by(*_by_urgency(found)).limit(HOME_LIMIT).subquery()
    return (
        sa.select(first, Proposal.title, Proposal.round_id, Round.name, Round.time_zone)
        .join_from(first, Proposal, Proposal.id == first.c.id)
        .join(Proposal.round)
        .order_by(*_by_urgency(first))
    )


def _lines_of(rule: TaskRule, position: int) -> sa.Select[*tuple[Any, ...]]:
    """A line for each proposal, or one for each round with its first proposal and earliest date."""
    kind = (
        sa.literal(position).label("rule"),
        sa.literal(rule.can_wait).label("can_wait"),
        (sa.literal("") if rule.note is None else rule.note).label("note"),
    )
    if rule.round_page is None:
        return select_with_cycles(
            *kind, sa.literal(1).label("proposals"), Proposal.id, *due_columns(rule)
        )
    firsts = (sa.func.min(each).label(each.name) for each in (Proposal.id, *due_columns(rule)))
    lines = select_with_cycles(*kind, sa.func.count().label("proposals"), *firsts)
    return lines.group_by(Proposal.round_id)


def _by_urgency(tasks: sa.Subquery) -> tuple[sa.ColumnElement[Any], ...]:
    """What has no date is not waiting for one, and so comes first, unless it can wait."""
    due = sa.func.coalesce(tasks.c.due_at, tasks.c.due_on)
    return tasks.c.can_wait, due.nulls_first(), tasks.c.id, tasks.c.rule


@lru_cache
def _for_proposal(rights: frozenset[Right]) -> tuple[list[TaskRule], sa.Select[*tuple[Any, ...]]]:
    rules = [rule for rule in TASK_RULES if rule.right in rights and not rule.can_wait]
    columns = (
        part.label(None) for rule in rules for part in (whether(rule.when), *due_columns(rule))
    )
    return rules, select_with_cycles(*columns).where(Proposal.id == sa.bindparam("number"))


def select_with_cycles(*columns: Any) -> sa.Select[*tuple[Any, ...]]:
    return sa.select(*columns).select_from(Proposal).join(Proposal.round).outerjoin(Proposal.cycle)


def due_columns(rule: TaskRule) -> tuple[sa.Label[datetime], sa.Label[date]]:
    due_at = sa.cast(sa.null(), sa.DateTime) if rule.due_at is None else rule.due_at
    due_on = sa.cast(sa.null(), sa.Date) if rule.due_on is None else rule.due_on
    return (
        sa.type_coerce(due_at, Instant).label("due_at"),
        sa.type_coerce(due_on, sa.Date).label("due_on"),
    )


def _rules_for(roles: frozenset[Role]) -> list[TaskRule]:
    return [rule for rule in TASK_RULES if roles & GRANTS[rule.right]]
