"""A team's date on one proposal: extending it, warning the team, and letting it lapse."""

from flask import Blueprint, url_for
from flask.typing import ResponseReturnValue

from app.errors import Refusal
from app.web.admin.batches import STEP_WORDS
from app.web.core.facts import deadline_facts
from app.web.core.fields import TextField, needed
from app.web.core.forms import BOTH, PageForm, ask
from app.web.core.guard import actor
from app.web.core.times import LocalTimeField
from app.web.proposals.routes import overview_url
from app.web.rounds.deadlines import ExtensionForm
from app.workflow.core.access import Right, authorize
from app.workflow.decisions import lapses
from app.workflow.rounds import deadlines

blueprint = Blueprint("lapses", __name__, url_prefix="/proposals/<int:number>")


class WarningForm(PageForm):
    until = LocalTimeField(STEP_WORDS["warn"].until, [needed("Give a date and time.")])
    message = TextField(STEP_WORDS["warn"].text, readers="the team")


class LapseForm(PageForm):
    reasons = TextField(STEP_WORDS["lapse"].text, readers="the team")


@blueprint.route("/extend", methods=BOTH)
def extend(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.DECIDE)
    form, zone = ExtensionForm(), access.proposal.round.zone
    if deadlines.team_date(access.proposal) is None:
        raise Refusal(str(deadlines.extension_obstacle(access.proposal)))

    def action() -> str:
        deadlines.extend_deadline(actor(), number, form.until.instant(zone), form.reason.data)
        return overview_url(number)

    return ask(
        access,
        form,
        action,
        title="Extend the deadline",
        explanation=f"Give the new deadline in {zone.key.replace('_', ' ')} time.",
        button="Extend it",
        done="The deadline is extended.",
        about=lambda: deadline_facts(access.proposal),
    )


@blueprint.route("/warn", methods=BOTH)
def warn(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.DECIDE)
    round_ = access.proposal.round
    usual = deadlines.end_of_day(round_, lapses.USUAL_NOTICE_DAYS)
    form = WarningForm(until=usual.astimezone(round_.zone))
    form.until.description = f"In {round_.time_zone.replace('_', ' ')} time."

    def action() -> str:
        lapses.warn(actor(), number, form.until.instant(round_.zone), form.message.data)
        return overview_url(number)

    return ask(
        access,
        form,
        action,
        title="Warn of a lapse",
        explanation=lapses.warning_obstacle(access.proposal) or STEP_WORDS["warn"].explanation,
        button="Warn the team",
        done="The team is warned.",
        about=lambda: deadline_facts(access.proposal),
    )


@blueprint.route("/lapse", methods=BOTH)
def lapse(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.DECIDE)
    form = LapseForm()

    def action() -> str:
        lapses.lapse(actor(), number, form.reasons.data)
        return url_for("decisions.index", number=number)

    return ask(
        access,
        form,
        action,
        title="Let it lapse",
        explanation=lapses.lapse_obstacle(access.proposal) or STEP_WORDS["lapse"].explanation,
        button="Record the lapse",
        done="The lapse is recorded, and takes effect when you release it.",
        about=lambda: deadline_facts(access.proposal),
    )
