"""Payments: the officer's split, and finance's list and entries."""

from flask import render_template, request
from flask.typing import ResponseReturnValue
from wtforms import DateField, Form

from app.models.accounts import Office
from app.services.templating import money
from app.web.awards.routes import AWARD, award_url, blueprint
from app.web.common.arguments import number_asked
from app.web.common.fields import LineField, MoneyField, needed
from app.web.common.forms import BOTH, PageForm, ReasonForm, ask, rows_of, submit
from app.web.common.guard import actor
from app.web.common.rendering import render_proposal
from app.workflow.access import Right, authorize, require_office
from app.workflow.awards import payments
from app.workflow.awards.record import award_of


class InstalmentForm(Form):
    amount = MoneyField("Amount", [needed()])
    due_on = DateField("To be paid on", [needed()])


class SplitForm(PageForm):
    payments = rows_of(InstalmentForm)


class ReleaseForm(PageForm):
    reference = LineField("Reference in the ledger", [needed()])


class ReversalForm(ReasonForm):
    reference = LineField("Reference of the correction in the ledger", [needed()])


@blueprint.get("/payments")
def index() -> str:
    require_office(actor(), Office.FINANCE, Office.OFFICER, Office.AUDITOR)
    released, page = "released" in request.args, number_asked("page") or 1
    rows = payments.list_payments(actor(), released=released, page=page)
    return render_template(
        "awards/payments.html",
        rows=rows[: payments.PAGE_SIZE],
        released=released,
        page=page,
        has_more=len(rows) > payments.PAGE_SIZE,
    )


@blueprint.route(f"{AWARD}/payments", methods=BOTH)
def split(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.DECIDE)
    award = payments.standing_award(access)
    planned = [each for each in award.payments if each.release is None]
    form = SplitForm(data={"payments": planned or payments.usual_split(award)})

    def action() -> str:
        instalments = [payments.Instalment(**row) for row in form.payments.data]
        payments.split_award(actor(), number, instalments)
        return award_url(number)

    return submit(form, action, done="The payments are set.") or render_proposal(
        access, "awards/split.html", form=form, award=award
    )


@blueprint.route(f"{AWARD}/payments/<int:payment_id>/release", methods=BOTH)
def release(number: int, payment_id: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.PAY)
    payment = payments.payment_in(award_of(access.proposal), payment_id)
    form = ReleaseForm()

    def action() -> str:
        payments.release_payment(actor(), number, payment_id, form.reference.data)
        return award_url(number)

    return ask(
        access,
        form,
        action,
        title=f"Release {money(payment.amount, access.proposal.round.currency)}",
        explanation="Record the release here first, and move the money only once it is accepted. "
        "The holds are checked again at that moment.",
        button="Record the release",
        done="The release is recorded.",
    )


@blueprint.route(f"{AWARD}/payments/<int:payment_id>/reverse", methods=BOTH)
def reverse(number: int, payment_id: int) -> ResponseReturnValue:
    form = ReversalForm()

    def action() -> str:
        payments.reverse_payment(actor(), number, payment_id, form.reference.data, form.reason.data)
        return award_url(number)

    return ask(
        authorize(actor(), number, Right.PAY),
        form,
        action,
        title="Reverse a release",
        explanation="This adds an entry that cancels the release. Both stay on record, and the "
        "payment can be released again.",
        button="Record the reversal",
        done="The reversal is recorded.",
    )
