"""For a finance system: what is cleared, and recording its release."""

from datetime import date, datetime
from decimal import Decimal

from pydantic import Field

from app.api.routes import actor, call
from app.api.shapes import Answer, Id, Line, Request
from app.models.accounts import Scope
from app.workflow.awards import payments
from app.workflow.awards.clearance import PaymentStatus
from app.workflow.awards.record import award_of
from app.workflow.core.access import Right, authorize
from app.workflow.core.warnings import despite_warnings
from app.workflow.reporting.payments import View, in_full, queue_for

PAGE_SIZE = 50


class PaymentQuery(Request):
    released: bool = False
    page: Id = 1


class ReleaseRequest(Request):
    reference: Line
    """The entry in your ledger. If you send the same one again, nothing changes."""


class ReleaseAnswer(Answer):
    reference: str
    amount: Decimal
    created_at: datetime


class RecordedRelease(ReleaseAnswer):
    warnings: list[str] = Field([], exclude_if=lambda warnings: not warnings)
    """Present only if someone should look at something, such as a reference used before."""


class PaymentAnswer(Answer):
    id: int
    proposal: int
    pi: str
    amount: Decimal
    currency: str
    due_on: date
    status: PaymentStatus
    holds: list[str]
    """Why it cannot be paid now."""
    release: ReleaseAnswer | None
    award_overpaid: Decimal
    """How much more has been released, in all, than is now awarded."""


class Payments(Answer):
    items: list[PaymentAnswer]


class PaymentPage(Payments):
    next_page: int | None


def _describe(listed: payments.Listed) -> PaymentAnswer:
    proposal, clearance = listed.award.proposal, listed.clearance
    payment = clearance.payment
    return PaymentAnswer(
        id=payment.id,
        proposal=proposal.id,
        pi=proposal.pi.name,
        amount=payment.amount,
        currency=proposal.round.currency,
        due_on=payment.due_on,
        status=clearance.status,
        holds=clearance.holds,
        release=ReleaseAnswer.model_validate(payment.release) if payment.release else None,
        award_overpaid=round(listed.award.overpaid, 2),
    )


@call("GET /payments", Scope.PAYMENTS, answer=PaymentPage)
def list_payments(query: PaymentQuery) -> PaymentPage:
    """Page through the payments not yet released, earliest due first, or through the others."""
    rows = queue_for(actor()).of(View.RELEASED if query.released else View.UNRELEASED)
    end = query.page * PAGE_SIZE
    return PaymentPage(
        items=[_describe(each) for each in in_full(actor(), rows[end - PAGE_SIZE : end])],
        next_page=query.page + 1 if len(rows) > end else None,
    )


@call("GET /proposals/<int:number>/payments", Scope.PAYMENTS, answer=Payments)
def get_payments(number: int) -> Payments:
    """The payments of one award."""
    access = authorize(actor(), number, Right.SEE_PAYMENTS)
    listed = payments.payments_for(access, award_of(access.proposal))
    return Payments(items=[_describe(each) for each in listed])


@call(
    "PUT /proposals/<int:number>/payments/<int:payment_id>/release",
    Scope.RELEASES,
    answer=RecordedRelease,
)
def release_payment(number: int, payment_id: int, json: ReleaseRequest) -> RecordedRelease:
    """Record a release. The holds are checked now, so move the money only after a 200."""
    with despite_warnings():
        entry = payments.release_payment(actor(), number, payment_id, json.reference)
        answer = RecordedRelease.model_validate(entry)
        answer.warnings = payments.reference_warnings(actor(), entry)
    return answer
