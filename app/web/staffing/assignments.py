"""Assigning by hand: merit reviewers, readers and guests."""

from flask import Blueprint, request, url_for
from flask.typing import ResponseReturnValue

from app.models.staffing import Duty
from app.web.core.fields import LineField, needed
from app.web.core.forms import BOTH, PageForm, act, ask
from app.web.core.guard import actor
from app.web.core.invitations import announce
from app.web.core.rendering import page_url
from app.workflow.core.access import Right, authorize
from app.workflow.core.pages import Page
from app.workflow.staffing import assignments, guests

blueprint = Blueprint("assignments", __name__)

_RULE = "/proposals/<int:number>/assignments/<any(merit_reviewer, reader):duty>"
_PLACES = {Duty.MERIT_REVIEWER: Page.MERIT, Duty.READER: Page.READERS}


class GuestForm(PageForm):
    email = LineField("Email address", [needed()], render_kw={"type": "email"})
    name = LineField("Name", description="Needed only for someone who has no account yet.")
    discipline = LineField(
        "Discipline", [needed()], description="It counts towards the quorum's disciplines."
    )


@blueprint.post(_RULE)
def assign(number: int, duty: str) -> ResponseReturnValue:
    def action() -> str:
        assignments.assign(actor(), number, Duty(duty), request.form.get("user_id", 0, type=int))
        return page_url(_PLACES[Duty(duty)], number)

    return act(action)


@blueprint.post(f"{_RULE}/<int:user_id>/end")
def end(number: int, duty: str, user_id: int) -> ResponseReturnValue:
    def action() -> str:
        assignments.end_assignment(actor(), number, Duty(duty), user_id)
        return page_url(_PLACES[Duty(duty)], number)

    return act(action, done="The assignment has ended. Anything that they filed still counts.")


@blueprint.route("/proposals/<int:number>/guest", methods=BOTH)
def invite_guest(number: int) -> ResponseReturnValue:
    access, form = authorize(actor(), number, Right.OVERSEE), GuestForm()

    def action() -> str:
        guest = {key: form[key].data for key in ("email", "name", "discipline")}
        announce(guests.invite_guest(actor(), number, **guest))
        if access.can(Right.CHAIR):
            return page_url(Page.READERS, number)
        return url_for("proposals.overview", number=number)

    return ask(
        access,
        form,
        action,
        title="Invite a guest panelist",
        explanation="A guest reads this proposal alone, and their verdict counts like any "
        "reader's. Only an officer can invite someone who has no account yet.",
        button="Invite the guest",
        done="The guest is a reader of this proposal.",
    )
