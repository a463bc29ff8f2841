"""How a kind of task is declared."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from app.workflow.access import Clause, Right
from app.workflow.places import Place

Due = sa.SQLColumnExpression[Any] | None


@dataclass(frozen=True)
class Rule:
    """Whoever holds the right has this task on each proposal where `when` is true.

    The clauses may name the proposal, its round and its current cycle.
    """

    label: str
    place: Place
    right: Right
    when: Clause
    # An instant, or else a day in the round's zone.
    due_at: Due = None
    due_on: Due = None
