"""The chair's triage of a round."""

from flask import Blueprint, render_template, url_for
from flask.typing import ResponseReturnValue
from wtforms import RadioField
from wtforms.validators import Optional

from app.models.review.cycles import RiskLevel
from app.web.core.arguments import number_asked, numbers_posted
from app.web.core.fields import choices_of
from app.web.core.forms import BOTH, EditForm, submit, with_fields
from app.web.core.guard import actor
from app.workflow.review.panel.triage import rate_risks, triage_of

blueprint = Blueprint("triage", __name__)


@blueprint.route("/rounds/<int:round_id>/triage", methods=BOTH)
def index(round_id: int) -> ResponseReturnValue:
    page = number_asked("page") or 1
    # A rating moves a proposal down the list, so a posted form keeps to those it was drawn with.
    triage = triage_of(actor(), round_id, page, only=numbers_posted("listed"))
    cycles = {f"level-{each.proposal.id}": each.cycle for each in triage.glances}
    level = RadioField("Risk", [Optional()], choices=choices_of(RiskLevel))
    form = with_fields(EditForm, dict.fromkeys(cycles, level)).editing(
        lambda: {name: cycle.risk_level for name, cycle in cycles.items()}
    )

    def action() -> str:
        changed = {
            cycle.proposal_id: RiskLevel(form[name].data)
            for name, cycle in cycles.items()
            if form[name].data != cycle.risk_level
        }
        rate_risks(actor(), changed)
        return url_for(".index", round_id=round_id)

    return submit(form, action, done="Your ratings are saved.") or render_template(
        "review/panel/triage.html",
        form=form,
        round=triage.round,
        triage=triage,
        page=page,
        levels=list(RiskLevel),
    )
