"""Rounds, and the people who serve in them."""

from flask import Blueprint, render_template, url_for
from flask.typing import ResponseReturnValue

from app.models.accounts import Office
from app.models.rounds import Seat
from app.web.common.forms import BOTH, act, submit
from app.web.common.guard import actor
from app.web.common.invitations import announce
from app.web.rounds.forms import NEW_ROUND, MemberForm, RoundForm
from app.workflow import rounds
from app.workflow.access import require_office

blueprint = Blueprint("rounds", __name__, url_prefix="/rounds")


@blueprint.get("")
def index() -> str:
    return render_template("rounds/index.html", rounds=rounds.list_rounds(actor()))


@blueprint.route("/new", methods=BOTH)
def create() -> ResponseReturnValue:
    require_office(actor(), Office.OFFICER)
    form = RoundForm(data=NEW_ROUND)

    def action() -> str:
        return url_for(".show", round_id=rounds.create_round(actor(), form.settings()).id)

    done = "The round is created. Now add its merit reviewers and its panel."
    return submit(form, action, done=done) or render_template("rounds/edit.html", form=form)


@blueprint.route("/<int:round_id>/edit", methods=BOTH)
def edit(round_id: int) -> ResponseReturnValue:
    round_ = rounds.get_round(actor(), round_id, to_change=True)
    form = RoundForm.of(round_)

    def action() -> str:
        rounds.update_round(actor(), round_id, form.settings(), form.version.data)
        return url_for(".show", round_id=round_id)

    return submit(form, action, done="The round is saved.") or render_template(
        "rounds/edit.html", form=form, round=round_
    )


@blueprint.route("/<int:round_id>", methods=BOTH)
def show(round_id: int) -> ResponseReturnValue:
    round_ = rounds.get_round(actor(), round_id)
    form = MemberForm()

    def action() -> str:
        invited = rounds.add_member(
            actor(),
            round_id,
            email=form.email.data,
            name=form.name.data,
            seat=Seat(form.seat.data),
            discipline=form.discipline.data,
        )
        announce(invited)
        return url_for(".show", round_id=round_id)

    return submit(form, action) or render_template("rounds/show.html", round=round_, form=form)


@blueprint.post("/<int:round_id>/members/<int:member_id>/remove")
def remove_member(round_id: int, member_id: int) -> ResponseReturnValue:
    def action() -> str:
        rounds.remove_member(actor(), round_id, member_id)
        return url_for(".show", round_id=round_id)

    return act(action, done="Removed. What they are already assigned stays theirs.")
