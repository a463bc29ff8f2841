"""The chair's triage of a round."""

import re

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from app.models.cycles import RiskLevel
from app.web.common.arguments import number_asked
from app.web.common.forms import BOTH, PageForm, submit
from app.web.common.guard import actor
from app.workflow.panel.triage import rate_risks, triage_of

blueprint = Blueprint("triage", __name__)


@blueprint.route("/rounds/<int:round_id>/triage", methods=BOTH)
def index(round_id: int) -> ResponseReturnValue:
    page, form = number_asked("page") or 1, PageForm()
    triage = triage_of(actor(), round_id, page)

    def action() -> str:
        rate_risks(actor(), _changed_levels())
        return url_for(".index", round_id=round_id)

    return submit(form, action, done="Your ratings are saved.") or render_template(
        "triage/index.html",
        form=form,
        round=triage.round,
        triage=triage,
        page=page,
        levels=list(RiskLevel),
    )


def _changed_levels() -> dict[int, RiskLevel]:
    """Only what was changed on this page, so that an old tab undoes no later rating."""
    chosen = ((name.removeprefix("level-"), level) for name, level in request.form.items())
    return {
        int(number): RiskLevel(level)
        for number, level in chosen
        if re.fullmatch(r"[0-9]{1,9}", number)
        and level in set(RiskLevel)
        and level != request.form.get(f"was-{number}")
    }
