"""The list of proposals that a person may see."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

import sqlalchemy as sa

from app.models.accounts import Office, User
from app.models.proposals import Proposal, reference_of
from app.models.rounds import Round
from app.services.database import db
from app.workflow.core.access import Identity, Right, identity_of, visible_to
from app.workflow.core.stages import Stage, stage_seen_by
from app.workflow.reporting.filters import Filters, Shape, if_held, ordering, select_filtered

PAGE_SIZE = 50

Query = sa.Select[*tuple[Any, ...]]


class Row(NamedTuple):
    number: int
    reference: str
    stage: Stage
    title: str
    pi: str
    round: str
    amount: Decimal | None
    currency: str


@dataclass(frozen=True)
class Listing:
    rows: list[Row]
    # Of every stage, even while the rows are of one.
    counts: Counter[Stage]
    total: int
    page: int

    @property
    def first(self) -> int:
        return (self.page - 1) * PAGE_SIZE + 1

    @property
    def has_more(self) -> bool:
        return self.page * PAGE_SIZE < self.total


def list_proposals(actor: User, filters: Filters, page: int = 1) -> Listing:
    """A page past the end gives the last one."""
    shape, values = filters.prepare(actor)
    counted = db.session.execute(_counts(shape._replace(has_stage=False)), values)
    counts = Counter({Stage(stage): count for stage, count in counted})
    total = counts[filters.stage] if filters.stage else counts.total()
    page = last_page_at_most(page, total, PAGE_SIZE)
    found = db.session.execute(_page(shape), values | {"skipped": (page - 1) * PAGE_SIZE})
    rows = [
        Row(number, reference_of(number), Stage(stage), *rest) for number, stage, *rest in found
    ]
    return Listing(rows, counts, total, page)


def last_page_at_most(page: int, total: int, size: int) -> int:
    return max(1, min(page, (total - 1) // size + 1))


def numbers_matching(actor: User, filters: Filters) -> list[int]:
    shape, values = filters.prepare(actor)
    return list(db.session.scalars(select_filtered(shape, Proposal.id), values))


def rounds_seen_by(actor: User) -> dict[int, str]:
    """The names of the rounds in which the actor can see a proposal, the latest first."""
    return {row.id: row.name for row in db.session.execute(_rounds(identity_of(actor)))}


def holds_anywhere(actor: User, right: Right) -> bool:
    return db.session.scalar(_any_holding(identity_of(actor), right)) is not None


@lru_cache(maxsize=512)
def _any_holding(identity: Identity, right: Right) -> sa.Select[int]:
    return sa.select(Proposal.id).where(visible_to(identity, right)).limit(1)


@lru_cache(maxsize=512)
def _counts(shape: Shape) -> Query:
    stages = select_filtered(shape, stage_seen_by(shape.identity).label("stage")).subquery()
    return sa.select(stages.c.stage, sa.func.count()).group_by(stages.c.stage)


@lru_cache(maxsize=512)
def _page(shape: Shape) -> Query:
    amount = if_held(shape.identity, Right.SEE_AMOUNT, Proposal.amount)
    shown = (Proposal.title, User.name, Round.name, amount, Round.currency)
    # Only the numbers are sorted, so that no row off this page is read.
    numbers = select_filtered(shape, Proposal.id).order_by(*ordering(shape))
    on_page = numbers.limit(PAGE_SIZE).offset(sa.bindparam("skipped")).correlate(None)
    return (
        sa.select(Proposal.id, stage_seen_by(shape.identity), *shown)
        .join_from(Proposal, Proposal.pi)
        .join(Proposal.round)
        .outerjoin(Proposal.cycle)
        .where(Proposal.id.in_(on_page))
        .order_by(*ordering(shape))
    )


@lru_cache(maxsize=512)
def _rounds(identity: Identity) -> Query:
    holding = sa.select(Proposal.round_id).where(visible_to(identity, Right.SEE_TITLE))
    # The same question, asked so that staff stop at a round's first proposal, and others start
    # from their own few.
    is_staff = identity.offices - {Office.ADMIN}
    seen = (
        holding.where(Proposal.round_id == Round.id).exists() if is_staff else Round.id.in_(holding)
    )
    latest_first = (Round.opens_at.desc(), Round.id.desc())
    return sa.select(Round.id, Round.name).where(seen).order_by(*latest_first)
