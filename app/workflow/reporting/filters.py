"""Which proposals a list or an export holds, and in what order.

The SQL depends only on who asks and on the `Shape` of the filters, so it can be built once.
"""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any, NamedTuple

import sqlalchemy as sa

from app.models.accounts import User
from app.models.base import now
from app.models.proposals import Proposal
from app.services.database import is_sqlite
from app.workflow.core.access import Identity, Right, identity_of, visible_to
from app.workflow.core.stages import Stage, stage_seen_by
from app.workflow.reporting.search import matching, read_search
from app.workflow.rounds.deadlines import TEAM_IS_OVERDUE


class Order(StrEnum):
    REFERENCE = auto()
    TITLE = auto()
    PI = auto()
    STAGE = auto()
    AMOUNT = auto()


class Shape(NamedTuple):
    identity: Identity
    has_search: bool
    has_terms: bool
    has_round: bool
    has_stage: bool
    overdue: bool
    order: Order
    descending: bool
    on_sqlite: bool


@dataclass(frozen=True)
class Filters:
    search: str = ""
    round_id: int | None = None
    stage: Stage | None = None
    # Only those whose team is past its date.
    overdue: bool = False
    order: Order = Order.REFERENCE
    descending: bool = True

    def prepare(self, actor: User) -> tuple[Shape, dict[str, Any]]:
        """The key of the statement, and the values to run it with."""
        search = read_search(self.search)
        shape = Shape(
            identity_of(actor),
            has_search=bool(self.search.strip()),
            has_terms=bool(search.terms),
            has_round=self.round_id is not None,
            has_stage=self.stage is not None,
            overdue=self.overdue,
            order=self.order,
            descending=self.descending,
            on_sqlite=is_sqlite(),
        )
        values = {"round_id": self.round_id, "stage": self.stage and self.stage.value, "now": now()}
        return shape, values | search.parameters()


def select_filtered(
    shape: Shape, *columns: Any, right: Right = Right.SEE_TITLE
) -> sa.Select[*tuple[Any, ...]]:
    """From the proposals that pass, each joined to its current cycle."""
    identity = shape.identity
    query = sa.select(*columns).select_from(Proposal).outerjoin(Proposal.cycle)
    if shape.has_round:
        query = query.where(Proposal.round_id == sa.bindparam("round_id"))
    if shape.has_search:
        query = query.where(
            matching(identity, has_terms=shape.has_terms, on_sqlite=shape.on_sqlite)
        )
    if shape.has_stage:
        query = query.where(stage_seen_by(identity) == sa.bindparam("stage"))
    if shape.overdue:
        query = query.where(TEAM_IS_OVERDUE, visible_to(identity, Right.SEE_HISTORY))
    return query.where(visible_to(identity, right))


def ordering(shape: Shape) -> list[Any]:
    """What is hidden sorts last, as if it were missing."""
    positions = {stage.value: position for position, stage in enumerate(Stage)}
    keys: dict[Order, Any] = {
        Order.TITLE: Proposal.title_key,
        Order.PI: Proposal.pi_key,
        Order.STAGE: sa.case(positions, value=stage_seen_by(shape.identity)),
        Order.AMOUNT: if_held(shape.identity, Right.SEE_AMOUNT, Proposal.amount),
    }
    direction = sa.desc if shape.descending else sa.asc
    if shape.order == Order.REFERENCE:
        return [direction(Proposal.id)]
    return [direction(keys[shape.order]).nulls_last(), sa.asc(Proposal.id)]


def if_held(identity: Identity, right: Right, value: Any) -> sa.Case[Any]:
    return sa.case((visible_to(identity, right), value))
