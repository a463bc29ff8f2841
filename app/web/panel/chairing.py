"""The panel's page, and the chair's rulings on exceptions, concerns and further evidence."""

from typing import Any

from flask import url_for
from flask.typing import ResponseReturnValue
from wtforms import DateField, IntegerField, RadioField
from wtforms.fields import SelectChoice
from wtforms.validators import NumberRange, Optional

from app.errors import NotFound
from app.evidence.registry import KINDS
from app.models.assignments import Duty
from app.models.cycles import CycleState
from app.models.panel import Settlement
from app.web.common.fields import CheckboxesField, HiddenNumber, TextField, needed
from app.web.common.forms import BOTH, PageForm, act, ask, submit
from app.web.common.guard import actor
from app.web.common.rendering import place_url, render_proposal
from app.web.panel.routes import blueprint, current_cycle
from app.workflow import transitions
from app.workflow.access import Right, authorize
from app.workflow.assignments import roster_for
from app.workflow.checklists import checklist_for
from app.workflow.gate.panel import open_concerns
from app.workflow.panel import feedback, requirements, reviews, rulings
from app.workflow.places import Place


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
    quorum_readers = IntegerField("Readers needed", [NumberRange(2, 20)])
    reason = TextField("Reason", [needed("Give a reason.")], readers="the team, for evidence")


@blueprint.get("/panel")
def index(number: int) -> str:
    access = authorize(actor(), number, Right.READ)
    if not (access.can(Right.SEE_PANEL_WORK) or access.can(Right.REVIEW)):
        raise NotFound
    cycle = current_cycle(access)
    return render_proposal(
        access,
        "panel/index.html",
        cycle=cycle,
        is_visible=reviews.sees_panel_work(access, cycle),
        can_act=transitions.can_take(access, transitions.RECOMMEND),
        roster=access.can(Right.SEE_PANEL_WORK) and roster_for(access, Duty.READER),
        reviews=reviews.reviews_for(access, cycle),
        concerns=reviews.concerns_for(access, cycle),
        open_concerns=open_concerns(cycle),
        subjects=reviews.subjects_in(cycle.revision.content) if cycle.revision else {},
        parts=reviews.REVIEW_PARTS,
        requests=rulings.requests_before_chair(cycle),
        checklist=checklist_for(access),
    )


@blueprint.route("/rulings", methods=BOTH)
def rule(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.CHAIR)
    cycle = transitions.cycle_in(access, CycleState.IN_REVIEW)
    requests = rulings.requests_before_chair(cycle)
    choices = [SelectChoice("accept", "Accept"), SelectChoice("refuse", "Refuse")]
    fields: dict[str, Any] = {
        kind: RadioField("Your ruling", choices=choices, default="accept") for kind in requests
    }
    standing = {kind: "accept" if ok else "refuse" for kind, ok in rulings.ruled(cycle).items()}
    form = type("RulingForm", (RulingForm,), fields)(data=standing, revision_id=cycle.revision_id)

    def action() -> str:
        accepted = {kind: form[kind].data == "accept" for kind in requests}
        rulings.rule_on_exceptions(actor(), number, accepted, form.note.data, form.revision_id.data)
        return url_for(".index", number=number)

    return submit(form, action, done="Your rulings are recorded.") or render_proposal(
        access, "panel/rule.html", form=form, requests=requests, cycle=cycle
    )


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
    cycle = current_cycle(access)
    form = RequirementsForm(quorum_readers=cycle.quorum_readers)
    form.kinds.choices = [
        SelectChoice(key, f"{kind.title}: {kind.question}")
        for key, kind in KINDS.items()
        if key not in cycle.required_kinds
    ]

    def action() -> str:
        for kind in form.kinds.data:
            requirements.require_evidence(actor(), number, kind, form.reason.data)
        requirements.require_readers(actor(), number, form.quorum_readers.data, form.reason.data)
        return url_for(".index", number=number)

    return ask(
        access,
        form,
        action,
        title="Ask for more",
        explanation="What you ask for joins the gate, and cannot be taken off it. If the proposal "
        "is already with the panel, send feedback afterwards, so that the team can supply it.",
        button="Require it",
        done="It is now part of the gate.",
    )
