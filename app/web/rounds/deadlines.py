"""Extending a round's deadline for everyone, or for a draft that no officer can see."""

from flask import render_template
from flask.typing import ResponseReturnValue
from wtforms import BooleanField, RadioField
from wtforms.fields import SelectChoice

from app.services import locks
from app.services.database import locking
from app.services.templating import moment
from app.web.core.bulk import bulk
from app.web.core.fields import LineField, TextField, needed
from app.web.core.forms import BOTH, Facts, PageForm, submit
from app.web.core.guard import actor
from app.web.core.times import LocalTimeField
from app.web.rounds.routes import blueprint, round_url
from app.workflow.core import access
from app.workflow.reporting.search import number_in
from app.workflow.rounds import deadlines, editing


class ExtensionForm(PageForm):
    until = LocalTimeField("New deadline", [needed("Give a date and time.")])
    reason = TextField("Reason", [needed("Give a reason.")], readers="each team that it affects")


class RoundExtensionForm(ExtensionForm):
    deadline = RadioField(
        "Which deadline",
        [needed("Choose a deadline.")],
        choices=[SelectChoice(name, label) for name, label in deadlines.DEADLINES.items()],
    )
    move_later = BooleanField("Move the later deadlines by as many days")


class DraftExtensionForm(ExtensionForm):
    reference = LineField("Reference", [needed()], description="Such as ESR-0042.")
    email = LineField("The PI's email address", [needed()], render_kw={"type": "email"})


@blueprint.route("/<int:round_id>/extend", methods=BOTH)
@bulk("POST")
def extend(round_id: int) -> ResponseReturnValue:
    round_ = access.get_round(actor(), round_id, to_change=True)
    form = RoundExtensionForm()

    def action() -> str:
        editing.extend_round(
            actor(),
            round_id,
            form.deadline.data,
            form.until.instant(round_.zone),
            form.reason.data,
            move_later=form.move_later.data,
        )
        return round_url(round_id)

    def shown() -> Facts:
        named = deadlines.DEADLINES.items()
        return {label: moment(getattr(round_, name), round_.zone) for name, label in named}

    with locking(locks.BULK):
        response = submit(form, action, shown=shown, done="The deadline is extended.")
    return response or render_template("rounds/extend.html", round=round_, form=form)


@blueprint.route("/<int:round_id>/extend-a-draft", methods=BOTH)
def extend_draft(round_id: int) -> ResponseReturnValue:
    round_ = access.get_round(actor(), round_id, to_change=True)
    form = DraftExtensionForm()

    def action() -> str:
        number, until = number_in(form.reference.data), form.until.instant(round_.zone)
        deadlines.extend_for_draft(
            actor(), round_, number, form.email.data, until, form.reason.data
        )
        return round_url(round_id)

    return submit(form, action, done="That team has its new deadline.") or render_template(
        "rounds/extend_draft.html", round=round_, form=form
    )
