"""Listing rounds, and creating, copying and editing one."""

from flask import render_template
from flask.typing import ResponseReturnValue

from app.models.accounts import Office
from app.services import locks
from app.services.database import locking
from app.web.core.forms import BOTH, submit
from app.web.core.guard import actor
from app.web.rounds.forms import NEW_ROUND, CopyForm, RoundForm
from app.web.rounds.routes import blueprint, round_url
from app.workflow.core import access
from app.workflow.core.access import require_office
from app.workflow.rounds import editing


@blueprint.get("")
def index() -> str:
    rounds = editing.list_rounds(actor())
    return render_template("rounds/index.html", rounds=rounds, can_create=actor().is_officer)


@blueprint.route("/new", methods=BOTH)
def create() -> ResponseReturnValue:
    require_office(actor(), Office.OFFICER)
    form = RoundForm.editing(lambda: NEW_ROUND)

    def action() -> str:
        return round_url(editing.create_round(actor(), form.settings()).id)

    done = "The round is created. Now add its merit reviewers and its panel."
    return submit(form, action, done=done) or render_template("rounds/edit.html", form=form)


@blueprint.route("/<int:round_id>/copy", methods=BOTH)
def copy(round_id: int) -> ResponseReturnValue:
    earlier = access.get_round(actor(), round_id, to_change=True)
    form = CopyForm.of(lambda: editing.next_years(earlier))

    def action() -> str:
        with_people = form.with_people.data
        made = editing.copy_round(actor(), round_id, form.settings(), with_people=with_people)
        return round_url(made.id)

    return submit(form, action, done="The round is created.") or render_template(
        "rounds/edit.html", form=form, earlier=earlier
    )


@blueprint.route("/<int:round_id>/edit", methods=BOTH)
def edit(round_id: int) -> ResponseReturnValue:
    round_ = access.get_round(actor(), round_id, to_change=True)
    form = RoundForm.of(lambda: editing.RoundSettings.of(round_))

    def action() -> str:
        editing.update_round(actor(), round_id, form.settings())
        return round_url(round_id)

    with locking(locks.BULK):
        response = submit(form, action, done="The round is saved.")
    return response or render_template("rounds/edit.html", form=form, round=round_)
