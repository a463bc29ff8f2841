"""The one rule that clears a payment or holds it."""

from dataclasses import dataclass, replace
from datetime import timedelta
from decimal import Decimal
from enum import StrEnum, auto

from app.models.awards import LedgerEntry, Payment
from app.services.templating import counted, money
from app.workflow.awards.record import Award
from app.workflow.core.amounts import share_of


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


def clearance_of(award: Award, payment: Payment) -> Clearance:
    if payment.release:
        return Clearance(payment, PaymentStatus.RELEASED, [])
    holds = holds_on(award, payment.amount)
    if award.go is None:
        return Clearance(payment, PaymentStatus.CANCELLED, holds)
    return Clearance(payment, PaymentStatus.HELD if holds else PaymentStatus.CLEARED, holds)


def holds_on(award: Award, amount: Decimal) -> list[str]:
    """Why this much cannot be paid. Finance reads these, so they quote no condition or reason."""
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
    total, currency = award.paid + amount, award.proposal.round.currency
    if total > award.amount:
        holds.append(f"It would exceed the award of {money(award.amount, currency)}.")
    elif total > (limit := payable_before_conditions(award)):
        most = money(limit, currency)
        holds.append(f"Until the conditions are met, only {most} may be paid in all.")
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


def release_faults(award: Award, amount: Decimal, actor_id: int) -> list[str]:
    faults = holds_on(award, amount)
    if any(go.created_by_id == actor_id for go in award.goes):
        faults.append("Whoever made the decision cannot also release its money.")
    return faults


def uncleared_releases(award: Award) -> list[tuple[LedgerEntry, list[str]]]:
    """Each release that the rule would have refused at its own moment, with why."""
    found = []
    for entry in (each for each in award.entries if each.amount > 0):
        before = replace(award, at=entry.created_at - timedelta(microseconds=1))
        faults = release_faults(before, entry.amount, entry.created_by_id)
        if entry.payment not in before.payments or entry.amount != entry.payment.amount:
            faults.append("It does not match a payment that the officer had set.")
        if faults:
            found.append((entry, faults))
    return found
