"""The panel's page for a proposal, and a panelist's dissent."""

from flask import url_for
from flask.typing import ResponseReturnValue

from app.errors import NotFound
from app.models.staffing import Duty
from app.web.core.facts import proposal_facts
from app.web.core.fields import TextField
from app.web.core.forms import BOTH, EditForm, submit
from app.web.core.guard import actor
from app.web.core.rendering import render_proposal
from app.web.review.panel.advice import advice_for
from app.web.review.panel.routes import blueprint, current_cycle
from app.workflow.core import transitions
from app.workflow.core.access import Access, Right, authorize
from app.workflow.review.checklists import checklist_for
from app.workflow.review.corrections import waiting_correction
from app.workflow.review.meetings.lookup import items_about
from app.workflow.review.panel import dissent
from app.workflow.review.panel.concerns import changeable_concerns
from app.workflow.review.panel.packets import panel_work
from app.workflow.review.panel.requirements import BEFORE_RECOMMENDING, evidence_asked
from app.workflow.review.panel.reviews import takes_reviews
from app.workflow.staffing.assignments import roster_for


class DissentForm(EditForm):
    text = TextField(
        "Where you disagree, and why",
        description="Empty this to withdraw your dissent.",
        readers="the panel, and the officer who decides. Never by the team",
    )


def _panel_access(number: int) -> Access:
    access = authorize(actor(), number, Right.READ)
    if not any(map(access.can, (Right.SEE_PANEL_WORK, Right.REVIEW, Right.ATTEND))):
        raise NotFound
    return access


@blueprint.get("/panel")
def index(number: int) -> str:
    access = _panel_access(number)
    cycle = current_cycle(access)
    oversees = access.can(Right.SEE_PANEL_WORK)
    can_act = transitions.can_take(access, transitions.RECOMMEND)
    items, is_chairing = items_about(access), access.can(Right.CHAIR) and cycle.is_open
    is_voting = any(item.is_voting and item.cycle is cycle for item in items)
    return render_proposal(
        access,
        "review/panel/index.html",
        cycle=cycle,
        work=panel_work(access, cycle),
        can_act=can_act,
        advice=can_act and advice_for(cycle, is_voting=is_voting),
        is_chairing=is_chairing,
        takes_reviews=takes_reviews(cycle),
        can_require_more=is_chairing and cycle.state in BEFORE_RECOMMENDING,
        can_dissent=dissent.can_dissent(access, cycle),
        recommendation=dissent.recommendation_for(access, cycle),
        changeable=changeable_concerns(access, cycle),
        roster=oversees and roster_for(access, Duty.READER),
        correction=oversees and waiting_correction(cycle),
        asked=evidence_asked(access),
        items=items,
        checklist=checklist_for(access),
    )


@blueprint.route("/dissent", methods=BOTH, endpoint="dissent")
def write_dissent(number: int) -> ResponseReturnValue:
    access = _panel_access(number)
    cycle = current_cycle(access)
    form = DissentForm.editing(lambda: {"text": dissent.own_dissent(access, cycle).text})

    def action() -> str:
        dissent.record_dissent(actor(), number, form.text.data)
        return url_for(".index", number=number, _anchor="dissent")

    done = "That is on record."
    return submit(form, action, shown=lambda: proposal_facts(access), done=done) or render_proposal(
        access,
        "review/panel/dissent.html",
        form=form,
        recommendation=dissent.recommendation_for(access, cycle),
    )
