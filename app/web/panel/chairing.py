"""The chair's rulings on exceptions, concerns and further evidence."""

from typing import Any

from flask import url_for
from flask.typing import ResponseReturnValue
from wtforms import DateField, IntegerField, RadioField
from wtforms.fields import SelectChoice
from wtforms.validators import NumberRange, Optional

from app.evidence.registry import KINDS
from app.models.cycles import CycleState
from app.models.panel import Settlement
from app.web.common.fields import CheckboxesField, HiddenNumber, TextField, needed
from app.web.common.forms import BOTH, PageForm, act, ask, submit
from app.web.common.guard import actor
from app.web.common.rendering import place_url, render_proposal
from app.web.panel.routes import blueprint, name_revision_shown
from app.workflow import transitions
from app.workflow.access import Right, authorize
from app.workflow.artifacts import screening
from app.workflow.panel import feedback, requirements, rulings
from app.workflow.places import Place
from app.workflow.revisions import content_for


class RulingForm(PageForm):
    revision_id = HiddenNumber(validators=[needed()])
    note = TextField("Note", description="Needed if you refuse any.", readers="the team")


class SettleForm(PageForm):
    settlement = RadioField(
        "What becomes of it?",
        [needed("Choose one.")],
        choices=[
            SelectChoice(Settlement.CONDITION, "Make it a condition of the grant"),
            SelectChoice(Settlement.SET_ASIDE, "Set it aside"),
        ],
    )
    text = TextField(
        "The wording of the condition, or your reason for setting it aside",
        [needed()],
        readers="the readers and the officer. The letter prints a condition",
    )
    due_on = DateField("For a condition, when it is due", [Optional()])


class RequirementsForm(PageForm):
    kinds = CheckboxesField("Further evidence")
    reason = TextField("Why the panel needs that evidence", readers="the team")
    quorum_readers = IntegerField("Readers needed", [NumberRange(2, 20)])
    quorum_disciplines = IntegerField("Disciplines among them", [NumberRange(2, 20)])
    quorum_reason = TextField("Why it needs more of them", readers="the officers")


@blueprint.route("/rulings", methods=BOTH)
def rule(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.CHAIR)
    cycle = transitions.cycle_in(access, CycleState.IN_REVIEW)
    requests = rulings.requests_before_chair(cycle)
    choices = [SelectChoice("accept", "Accept"), SelectChoice("refuse", "Refuse")]
    fields: dict[str, Any] = {
        kind: RadioField("Your ruling", [needed("Choose one.")], choices=choices, default="accept")
        for kind in requests
    }
    standing = {kind: "accept" if ok else "refuse" for kind, ok in rulings.ruled(cycle).items()}
    form = type("RulingForm", (RulingForm,), fields)(data=standing, revision_id=cycle.revision_id)

    def action() -> str:
        accepted = {kind: form[kind].data == "accept" for kind in requests}
        rulings.rule_on_exceptions(actor(), number, accepted, form.note.data, form.revision_id.data)
        return url_for(".index", number=number)

    if response := submit(form, action, done="Your rulings are recorded."):
        return response
    name_revision_shown(form, cycle)
    answers = screening.answered(content_for(access)[0].screening)
    return render_proposal(access, "panel/rule.html", form=form, requests=requests, answers=answers)


@blueprint.route("/concerns/<int:concern_id>", methods=BOTH)
def settle(number: int, concern_id: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.CHAIR)
    concern = feedback.concern_of(access, concern_id)
    form = SettleForm()

    def action() -> str:
        settlement = Settlement(form.settlement.data)
        feedback.settle_concern(
            actor(), number, concern_id, settlement, form.text.data, form.due_on.data
        )
        return place_url(Place.CONCERNS, number)

    return ask(
        access,
        form,
        action,
        title="Settle a concern",
        explanation=f"{concern.assignment.user.name} wrote: “{concern.text}”",
        button="Settle it",
        done="The concern is settled.",
    )


@blueprint.post("/concerns/<int:concern_id>/reopen")
def reopen_concern(number: int, concern_id: int) -> ResponseReturnValue:
    def action() -> str:
        feedback.settle_concern(actor(), number, concern_id, None)
        return place_url(Place.CONCERNS, number)

    return act(action, done="The concern is open again.")


@blueprint.route("/requirements", methods=BOTH)
def require_more(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.CHAIR)
    cycle = transitions.cycle_in(access, *requirements.BEFORE_RECOMMENDING)
    form = RequirementsForm(
        quorum_readers=cycle.quorum_readers, quorum_disciplines=cycle.quorum_disciplines
    )
    form.kinds.choices = [
        SelectChoice(key, f"{kind.title}: {kind.question}")
        for key, kind in KINDS.items()
        if key not in cycle.required_kinds
    ]

    def action() -> str:
        requirements.require_more(
            actor(),
            number,
            kinds=form.kinds.data or [],
            reason=form.reason.data,
            quorum=(form.quorum_readers.data, form.quorum_disciplines.data),
            quorum_reason=form.quorum_reason.data,
        )
        return url_for(".index", number=number)

    return submit(form, action, done="A go now needs this too.") or render_proposal(
        access, "panel/require_more.html", form=form, cycle=cycle
    )
