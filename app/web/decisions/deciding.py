"""The officer's decision, its letter and its release."""

from flask import Blueprint, url_for
from flask.typing import ResponseReturnValue
from wtforms import RadioField
from wtforms.fields import SelectChoice

from app.models.base import now
from app.models.decisions import Decision
from app.models.review.cycles import CycleKind
from app.services.templating import counted, money, words
from app.web.core.conditions import ConditionForm, terms_from
from app.web.core.facts import proposal_facts, recommendation_facts, voices_facts
from app.web.core.fields import TextField, needed
from app.web.core.forms import BOTH, Facts, PageForm, Rows, act, confirm, submit
from app.web.core.guard import actor
from app.web.core.rendering import render_proposal
from app.workflow.core import transitions
from app.workflow.core.access import Access, Right, authorize
from app.workflow.decisions import deciding, letters, releases, sign_in_links
from app.workflow.decisions.budget import budget_of
from app.workflow.review.checklists import checklist_for
from app.workflow.review.panel.recommendations import advice_for

blueprint = Blueprint("decisions", __name__, url_prefix="/proposals/<int:number>/decision")


class DecisionForm(PageForm):
    reasons = TextField(
        "Your reasons", description="Needed for a no-go.", readers="the team, in the letter"
    )
    conditions = Rows(ConditionForm)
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
    form = DecisionForm()

    def action() -> str:
        deciding.decide(
            actor(),
            number,
            approve=form.outcome.data == "go",
            reasons=form.reasons.data,
            added_conditions=terms_from(form.conditions),
        )
        return url_for(".index", number=number)

    def shown() -> Facts:
        advice = advice_for(access)
        if advice is None or not transitions.can_take(access, transitions.DECIDE):
            return proposal_facts(access)
        return {
            **proposal_facts(access),
            **recommendation_facts(access),
            **voices_facts(advice.reviews, advice.tallies, advice.dissents),
            **_asked_for(access),
        }

    if response := submit(form, action, shown=shown):
        return response
    cycle, can_decide = access.proposal.cycle, deciding.can_decide(access)
    known = deciding.decisions_for(access)
    pending = next((decision for decision in known if not decision.is_released), None)
    own_links = can_decide and cycle and sign_in_links.links_shown(access, cycle, actor(), now())
    shows_budget = can_decide or pending is not None
    return render_proposal(
        access,
        "decisions/index.html",
        form=form,
        advice=advice_for(access),
        checklist=checklist_for(access),
        pending=pending,
        letter_failure=pending and letters.letter_failure(pending),
        released=[decision for decision in known if decision.is_released],
        asked_for=_asked_for(access),
        links_behind={each.id: sign_in_links.links_behind(access, each) for each in known},
        own_links=own_links,
        can_decide=can_decide,
        can_release=access.can(Right.DECIDE),
        sees_letters=access.can(Right.SEE_LETTERS),
        can_send_back=transitions.can_take(access, transitions.SEND_BACK),
        budget=shows_budget and budget_of(actor(), access.proposal.round),
    )


def _asked_for(access: Access) -> Facts:
    """What a go would award, beside any award that stands until then."""
    proposal, cycle = access.proposal, access.proposal.cycle
    if cycle is None or not cycle.is_open or cycle.revision is None:
        return {}
    title, currency = cycle.revision.content.details.title, proposal.round.currency
    facts = {"Amount asked": money(cycle.amount, currency)}
    if cycle.kind == CycleKind.AMENDMENT:
        facts = {"The award now": money(proposal.amount, currency)} | facts
    return facts if title == proposal.title else facts | {"New title": title}


@blueprint.post("/<int:decision_id>/release")
def release(number: int, decision_id: int) -> ResponseReturnValue:
    def action() -> str:
        round_ = authorize(actor(), number, Right.DECIDE).proposal.round
        outcomes = releases.unreleased_in(actor(), round_, Decision.id == decision_id)
        deciding.release(actor(), number, decision_id)
        confirm_release(outcomes, round_.currency)
        return url_for("proposals.overview", number=number)

    return act(action, done="The outcome is released to the team.")


def confirm_release(outcomes: list[releases.Unreleased], currency: str) -> None:
    confirm(
        f"Release {counted(len(outcomes), 'outcome')}?",
        "Each team is told at once, and gets any letter. A release cannot be undone.",
        "Release it" if len(outcomes) == 1 else "Release them",
        [
            f"{words(each.outcome)}: {each.reference}, “{each.title}”, to {each.pi}"
            + (f", for {money(each.amount, currency)}" if each.amount else "")
            for each in outcomes
        ],
    )


@blueprint.post("/<int:decision_id>/take-back")
def take_back(number: int, decision_id: int) -> ResponseReturnValue:
    def action() -> str:
        deciding.take_back(actor(), number, decision_id)
        return url_for("proposals.overview", number=number)

    return act(action, done="The decision is taken back. The team never saw it.")
