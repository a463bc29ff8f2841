"""The chair's recommendation, and sending it back."""

from flask import url_for
from flask.typing import ResponseReturnValue
from wtforms import IntegerField, RadioField
from wtforms.validators import NumberRange

from app.models.review.panel import Outcome
from app.web.core.conditions import ConditionForm, terms_from
from app.web.core.facts import panel_facts, proposal_facts, recommendation_facts, terms_in_words
from app.web.core.fields import TextField, choices_of, needed
from app.web.core.forms import BOTH, Facts, PageForm, ReasonForm, Rows, ask, submit
from app.web.core.guard import actor
from app.web.core.rendering import render_proposal
from app.web.review.panel.routes import blueprint, current_cycle
from app.workflow.core import transitions
from app.workflow.core.access import Right, authorize
from app.workflow.evidence.overview import evidence_overview
from app.workflow.review.checklists import checklist_to_recommend
from app.workflow.review.corrections import waiting_correction
from app.workflow.review.panel import recommendations
from app.workflow.review.panel.packets import panel_work


class RecommendationForm(PageForm):
    reasons = TextField(
        "The panel's reasons",
        [needed("Give the panel's reasons.")],
        description="Name no reader.",
        readers="the panel, the officer, and the team in its letter",
    )
    dissent = TextField(
        "Where the panel disagreed",
        description="Votes, and any dissent that a panelist recorded, go with it in any case.",
        readers="the officer",
    )
    conditions = Rows(ConditionForm)
    percent_before_conditions = IntegerField(
        "Share of the award that may be paid early, in per cent",
        [NumberRange(0, 100)],
        description="The most that is paid while a condition that holds money is open.",
        default=50,
    )
    outcome = RadioField(
        "Recommendation",
        [needed("Choose an outcome.")],
        choices=choices_of((Outcome.GO, Outcome.GO_WITH_CONDITIONS, Outcome.NO_GO)),
    )


@blueprint.route("/recommend", methods=BOTH)
def recommend(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.CHAIR)
    cycle = current_cycle(access)
    form = RecommendationForm()

    def action() -> str:
        recommendations.recommend(
            actor(),
            number,
            Outcome(form.outcome.data),
            reasons=form.reasons.data,
            dissent=form.dissent.data,
            conditions=terms_from(form.conditions),
            percent_before_conditions=form.percent_before_conditions.data,
        )
        return url_for("decisions.index", number=number)

    def shown() -> Facts:
        correction = waiting_correction(cycle)
        return {
            **proposal_facts(access),
            **panel_facts(panel_work(access, cycle)),
            "Conditions that a go carries": terms_in_words(recommendations.owed_conditions(cycle)),
            "The PI's correction": correction.note if correction else "",
        }

    done = "Your recommendation is with the officers."
    if response := submit(form, action, shown=shown, done=done):
        return response
    if not form.errors:
        transitions.require_step(access, transitions.RECOMMEND)
    return render_proposal(
        access,
        "review/panel/recommend.html",
        form=form,
        obstacles=recommendations.obstacles_in(cycle),
        owed=recommendations.owed_conditions(cycle),
        overview=evidence_overview(access),
        work=panel_work(access, cycle),
        unsent=recommendations.unsent_concerns(cycle),
        correction=waiting_correction(cycle),
        checklist=checklist_to_recommend(access, cycle),
    )


@blueprint.route("/send-back", methods=BOTH)
def send_back(number: int) -> ResponseReturnValue:
    access, form = authorize(actor(), number, Right.OVERSEE), ReasonForm()

    def action() -> str:
        recommendations.send_back(actor(), number, form.reason.data)
        return url_for("proposals.overview", number=number)

    return ask(
        access,
        form,
        action,
        title="Send it back to review",
        explanation="The recommendation no longer stands, and the chair must make a new one. "
        "The team is not told.",
        button="Send it back",
        done="It is back with the panel.",
        about=lambda: recommendation_facts(access),
    )
