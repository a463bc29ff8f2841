"""Payments: the officer's split, and finance's entries."""

from flask import flash, redirect, url_for
from flask.typing import ResponseReturnValue

from app.errors import Refusal
from app.services.templating import day, moment, money
from app.web.awards.queue import place_in_queue
from app.web.awards.routes import AWARD, award_url, blueprint
from app.web.core.fields import DayField, LineField, MoneyField, needed
from app.web.core.forms import BOTH, Facts, PageForm, ReasonForm, Row, Rows, ask, submit
from app.web.core.guard import actor
from app.web.core.rendering import render_proposal
from app.workflow.awards import payments
from app.workflow.awards.record import award_of
from app.workflow.core.access import Access, Right, authorize
from app.workflow.decisions.instalments import Instalment


class InstalmentForm(Row):
    amount = MoneyField("Amount", [needed()])
    due_on = DayField("To be paid on", [needed()])


class SplitForm(PageForm):
    payments = Rows(InstalmentForm)


class ReleaseForm(PageForm):
    reference = LineField("Reference in the ledger", [needed()])


class ReversalForm(ReasonForm):
    reference = LineField("Reference of the correction in the ledger", [needed()])


@blueprint.route(f"{AWARD}/payments", methods=BOTH)
def split(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.DECIDE)
    award = payments.standing_award(access)
    rows = payments.usual_split(award) if award.needs_split else award.unreleased
    form = SplitForm(payments=[{"amount": each.amount, "due_on": each.due_on} for each in rows])
    currency = access.proposal.round.currency
    form.count_in(currency)

    def action() -> str:
        instalments = [Instalment(**row.data) for row in form.payments]
        payments.split_award(actor(), number, instalments)
        return award_url(number)

    def shown() -> Facts:
        now = award_of(access.proposal)
        listed = (
            f"{money(each.amount, currency)} on {day(each.due_on)}"
            + (", released" if each.release else "")
            for each in now.payments
        )
        return {"The award": money(now.amount, currency), "Payments": "\n".join(listed)}

    return submit(form, action, shown=shown, done="The payments are set.") or render_proposal(
        access, "awards/split.html", form=form, award=award
    )


@blueprint.route(f"{AWARD}/payments/<int:payment_id>/release", methods=BOTH)
def release(number: int, payment_id: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.PAY)
    payment = payments.payment_in(award_of(access.proposal), payment_id)
    form, amount = ReleaseForm(), money(payment.amount, access.proposal.round.currency)

    def require_releasable() -> None:
        award = award_of(access.proposal)
        payments.require_releasable(actor(), award, payments.payment_in(award, payment_id))

    if not form.is_submitted():
        try:
            require_releasable()
        except Refusal as refusal:
            flash(str(refusal))
            return redirect(_queue_url())

    def action() -> str:
        # Only a program may repeat a release. A person who read "recorded" would pay again.
        require_releasable()
        payments.release_payment(actor(), number, payment_id, form.reference.data)
        return _queue_url()

    return ask(
        access,
        form,
        action,
        title=f"Release {amount}",
        explanation="Record the release here first, and move the money only once it is accepted. "
        "The holds are checked again at that moment.",
        button="Record the release",
        done=f"The release is recorded: {amount} for {access.proposal.reference}.",
        about=lambda: _payment_facts(access, payment_id),
        cancel=_queue_url(),
    )


@blueprint.route(f"{AWARD}/payments/<int:payment_id>/reverse", methods=BOTH)
def reverse(number: int, payment_id: int) -> ResponseReturnValue:
    access, form = authorize(actor(), number, Right.PAY), ReversalForm()

    def action() -> str:
        payments.reverse_payment(actor(), number, payment_id, form.reference.data, form.reason.data)
        return _queue_url()

    def about() -> Facts:
        released = "No"
        if entry := payments.payment_in(award_of(access.proposal), payment_id).release:
            when = moment(entry.created_at, access.proposal.round.zone)
            released = f"As {entry.reference}, on {when}"
        return {**_payment_facts(access, payment_id), "Released": released}

    return ask(
        access,
        form,
        action,
        title="Reverse a release",
        explanation="This adds an entry that cancels the release. Both stay on record, and the "
        "payment can be released again.",
        button="Record the reversal",
        done="The reversal is recorded.",
        about=about,
        cancel=_queue_url(),
    )


def _queue_url() -> str:
    return url_for(".index", **place_in_queue())


def _payment_facts(access: Access, payment_id: int) -> Facts:
    proposal = access.proposal
    payment = payments.payment_in(award_of(proposal), payment_id)
    return {
        "Payment": money(payment.amount, proposal.round.currency),
        "Due on": day(payment.due_on),
        "For": f"{proposal.reference}, led by {proposal.pi.name}",
    }
