"""Splitting an award into payments, and recording their release."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from sqlalchemy import func, select
from sqlalchemy.orm import joinedload

from app.errors import InputError, NotFound, Refusal
from app.models.accounts import User
from app.models.awards import LedgerEntry, Payment
from app.models.base import now
from app.models.proposals import Proposal
from app.services.database import db, operation
from app.services.templating import counted, money
from app.workflow.awards.clearance import (
    Clearance,
    clearance_of,
    payable_before_conditions,
    release_faults,
)
from app.workflow.awards.record import Award, award_of, awards_of
from app.workflow.core.access import Access, Right, authorize, visible
from app.workflow.core.history import record
from app.workflow.core.tags import Tag
from app.workflow.core.validation import require_reason, today_in

PAGE_SIZE = 50
RELEASED_PAYMENTS = (
    select(LedgerEntry.payment_id)
    .group_by(LedgerEntry.payment_id)
    .having(func.sum(LedgerEntry.amount) > Decimal(0))
)


@dataclass(frozen=True)
class Instalment:
    amount: Decimal
    due_on: date


def standing_award(access: Access) -> Award:
    award = award_of(access.proposal)
    if award.go is None:
        raise Refusal("No go stands for this proposal.")
    return award


def clearances_for(access: Access, award: Award) -> list[Clearance]:
    if not access.can(Right.SEE_PAYMENTS):
        return []
    return [clearance_of(award, payment) for payment in award.payments]


def list_payments(
    actor: User, *, released: bool, page: int = 1
) -> list[tuple[Proposal, Clearance]]:
    """A page of those that the actor may see, earliest due first, and one more if there is any."""
    is_released = Payment.id.in_(RELEASED_PAYMENTS)
    rows = db.session.execute(
        select(Proposal, Payment)
        .join(Payment)
        .where(visible(actor, Right.SEE_PAYMENTS), Payment.replaced_at.is_(None))
        .where(is_released if released else ~is_released)
        .options(joinedload(Proposal.round), joinedload(Proposal.pi))
        .order_by(Payment.due_on.desc() if released else Payment.due_on, Payment.id)
        .limit(PAGE_SIZE + 1)
        .offset((page - 1) * PAGE_SIZE)
    ).all()
    awards = {award.proposal: award for award in awards_of([*{proposal for proposal, _ in rows}])}
    return [(proposal, clearance_of(awards[proposal], payment)) for proposal, payment in rows]


def usual_split(award: Award) -> list[Instalment]:
    """What may be paid now, and the rest once the last condition is due."""
    today = today_in(award.proposal.round)
    now_payable = max(payable_before_conditions(award) - award.paid, Decimal(0))
    last_due = max((each.due_on for each in award.obligations), default=today)
    instalments = (
        Instalment(now_payable, today),
        Instalment(award.amount - award.paid - now_payable, max(last_due, today)),
    )
    return [each for each in instalments if each.amount > 0]


@operation
def split_award(actor: User, number: int, instalments: Sequence[Instalment]) -> None:
    """Replace the payments that have not been released. Together they make up what is unpaid."""
    access = authorize(actor, number, Right.DECIDE)
    award, currency = standing_award(access), access.proposal.round.currency
    unpaid = max(award.amount - award.paid, Decimal(0))
    if any(each.amount <= 0 or each.amount != round(each.amount, 2) for each in instalments):
        raise InputError("Each payment needs an amount above zero.", field="payments")
    if (total := sum((each.amount for each in instalments), Decimal(0))) != unpaid:
        raise InputError(
            f"These add up to {money(total, currency)}, and {money(unpaid, currency)} is unpaid.",
            field="payments",
        )
    for payment in award.payments:
        if payment.release is None:
            payment.replaced_at = now()
    payments = [
        Payment(proposal_id=number, created_by_id=actor.id, **vars(each)) for each in instalments
    ]
    db.session.add_all(payments)
    db.session.flush()
    summary = f"Split {money(unpaid, currency)} into {counted(len(payments), 'payment')}"
    ids = [payment.id for payment in payments]
    record(access, Tag.AWARD_SPLIT, summary, payment_ids=ids)


@operation
def release_payment(actor: User, number: int, payment_id: int, reference: str) -> LedgerEntry:
    """Holds are checked now, whatever a page showed. The same release again changes nothing."""
    access = authorize(actor, number, Right.PAY)
    award = award_of(access.proposal)
    payment = payment_in(award, payment_id)
    if not reference.strip():
        raise InputError("Give the ledger's reference.", field="reference")
    if earlier := payment.release:
        if earlier.reference == reference:
            return earlier
        raise Refusal(f"This payment was already released, as {earlier.reference}.")
    if any(entry.reference == reference for entry in payment.entries):
        raise InputError("That reference has been used for this payment.", field="reference")
    if faults := release_faults(award, payment.amount, actor.id):
        raise Refusal(" ".join(["The payment was not released.", *faults]))
    return _enter(access, award, payment, payment.amount, reference)


@operation
def reverse_payment(
    actor: User, number: int, payment_id: int, reference: str, reason: str
) -> LedgerEntry:
    """Undo a release that was recorded by mistake. Both entries stay."""
    access = authorize(actor, number, Right.PAY)
    award = award_of(access.proposal)
    payment = payment_in(award, payment_id)
    require_reason(reason)
    if payment.release is None:
        raise Refusal("This payment has no release to reverse.")
    return _enter(access, award, payment, -payment.amount, reference, reason)


def payment_in(award: Award, payment_id: int) -> Payment:
    payment = next((each for each in award.records.payments if each.id == payment_id), None)
    if payment is None:
        raise NotFound
    if payment.replaced_at:
        raise Refusal("The officer has split the award anew, and this payment is no part of it.")
    return payment


def _enter(
    access: Access,
    award: Award,
    payment: Payment,
    amount: Decimal,
    reference: str,
    reason: str = "",
) -> LedgerEntry:
    entry = LedgerEntry(
        position=len(payment.entries) + 1,
        amount=amount,
        reference=reference,
        reason=reason,
        created_by_id=access.actor.id,
        # The very moment for which the holds were checked.
        created_at=award.at,
    )
    payment.entries.append(entry)
    db.session.flush()
    tag, verb = (
        (Tag.PAYMENT_RELEASED, "Released") if amount > 0 else (Tag.PAYMENT_REVERSED, "Reversed")
    )
    summary = f"{verb} a payment of {money(payment.amount, access.proposal.round.currency)}"
    record(access, tag, summary, ledger_entry_id=entry.id)
    return entry
