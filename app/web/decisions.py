"""The officer's decision, its letter and its release."""

from flask import Blueprint, url_for
from flask.typing import ResponseReturnValue
from wtforms import BooleanField, RadioField
from wtforms.fields import SelectChoice

from app.web.common.conditions import ConditionForm, terms_from
from app.web.common.fields import HiddenNumber, TextField, needed
from app.web.common.forms import BOTH, PageForm, act, rows_of, submit
from app.web.common.guard import actor
from app.web.common.rendering import render_proposal
from app.workflow import decisions, letters, transitions
from app.workflow.access import Right, authorize
from app.workflow.checklists import checklist_for
from app.workflow.panel.recommendations import advice_for

blueprint = Blueprint("decisions", __name__, url_prefix="/proposals/<int:number>/decision")


class DecisionForm(PageForm):
    recommendation_id = HiddenNumber(validators=[needed()])
    reasons = TextField(
        "Your reasons", description="Needed for a no-go.", readers="the team, in the letter"
    )
    conditions = rows_of(ConditionForm)
    over_budget = BooleanField("Go ahead, even if it is past the round's budget")
    outcome = RadioField(
        "Decision",
        [needed("Choose a decision.")],
        choices=[
            SelectChoice("go", "Go, with any conditions above"),
            SelectChoice("no_go", "No-go"),
        ],
    )


@blueprint.route("", methods=BOTH)
def index(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.SEE_GATE)
    advice = advice_for(access)
    form = DecisionForm(recommendation_id=advice and advice.recommendation.id)

    def action() -> str:
        decisions.decide(
            actor(),
            number,
            approve=form.outcome.data == "go",
            recommendation_id=form.recommendation_id.data,
            reasons=form.reasons.data,
            added_conditions=terms_from(form.conditions),
            over_budget=form.over_budget.data,
        )
        return url_for(".index", number=number)

    if response := submit(form, action):
        return response
    can_decide = transitions.can_take(access, transitions.DECIDE)
    known = decisions.decisions_for(access)
    pending = next((decision for decision in known if not decision.is_released), None)
    return render_proposal(
        access,
        "decisions/index.html",
        form=form,
        advice=advice,
        checklist=checklist_for(access),
        pending=pending,
        letter_failure=pending and letters.letter_failure(pending),
        released=[decision for decision in known if decision.is_released],
        can_decide=can_decide,
        can_send_back=transitions.can_take(access, transitions.SEND_BACK),
        budget_warning=can_decide and decisions.budget_warning(access),
    )


@blueprint.post("/<int:decision_id>/release")
def release(number: int, decision_id: int) -> ResponseReturnValue:
    def action() -> str:
        decisions.release(actor(), number, decision_id)
        return url_for("proposals.overview", number=number)

    return act(action, done="The outcome is released to the team.")


@blueprint.post("/<int:decision_id>/take-back")
def take_back(number: int, decision_id: int) -> ResponseReturnValue:
    def action() -> str:
        decisions.take_back(actor(), number, decision_id)
        return url_for("proposals.overview", number=number)

    return act(action, done="The decision is taken back. The team never saw it.")
