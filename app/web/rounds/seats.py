"""The invitation to a seat, as its holder sees it, and declining it."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user

from app.errors import NotFound
from app.web.core.endpoints import public
from app.web.core.failures import fail
from app.web.core.forms import BOTH, PageForm
from app.web.core.guard import actor
from app.workflow.rounds import invitations
from app.workflow.staffing.declining import decline_seat

blueprint = Blueprint("seats", __name__)


@blueprint.get("/rounds/<int:round_id>/seat")
def show(round_id: int) -> str:
    held = [each for each in invitations.seats_held([actor().id]) if each.round_id == round_id]
    if not held:
        raise NotFound
    return render_template("rounds/seat.html", seats=map(invitations.invitation_to, held))


@blueprint.route("/decline/<token>", methods=BOTH)
@public
def decline(token: str) -> ResponseReturnValue:
    """Opening it changes nothing, since a mail scanner may do that."""
    visitor, form = actor() if current_user.is_authenticated else None, PageForm()
    try:
        if form.validate_on_submit():
            decline_seat(visitor, token)
            return redirect(url_for(".decline", token=token, done=1), code=303)
        member = invitations.seat_behind(token, visitor)
    except NotFound:
        advice = "To decline a seat, sign in and open its notice, or write to whoever invited you."
        return fail(404, "This link no longer works", advice)
    seat = member and invitations.invitation_to(member)
    is_done = "done" in request.args
    return render_template("rounds/decline.html", form=form, seat=seat, is_done=is_done)
