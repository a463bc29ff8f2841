"""The one rule that clears a payment or holds it, in Python and then as SQL."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from decimal import Decimal
from enum import StrEnum, auto
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from app.models.awards import LedgerEntry, Payment
from app.models.decisions import Condition, Decision
from app.models.proposals import Proposal
from app.models.review.panel import Recommendation
from app.models.rounds import Round
from app.services.database import whether
from app.services.templating import counted, money
from app.workflow.awards import record
from app.workflow.awards.obligations import IS_OPEN, IS_OVERDUE, has_obligation, of_obligations
from app.workflow.awards.record import Award
from app.workflow.decisions.instalments import payable_while

DECIDER_CANNOT_PAY = "Whoever made the decision cannot also release its money."


class PaymentStatus(StrEnum):
    CLEARED = auto()
    HELD = auto()
    RELEASED = auto()
    CANCELLED = auto()


@dataclass(frozen=True)
class Clearance:
    payment: Payment
    status: PaymentStatus
    holds: list[str]


def clearances_of(award: Award) -> dict[Payment, Clearance]:
    """The earliest payments that fit are cleared, so together they never pass the limit."""
    found, cleared = {}, Decimal(0)
    for payment in award.payments:
        holds = _holds_on(award, payment.amount, cleared)
        if payment.release:
            status, holds = PaymentStatus.RELEASED, []
        elif award.go is None:
            status = PaymentStatus.CANCELLED
        elif holds:
            status = PaymentStatus.HELD
        else:
            status, cleared = PaymentStatus.CLEARED, cleared + payment.amount
        found[payment] = Clearance(payment, status, holds)
    return found


def clearance_of(award: Award, payment: Payment) -> Clearance:
    return clearances_of(award)[payment]


def _holds_on(award: Award, amount: Decimal, cleared: Decimal = Decimal(0)) -> list[str]:
    """Why this much more cannot be paid. Finance reads these, so they quote no condition."""
    if award.go is None:
        return ["No go stands."]
    holds = []
    if award.unaccepted:
        holds.append("The PI has not accepted the conditions.")
    if overdue := sum(each.is_overdue for each in award.obligations):
        holds.append(f"{counted(overdue, 'condition is', 'conditions are')} overdue.")
    if award.is_reopened:
        holds.append("The review has been reopened.")
    if award.late_conflicts:
        holds.append("An officer has yet to confirm that the go stands.")
    total, currency = award.paid + cleared + amount, award.proposal.round.currency
    if total > award.amount:
        holds.append(f"It would exceed the award of {money(award.amount, currency)}.")
    elif total > (limit := payable_before_conditions(award)):
        most = money(limit, currency)
        holds.append(f"Until the conditions are met, only {most} may be paid in all.")
    if holds and cleared and not _holds_on(award, amount):
        holds.append("An earlier payment comes first.")
    return holds


def payable_before_conditions(award: Award) -> Decimal:
    unmet = (each.condition for each in award.obligations if not each.is_met)
    return payable_while(unmet, award.amount)


def _room() -> sa.ColumnElement[int]:
    """How much more may be paid, multiplied out by `_UNIT` so that nothing is rounded."""
    percents = of_obligations(sa.func.min(Recommendation.percent_before_conditions), IS_OPEN)
    percents = percents.join(Decision.recommendation).where(Condition.holds_payment)
    percent = sa.func.coalesce(percents.scalar_subquery(), 100)
    return _in_hundredths(record.AMOUNT) * percent - _in_hundredths(record.PAID) * 100


def _in_hundredths(amount: sa.SQLColumnExpression[Decimal]) -> sa.ColumnElement[int]:
    return sa.type_coerce(amount, sa.BigInteger)


_UNIT = 100 * 100
_ROOM = _room()
_IS_HELD = (
    record.IS_UNACCEPTED
    | has_obligation(IS_OVERDUE)
    | record.IS_REOPENED
    | record.HAS_LATE_CONFLICT
)
# When the first cleared payment is due, provided that `HAS_CLEARED_PAYMENT`. It has none before
# it, and so is the first that fits by itself.
CLEARED_DUE_ON = (
    sa.select(sa.func.min(Payment.due_on))
    .where(Payment.proposal_id == Proposal.id, record.IS_UNRELEASED)
    .where(_in_hundredths(Payment.amount) * 100 <= _ROOM)
    .correlate(Proposal)
    .scalar_subquery()
)
HAS_CLEARED_PAYMENT = CLEARED_DUE_ON.is_not(None) & ~_IS_HELD
# Every payment, for `with_statuses`. Narrow it by proposal only, since payments bear on each other.
PAYMENTS = (
    sa.select(Payment.id, Proposal.id, Payment.amount, Round.currency)
    .add_columns(whether(record.IS_RELEASED), whether(record.GO_STANDS))
    .add_columns(sa.case((record.IS_RELEASED | _IS_HELD, 0), else_=_ROOM))
    .join_from(Payment, Proposal)
    .join(Proposal.round)
    .outerjoin(Proposal.cycle)
    .where(Payment.replaced_at.is_(None))
    .order_by(Payment.due_on, Payment.id)
)


class PaymentRow(NamedTuple):
    id: int
    number: int
    amount: Decimal
    currency: str
    status: PaymentStatus


def with_statuses(rows: Iterable[Sequence[Any]]) -> list[PaymentRow]:
    """What `clearances_of` would say of each, without loading its award."""
    found, cleared = [], defaultdict[int, Decimal](Decimal)
    for payment_id, number, amount, currency, is_released, go_stands, room in rows:
        if is_released:
            status = PaymentStatus.RELEASED
        elif not go_stands:
            status = PaymentStatus.CANCELLED
        elif (cleared[number] + amount) * _UNIT > room:
            status = PaymentStatus.HELD
        else:
            status = PaymentStatus.CLEARED
            cleared[number] += amount
        found.append(PaymentRow(payment_id, number, amount, currency, status))
    return found


def uncleared_releases(award: Award) -> list[tuple[LedgerEntry, list[str]]]:
    """Each release that the rule would have refused at its own moment, with why.

    Their order is not checked. Release 0.1.0 allowed any order that kept within the limit.
    """
    found = []
    for entry in (each for each in award.entries if each.amount > 0):
        # The round's zone may have changed since, so a day counts until it has ended everywhere.
        at = entry.created_at - timedelta(microseconds=1)
        before = replace(award, at=at, zone=ZoneInfo("Etc/GMT+12"))
        faults = _holds_on(before, entry.amount)
        if before.was_decided_by(entry.created_by_id):
            faults.append(DECIDER_CANNOT_PAY)
        if entry.payment not in before.payments or entry.amount != entry.payment.amount:
            faults.append("It does not match a payment that the officer had set.")
        if faults:
            found.append((entry, faults))
    return found
