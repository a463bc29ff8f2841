"""Naming stand-ins. The admin uses these pages too, so they show nothing of a proposal."""

from flask import Blueprint, render_template, url_for
from flask.typing import ResponseReturnValue

from app.errors import InputError
from app.models.staffing import Duty
from app.web.core.fields import LineField, needed
from app.web.core.forms import BOTH, PageForm, submit
from app.web.core.guard import actor
from app.workflow.accounts.people import find_user
from app.workflow.staffing import stand_ins

blueprint = Blueprint("stand_ins", __name__, url_prefix="/stand-ins")


class StandInForm(PageForm):
    email = LineField("Their email address", [needed()], render_kw={"type": "email"})


@blueprint.get("")
def index() -> str:
    return render_template("staffing/stand_ins/index.html", needs=stand_ins.needs_for(actor()))


@blueprint.route("/<int:number>/chair", methods=BOTH, defaults={"duty": "chair"})
@blueprint.route("/<int:number>/<any(officer):duty>", methods=BOTH)
def name(number: int, duty: str) -> ResponseReturnValue:
    proposal, form = stand_ins.proposal_to_cover(actor(), number), StandInForm()

    def action() -> str:
        if (user := find_user(form.email.data)) is None:
            raise InputError("This address has no account. Invite them first.", field="email")
        stand_ins.name_stand_in(actor(), number, Duty(duty), user.id)
        return url_for(".index" if actor().is_admin or actor().is_officer else "home.index")

    return submit(form, action, done="The stand-in is named.") or render_template(
        "staffing/stand_ins/name.html",
        form=form,
        duty=duty,
        reference=proposal.reference,
        offered=stand_ins.people_to_offer(actor(), proposal, Duty(duty)),
    )
