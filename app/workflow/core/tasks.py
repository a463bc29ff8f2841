"""How a kind of task is declared."""

from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from app.models.base import Instant
from app.models.review.cycles import Cycle, CycleState
from app.workflow.core.access import Clause, Right
from app.workflow.core.pages import Page, RoundPage

Due = sa.SQLColumnExpression[Any] | None
NOW = sa.bindparam("now", type_=Instant)


@dataclass(frozen=True)
class TaskRule:
    """Whoever holds the right has this task on each proposal where `when` is true.

    The clauses may name the proposal, its round and its current cycle.
    """

    label: str
    # None for a task that is only ever done on its round's page.
    page: Page | None
    right: Right
    when: Clause
    # An instant, or else a day in the round's zone.
    due_at: Due = None
    due_on: Due = None
    # With this, Home gives one line to all the proposals of a round that have the task.
    round_page: RoundPage | None = None
    # Nothing is held up by it, so Home lists it last and a proposal's page leaves it out.
    can_wait: bool = False
    # How far the person has got with it, which Home says beside the label.
    note: sa.ColumnElement[str] | None = None


def due_instant(due_at: datetime | None, due_on: date | None, zone: ZoneInfo) -> datetime | None:
    return datetime.combine(due_on, time(23, 59), zone) if due_on else due_at


def cycle_is(*states: CycleState) -> Clause:
    return sa.or_(*(Cycle.state == state for state in states)) & ~Cycle.halted
