"""Splitting an award into payments, and recording their release."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from sqlalchemy import func, select
from sqlalchemy.orm import joinedload

from app.errors import InputError, NotFound, Refusal
from app.models.accounts import User
from app.models.awards import LedgerEntry, Payment
from app.models.base import now
from app.models.proposals import Proposal
from app.services.database import db, operation
from app.services.templating import counted, day, money
from app.workflow.awards.clearance import (
    DECIDER_CANNOT_PAY,
    Clearance,
    clearance_of,
    clearances_of,
    payable_before_conditions,
)
from app.workflow.awards.record import IS_OVERPAID, Award, award_of, awards_of
from app.workflow.core.access import Access, Right, authorize, visible
from app.workflow.core.history import record
from app.workflow.core.tags import Tag
from app.workflow.core.validation import require_reason, today_in
from app.workflow.core.warnings import warn
from app.workflow.decisions.instalments import Instalment, usual_instalments


def standing_award(access: Access) -> Award:
    award = award_of(access.proposal)
    if award.go is None:
        raise Refusal("No go stands for this proposal.")
    return award


@dataclass(frozen=True)
class Listed:
    """A payment, as one person is shown it."""

    award: Award
    clearance: Clearance
    can_release: bool
    can_reverse: bool


def listed_for(actor: User, award: Award, clearance: Clearance, can_pay: bool) -> Listed:
    is_released = clearance.payment.release is not None
    can_release = not (is_released or release_faults(actor, award, clearance))
    return Listed(award, clearance, can_pay and can_release, can_pay and is_released)


def payments_for(access: Access, award: Award) -> list[Listed]:
    every = clearances_of(award).values() if access.can(Right.SEE_PAYMENTS) else ()
    return [listed_for(access.actor, award, each, access.can(Right.PAY)) for each in every]


def overpaid_awards(actor: User) -> list[Award]:
    # Only a later cycle can lower or revoke an award.
    overpaid = select(Proposal).where(Proposal.cycle_number > 1, IS_OVERPAID)
    overpaid = overpaid.where(visible(actor, Right.SEE_PAYMENTS)).order_by(Proposal.id)
    proposals = db.session.scalars(overpaid.options(joinedload(Proposal.round))).all()
    return awards_of(proposals) if proposals else []


def usual_split(award: Award) -> list[Instalment]:
    payable = max(payable_before_conditions(award) - award.paid, Decimal(0))
    due = (each.due_on for each in award.obligations)
    return usual_instalments(award.unpaid, payable, today_in(award.proposal.round), due)


@operation
def split_award(actor: User, number: int, instalments: Sequence[Instalment]) -> None:
    """Replace the payments that have not been released. Together they make up what is unpaid."""
    access = authorize(actor, number, Right.DECIDE)
    award, currency = standing_award(access), access.proposal.round.currency
    unpaid = award.unpaid
    if not (unpaid or award.unreleased):
        raise Refusal("Nothing is left to pay.")
    if any(each.amount <= 0 or each.amount != round(each.amount, 2) for each in instalments):
        raise InputError("Each payment needs an amount above zero.", field="payments")
    if (total := sum((each.amount for each in instalments), Decimal(0))) != unpaid:
        raise InputError(
            f"These add up to {money(total, currency)}, and {money(unpaid, currency)} is unpaid.",
            field="payments",
        )
    if list(instalments) == [Instalment(each.amount, each.due_on) for each in award.unreleased]:
        return
    for payment in award.unreleased:
        payment.replaced_at = now()
    payments = [
        Payment(proposal_id=number, created_by_id=actor.id, **vars(each)) for each in instalments
    ]
    db.session.add_all(payments)
    db.session.flush()
    summary = f"Split {money(unpaid, currency)} into {counted(len(payments), 'payment')}"
    if not payments:
        summary = "Removed the payments that were not released"
    record(access, Tag.AWARD_SPLIT, summary, payment_ids=[payment.id for payment in payments])


def release_faults(actor: User, award: Award, clearance: Clearance) -> list[str]:
    return clearance.holds + ([DECIDER_CANNOT_PAY] if award.was_decided_by(actor.id) else [])


def require_releasable(actor: User, award: Award, payment: Payment) -> None:
    if entry := payment.release:
        when = day(entry.created_at, award.proposal.round.zone)
        raise Refusal(
            f"Already released by {entry.created_by.name} on {when}, as {entry.reference}. "
            "Do not pay it again."
        )
    if faults := release_faults(actor, award, clearance_of(award, payment)):
        raise Refusal(" ".join(["The payment was not released.", *faults]))


@operation
def release_payment(actor: User, number: int, payment_id: int, reference: str) -> LedgerEntry:
    """Holds are checked now, whatever a page showed. Its own maker can repeat a release."""
    access = authorize(actor, number, Right.PAY)
    award = award_of(access.proposal)
    payment = payment_in(award, payment_id)
    if not reference.strip():
        raise InputError("Give the ledger's reference.", field="reference")
    earlier = payment.release
    if earlier and (earlier.reference, earlier.created_by_id) == (reference, actor.id):
        return earlier
    require_releasable(actor, award, payment)
    if any(entry.reference == reference for entry in payment.entries):
        raise InputError("That reference has been used for this payment.", field="reference")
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


def reference_warnings(actor: User, entry: LedgerEntry) -> list[str]:
    """Whether its reference was used before, on a payment that the actor may see."""
    same = func.lower(LedgerEntry.reference) == func.lower(entry.reference)
    latest = db.session.execute(
        select(Proposal, LedgerEntry)
        .join_from(LedgerEntry, Payment)
        .join(Proposal)
        .where(same, LedgerEntry.id < entry.id, visible(actor, Right.SEE_PAYMENTS))
        .order_by(LedgerEntry.id.desc())
        .limit(1)
    )
    return [
        f"The reference {used.reference} was already used on "
        f"{day(used.created_at, proposal.round.zone)}, for a payment of "
        f"{money(used.payment.amount, proposal.round.currency)} to {proposal.reference}."
        for proposal, used in latest
    ]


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
    for warning in reference_warnings(access.actor, entry):
        warn(warning)
    return entry
