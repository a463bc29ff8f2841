"""Automatic assignment: a preview, and the button that applies it."""

import re

from flask import Blueprint, render_template, url_for
from flask.typing import ResponseReturnValue
from wtforms import HiddenField

from app.models.staffing import Duty
from app.services import locks
from app.services.database import locking
from app.web.core.arguments import number_asked
from app.web.core.bulk import bulk
from app.web.core.forms import BOTH, PageForm, submit
from app.web.core.guard import actor
from app.workflow.staffing.answers import unanswered_in
from app.workflow.staffing.matching.applying import apply_plan
from app.workflow.staffing.matching.pool import MOST_PER_PROPOSAL, Wishes
lazy from app.workflow.staffing.matching.planning import plan_assignments

blueprint = Blueprint("matching", __name__)


class PlanForm(PageForm):
    # The previewed pairs come back with the form, so that what is applied is what was shown.
    pairs = HiddenField(default="")

    def carry(self, pairs: list[tuple[int, int]]) -> None:
        self.pairs.data = " ".join(f"{number}:{user_id}" for number, user_id in pairs)

    def carried(self) -> list[tuple[int, int]]:
        found = re.findall(r"([0-9]{1,9}):([0-9]{1,9})", self.pairs.data or "")
        return [(int(number), int(user_id)) for number, user_id in found]


@blueprint.route("/rounds/<int:round_id>/matching/<any(merit_reviewer, reader):duty>", methods=BOTH)
@bulk(*BOTH)
def plan(round_id: int, duty: str) -> ResponseReturnValue:
    wishes = Wishes(number_asked("each") or 0, number_asked("limit"), number_asked("dropout"))
    form = PlanForm()

    def action() -> str:
        apply_plan(actor(), round_id, Duty(duty), wishes, form.carried())
        return url_for(".plan", round_id=round_id, duty=duty)

    done = "Their work is reassigned." if wishes.dropout_id else "The assignments are made."
    with locking(locks.BULK):
        if response := submit(form, action, done=done):
            return response
    preview = plan_assignments(actor(), round_id, Duty(duty), wishes)
    form.carry(preview.pairs)
    return render_template(
        "staffing/matching.html",
        round=preview.pool.round,
        form=form,
        plan=preview,
        duty=Duty(duty),
        unanswered=unanswered_in(actor(), preview.pool.round, Duty(duty)),
        wishes=wishes,
        most_per_proposal=MOST_PER_PROPOSAL,
    )
