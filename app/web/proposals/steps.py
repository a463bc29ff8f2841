"""The steps that move a proposal on, or back."""

from flask import flash, redirect, url_for
from flask.typing import ResponseReturnValue
from wtforms.validators import Optional

from app.web.common.facts import draft_facts
from app.web.common.fields import TextField
from app.web.common.forms import BOTH, PageForm, ReasonForm, ask, submit
from app.web.common.guard import actor
from app.web.common.rendering import render_proposal
from app.web.common.times import LocalTimeField
from app.web.proposals.routes import blueprint, overview_url
from app.workflow import checklists, cycles, proposals
from app.workflow.access import Right, authorize
from app.workflow.artifacts.evidence_overview import evidence_overview
from app.workflow.revisions import draft_content, revision_for
from app.workflow.staffing import conflicts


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
        step = cycles.send_to_panel if access.proposal.cycle else proposals.submit_proposal
        return url_for(".receipt", number=number, revision_number=step(actor(), number).number)

    if response := submit(form, action, shown=lambda: draft_facts(access)):
        return response
    if not checklists.can_send(access):
        flash("There is nothing to send at this stage.", "error")
        return redirect(overview_url(number))
    return render_proposal(
        access,
        "proposals/send.html",
        form=form,
        content=draft_content(access.proposal),
        gaps=checklists.gaps_before_sending(access),
        overview=evidence_overview(access),
    )


@blueprint.get("/proposals/<int:number>/receipts/<int:revision_number>")
def receipt(number: int, revision_number: int) -> str:
    access = authorize(actor(), number, Right.READ)
    revision = revision_for(access, revision_number)
    return render_proposal(access, "proposals/receipt.html", revision=revision)


@blueprint.route("/proposals/<int:number>/withdraw", methods=BOTH)
def withdraw(number: int) -> ResponseReturnValue:
    form = WithdrawForm()

    def action() -> str:
        proposals.withdraw(actor(), number, form.reason.data)
        return overview_url(number)

    return ask(
        authorize(actor(), number, Right.LEAD),
        form,
        action,
        title="Withdraw",
        explanation="The review stops. Only an officer can undo this.",
        button="Withdraw",
        done="It is withdrawn.",
    )


@blueprint.route("/proposals/<int:number>/reinstate", methods=BOTH)
def reinstate(number: int) -> ResponseReturnValue:
    form = ReasonForm()

    def action() -> str:
        proposals.reinstate(actor(), number, form.reason.data)
        return overview_url(number)

    return ask(
        authorize(actor(), number, Right.DECIDE),
        form,
        action,
        title="Reinstate",
        explanation="The review goes on from where it stopped, and the team will read your reason. "
        f"If its date has passed, it gets {proposals.DAYS_TO_RESUME} days from today.",
        button="Reinstate",
        done="It is reinstated.",
    )


@blueprint.route("/proposals/<int:number>/return", methods=BOTH)
def return_to_draft(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.DECIDE)
    form = ReturnForm()

    def action() -> str:
        until = form.until.instant(access.proposal.round.zone) if form.until.data else None
        proposals.return_to_draft(actor(), number, form.reason.data, until)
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
