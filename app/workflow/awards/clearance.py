"""The one rule that clears a payment or holds it, in Python and then as SQL."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from enum import StrEnum, auto
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from app.models.awards import LedgerEntry, Payment
from app.models.decisions import Condition, Decision
from app.models.proposals import Proposal
from app.models.review.panel import Recommendation
from app.services.templating import counted, money
from app.workflow.awards import record
from app.workflow.awards.obligations import IS_OPEN, IS_OVERDUE, has_obligation, of_obligations
from app.workflow.awards.record import Award
from app.workflow.core.amounts import share_of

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
    percents = [
        recommendation.percent_before_conditions
        for each in award.obligations
        if each.condition.holds_payment
        and not each.is_met
        and (recommendation := each.condition.decision.recommendation)
    ]
    return share_of(award.amount, min(percents, default=100))


def _first_cleared() -> sa.ScalarSelect[date]:
    """The first to be cleared has none before it, and so is the first that fits by itself."""
    percents = of_obligations(sa.func.min(Recommendation.percent_before_conditions), IS_OPEN)
    percents = percents.join(Decision.recommendation).where(Condition.holds_payment)
    # In hundredths, and multiplied out so that nothing is rounded.
    total = sa.type_coerce(Payment.amount + record.PAID, sa.BigInteger)
    amount = sa.type_coerce(record.AMOUNT, sa.BigInteger)
    fits = total * 100 <= amount * sa.func.coalesce(percents.scalar_subquery(), 100)
    own = sa.select(sa.func.min(Payment.due_on)).where(Payment.proposal_id == Proposal.id)
    return own.where(record.IS_UNRELEASED, fits).correlate(Proposal).scalar_subquery()


# When the first cleared payment is due, provided that `HAS_CLEARED_PAYMENT`.
CLEARED_DUE_ON = _first_cleared()
HAS_CLEARED_PAYMENT = CLEARED_DUE_ON.is_not(None) & ~(
    record.IS_UNACCEPTED
    | has_obligation(IS_OVERDUE)
    | record.IS_REOPENED
    | record.HAS_LATE_CONFLICT
)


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
