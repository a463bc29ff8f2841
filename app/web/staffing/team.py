"""A proposal's team."""

from flask import request, url_for
from flask.typing import ResponseReturnValue
from wtforms import BooleanField

from app.web.core.fields import LineField, TextField, needed
from app.web.core.forms import BOTH, PageForm, act, ask, confirm, submit
from app.web.core.guard import actor
from app.web.core.invitations import announce
from app.web.core.rendering import render_proposal
from app.web.proposals.routes import blueprint, overview_url
from app.workflow.accounts.registration import can_get_own_account, open_domains
from app.workflow.core.access import Right, authorize
from app.workflow.core.outbox import is_mail_on
from app.workflow.staffing import teams


class CollaboratorForm(PageForm):
    name = LineField("Name", [needed()])
    email = LineField("Email address", [needed()], render_kw={"type": "email"})


class SuccessorForm(PageForm):
    email = LineField("The new PI's email address", [needed()], render_kw={"type": "email"})
    name = LineField("Their name", description="Needed if they have no account yet.")
    keep_former = BooleanField("Keep the present PI on the team, as a collaborator")
    reason = TextField("Reason", [needed("Give a reason.")], readers="the team and the chair")


@blueprint.route("/proposals/<int:number>/replace-pi", methods=BOTH)
def replace_pi(number: int) -> ResponseReturnValue:
    form = SuccessorForm()

    def action() -> str:
        invited = teams.replace_pi(
            actor(),
            number,
            email=form.email.data,
            name=form.name.data,
            reason=form.reason.data,
            keep_former=form.keep_former.data,
        )
        announce(invited)
        return overview_url(number)

    return ask(
        authorize(actor(), number, Right.DECIDE),
        form,
        action,
        title="Replace the PI",
        explanation="The new PI sees all that the team does, its draft included. Anything that "
        "they have judged in it stops counting, and an unreleased decision is taken back.",
        button="Replace the PI",
        done="The PI is replaced.",
    )


@blueprint.route("/proposals/<int:number>/team", methods=BOTH)
def team(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.SEE_TITLE)
    collaborators = teams.collaborators_for(access)
    form = CollaboratorForm()

    def action() -> str:
        teams.add_collaborator(actor(), number, name=form.name.data, email=form.email.data)
        return url_for(".team", number=number)

    done = "They are added, and join the team once they sign in and accept."
    return submit(form, action, done=done) or render_proposal(
        access,
        "staffing/team.html",
        form=form,
        collaborators=collaborators,
        outsiders=[each for each in collaborators if not can_get_own_account(each.email)],
        own_domains=open_domains(),
        is_mail_on=is_mail_on(),
        is_pi=access.can(Right.LEAD),
        is_officer=access.can(Right.DECIDE),
    )


@blueprint.post("/proposals/<int:number>/team/<int:collaborator_id>/remove")
def remove_collaborator(number: int, collaborator_id: int) -> ResponseReturnValue:
    def action() -> str:
        removed = teams.remove_collaborator(actor(), number, collaborator_id)
        confirm(
            f"Remove {removed.name} from the team?",
            f"{removed.email} loses access to this proposal at once. What they wrote stays.",
            "Remove them",
        )
        return url_for(".team", number=number)

    return act(action, done="Removed from the team.")


@blueprint.post("/proposals/<int:number>/team/<int:collaborator_id>/consent")
def answer_addition(number: int, collaborator_id: int) -> ResponseReturnValue:
    def action() -> str:
        consent = request.form["answer"] == "agree"
        added = teams.answer_addition(actor(), number, collaborator_id, consent=consent)
        if consent:
            effect = f"{added.email} can then read and edit all that the team has."
            confirm(f"Let {added.name} join the team?", effect, "Agree")
        else:
            effect = f"{added.email} stays off the team, and in conflict with its proposal."
            confirm(f"Refuse {added.name} a place on the team?", effect, "Refuse")
        return url_for(".team", number=number)

    return act(action, done="Your answer is recorded.")
