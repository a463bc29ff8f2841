"""The tasks that a notice stands for. It names them by their right and their page."""

from collections.abc import Collection, Iterator
from datetime import datetime
from functools import cache, lru_cache
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from app.models.accounts import Office, User
from app.models.base import now
from app.models.proposals import Proposal
from app.models.rounds import Round
from app.services.database import db
from app.workflow.core.access import GRANTS, PERSON, Identity, Right, visible_to
from app.workflow.core.tasks import TaskRule, due_instant
from app.workflow.inbox.recipients import CHOSEN, Pair, holders
from app.workflow.inbox.rules import TASK_RULES
from app.workflow.inbox.tasks import due_columns, select_with_cycles


class Owed(NamedTuple):
    rule: TaskRule
    number: int
    due_at: datetime | None


def owing(right: Right, page: str, pairs: Collection[Pair]) -> set[Pair]:
    """Those of the pairs in which the person has a task on that page."""
    rules = (TASK_RULES[at] for at in _positions(right, page))
    return {pair for rule in rules for pair in holders(right, pairs, rule.when)}


def owed_by(
    user: User, right: Right, page: str | None = None, numbers: Collection[int] | None = None
) -> Iterator[Owed]:
    """On one page or on any, and of some proposals or of all."""
    values = {"person": user.id, "now": now(), "numbers": list(numbers or ())}
    for position in _positions(right, page):
        query = _owed(user.offices, right, position, numbers is not None)
        for number, at, on, zone in db.session.execute(query, values).all():
            yield Owed(TASK_RULES[position], number, due_instant(at, on, ZoneInfo(zone)))


@cache
def _positions(right: Right, page: str | None) -> list[int]:
    return [
        position
        for position, rule in enumerate(TASK_RULES)
        if rule.page and page in (None, rule.page) and not rule.can_wait
        if GRANTS[right] <= GRANTS[rule.right]
    ]


@lru_cache(maxsize=256)
def _owed(
    offices: frozenset[Office], right: Right, position: int, is_of_some: bool
) -> sa.Select[*tuple[Any, ...]]:
    rule = TASK_RULES[position]
    query = (
        select_with_cycles(Proposal.id, *due_columns(rule), Round.time_zone)
        .where(visible_to(Identity(PERSON, offices), right), rule.when)
        .order_by(Proposal.id)
    )
    return query.where(CHOSEN) if is_of_some else query
