"""A reader's second thoughts on a concern that they have filed."""

from flask import url_for
from flask.typing import ResponseReturnValue

from app.web.core.forms import BOTH, EditForm, act, confirm, submit
from app.web.core.guard import actor
from app.web.core.rendering import render_proposal
from app.web.review.panel.reviewing import ConcernForm
from app.web.review.panel.routes import blueprint
from app.workflow.core.access import Right, authorize
from app.workflow.review.panel import concerns

_CONCERN = "/review/concerns/<int:concern_id>"


class RewordingForm(EditForm):
    text = ConcernForm.text
    weight = ConcernForm.weight


@blueprint.route(_CONCERN, methods=BOTH)
def reword_concern(number: int, concern_id: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.REVIEW)
    concern = concerns.own_concern(access, concern_id)
    form = RewordingForm.editing(
        lambda: {"text": concern.text, "weight": "required" if concern.required else "advice"}
    )

    def action() -> str:
        is_required = form.weight.data == "required"
        concerns.reword_concern(actor(), number, concern_id, form.text.data, is_required)
        return url_for(".review", number=number, _anchor="concerns")

    if response := submit(form, action, done="Your concern is saved."):
        return response
    if not form.errors:
        concerns.require_changeable(access, concern)
    return render_proposal(access, "review/panel/reword.html", form=form, concern=concern)


@blueprint.post(f"{_CONCERN}/withdraw")
def withdraw_concern(number: int, concern_id: int) -> ResponseReturnValue:
    def action() -> str:
        text = concerns.own_concern(authorize(actor(), number, Right.REVIEW), concern_id).text
        concerns.withdraw_concern(actor(), number, concern_id)
        confirm("Withdraw this concern?", f"“{text}” Your verdict stays as it is.", "Withdraw it")
        return url_for(".review", number=number, _anchor="concerns")

    return act(action, done="Your concern is withdrawn.")
