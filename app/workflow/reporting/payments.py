"""The payments that a person may see, across all awards."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum, auto
from functools import lru_cache

import sqlalchemy as sa
from sqlalchemy.orm import joinedload, selectinload

from app.models.accounts import User
from app.models.awards import LedgerEntry, Payment
from app.models.proposals import Proposal
from app.services.among import among
from app.services.database import db, whether
from app.workflow.awards.clearance import (
    PAYMENTS,
    PaymentRow,
    PaymentStatus,
    clearances_of,
    with_statuses,
)
from app.workflow.awards.payments import Listed, listed_for
from app.workflow.awards.record import awards_of
from app.workflow.core.access import Right, visible, visible_to
from app.workflow.reporting.filters import Filters, Shape
from app.workflow.reporting.listing import Query
from app.workflow.reporting.search import matching


class View(StrEnum):
    UNRELEASED = auto()
    CLEARED = auto()
    RELEASED = auto()
    ALL = auto()


_STATUSES = {
    View.UNRELEASED: set(PaymentStatus) - {PaymentStatus.RELEASED},
    View.CLEARED: {PaymentStatus.CLEARED},
    View.RELEASED: {PaymentStatus.RELEASED},
    View.ALL: set(PaymentStatus),
}


@dataclass(frozen=True)
class Queue:
    rows: list[PaymentRow]

    def of(self, view: View) -> list[PaymentRow]:
        """The earliest due first, but the latest first of those that are released."""
        found = [each for each in self.rows if each.status in _STATUSES[view]]
        return found[::-1] if view == View.RELEASED else found

    def totals(self, status: PaymentStatus) -> dict[str, Decimal]:
        """By currency, in the order of the alphabet."""
        totals: dict[str, Decimal] = defaultdict(Decimal)
        for each in self.rows:
            if each.status == status:
                totals[each.currency] += each.amount
        return dict(sorted(totals.items()))


def queue_for(actor: User, search: str = "") -> Queue:
    """A search finds awards, as the list of proposals does or by a reference in the ledger."""
    shape, values = Filters(search=search).prepare(actor)
    return Queue(with_statuses(db.session.execute(_payments(shape), values | {"typed": search})))


@lru_cache(maxsize=64)
def _payments(shape: Shape) -> Query:
    query = PAYMENTS.where(visible_to(shape.identity, Right.SEE_PAYMENTS))
    if not shape.has_search:
        return query
    typed = sa.func.lower(sa.bindparam("typed", type_=sa.Text))
    entered = sa.select(Payment.proposal_id).join(Payment.entries).correlate(None)
    return query.where(
        matching(shape.identity, has_terms=shape.has_terms, on_sqlite=shape.on_sqlite)
        | Proposal.id.in_(entered.where(sa.func.lower(LedgerEntry.reference) == typed))
    )


def in_full(actor: User, rows: list[PaymentRow]) -> list[Listed]:
    """With each one's award, holds and entries."""
    can_pay = dict(
        db.session.execute(
            sa.select(Proposal, whether(visible(actor, Right.PAY)))
            .where(among(Proposal.id, {each.number for each in rows}))
            .where(visible(actor, Right.SEE_PAYMENTS))
            .options(selectinload(Proposal.round), joinedload(Proposal.pi))
        ).all()
    )
    listed = {
        payment.id: listed_for(actor, award, clearance, can_pay[award.proposal])
        for award in awards_of(list(can_pay))
        for payment, clearance in clearances_of(award).items()
    }
    # An officer may have replaced one since the rows were read.
    return [listed[each.id] for each in rows if each.id in listed]
