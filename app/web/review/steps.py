"""The steps that move a proposal on, or back."""

from flask import flash, redirect, url_for
from flask.typing import ResponseReturnValue
from wtforms.validators import Optional

from app.web.core.facts import draft_facts
from app.web.core.fields import TextField
from app.web.core.forms import BOTH, PageForm, ReasonForm, ask, submit
from app.web.core.guard import actor
from app.web.core.rendering import render_proposal
from app.web.core.times import LocalTimeField
from app.web.proposals.routes import blueprint, overview_url
from app.workflow.core.access import Right, authorize
from app.workflow.decisions import deciding
from app.workflow.evidence.overview import evidence_overview
from app.workflow.proposals.commitments import vague_risks
from app.workflow.proposals.revisions import draft_content, revision_for
from app.workflow.review import checklists, cycles, submission, withdrawals
from app.workflow.rounds.deadlines import is_past_submitting
from app.workflow.staffing import conflicts
from app.workflow.staffing.waiting import waits_for

_WITHDRAWING = {
    "proposal": "Its review stops, and it will not be funded.",
    "amendment": "Your award stays as it is, and your draft returns to it.",
    "appeal": "The no-go stands. If the appeal was never sent to the panel, you can appeal again "
    "within the time allowed.",
}


class WithdrawForm(PageForm):
    reason = TextField("Reason, if you wish to give one", readers="the officers and the chair")


class ReturnForm(ReasonForm):
    until = LocalTimeField(
        "A later deadline", [Optional()], description="In the round's time zone, if one is needed."
    )


@blueprint.route("/proposals/<int:number>/send", methods=BOTH)
def send(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.EDIT)
    form = PageForm()

    def action() -> str:
        step = cycles.send_to_panel if access.proposal.cycle else submission.submit_proposal
        return url_for(".receipt", number=number, revision_number=step(actor(), number).number)

    if response := submit(form, action, shown=lambda: draft_facts(access)):
        return response
    if not (form.errors or checklists.can_send(access)):
        is_late = is_past_submitting(access.proposal)
        flash(
            "The deadline has passed." if is_late else "There is nothing to send at this stage.",
            "error",
        )
        return redirect(overview_url(number))
    content = draft_content(access.proposal)
    return render_proposal(
        access,
        "review/send.html",
        form=form,
        content=content,
        hinted=vague_risks(content.statement),
        is_pi=access.can(Right.LEAD),
        gaps=checklists.gaps_before_sending(access),
        overview=evidence_overview(access),
    )


@blueprint.get("/proposals/<int:number>/receipts/<int:revision_number>")
def receipt(number: int, revision_number: int) -> str:
    access = authorize(actor(), number, Right.READ)
    revision = revision_for(access, revision_number)
    return render_proposal(
        access, "review/receipt.html", revision=revision, waits_for=waits_for(access)
    )


@blueprint.route("/proposals/<int:number>/withdraw", methods=BOTH)
def withdraw(number: int) -> ResponseReturnValue:
    access, form = authorize(actor(), number, Right.LEAD), WithdrawForm()
    what = withdrawals.under_review(access.proposal)

    def action() -> str:
        withdrawals.withdraw(actor(), number, form.reason.data)
        return overview_url(number)

    return ask(
        access,
        form,
        action,
        title=f"Withdraw the {what}",
        explanation=f"{_WITHDRAWING.get(what, '')} Only an officer can undo this.",
        button=f"Withdraw the {what}",
        done=f"The {what} is withdrawn.",
    )


@blueprint.route("/proposals/<int:number>/reinstate", methods=BOTH)
def reinstate(number: int) -> ResponseReturnValue:
    form = ReasonForm()

    def action() -> str:
        deciding.reinstate(actor(), number, form.reason.data)
        return overview_url(number)

    return ask(
        authorize(actor(), number, Right.DECIDE),
        form,
        action,
        title="Reinstate",
        explanation="The review goes on from where it stopped, and the team will read your reason. "
        f"If its date has passed, it gets {withdrawals.DAYS_TO_RESUME} days from today.",
        button="Reinstate",
        done="It is reinstated.",
    )


@blueprint.route("/proposals/<int:number>/return", methods=BOTH)
def return_to_draft(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.DECIDE)
    form = ReturnForm()

    def action() -> str:
        until = form.until.instant(access.proposal.round.zone) if form.until.data else None
        submission.return_to_draft(actor(), number, form.reason.data, until)
        return overview_url(number)

    return ask(
        access,
        form,
        action,
        title="Return it to the team",
        explanation="The team reads your reason, and must submit again. Its receipt stands.",
        button="Return it",
        done="It is back with the team.",
    )


@blueprint.route("/proposals/<int:number>/conflict", methods=BOTH)
def declare_conflict(number: int) -> ResponseReturnValue:
    form = ReasonForm()

    def action() -> str:
        conflicts.declare_conflict(actor(), number, form.reason.data)
        return url_for("home.index")

    return ask(
        authorize(actor(), number, Right.DECLARE_CONFLICT),
        form,
        action,
        title="Declare a conflict",
        explanation="Declare one if you work with, supervise or are close to anyone on the team, "
        "or stand to gain or lose by the outcome. You lose access to this proposal for good, and "
        "anything that you have judged in it stops counting. The team does not see your reason.",
        button="Declare the conflict",
        done="The conflict is recorded. You no longer see that proposal.",
    )
