"""Feedback: the chair writes it, and the team replies to it."""

from datetime import timedelta
from typing import Any

from flask import url_for
from flask.typing import ResponseReturnValue
from wtforms import DateField

from app.models.cycles import CycleState
from app.web.common.fields import TextField, needed
from app.web.common.forms import BOTH, PageForm, VersionedForm, submit
from app.web.common.guard import actor
from app.web.common.rendering import render_proposal
from app.web.panel.routes import blueprint, current_cycle
from app.workflow import drafts, transitions
from app.workflow.access import Right, authorize
from app.workflow.cycles import points_to_answer
from app.workflow.panel.feedback import (
    PointDraft,
    ask_for_revision,
    concerns_to_carry,
    feedback_for,
)
from app.workflow.panel.reviews import subjects_in
from app.workflow.reasons import today_in
from app.workflow.revisions import content_for

_USUAL_TIME_TO_REVISE = timedelta(days=14)


class FeedbackForm(PageForm):
    message = TextField("Your message", [needed("Write a message.")], readers="the team")
    due_on = DateField("The revision is due on", [needed()])


@blueprint.route("/feedback/new", methods=BOTH)
def write_feedback(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.CHAIR)
    concerns = concerns_to_carry(current_cycle(access))
    fields: dict[str, Any] = {
        f"concern_{each.id}": TextField("As the team will read it", [needed()], default=each.text)
        for each in concerns
    }
    due_on = today_in(access.proposal.round) + _USUAL_TIME_TO_REVISE
    form = type("FeedbackForm", (FeedbackForm,), fields)(due_on=due_on)

    def action() -> str:
        points = [PointDraft(form[f"concern_{each.id}"].data, (each.id,)) for each in concerns]
        ask_for_revision(actor(), number, form.message.data, points, form.due_on.data)
        return url_for(".feedback", number=number)

    if response := submit(form, action, done="The feedback is with the team."):
        return response
    transitions.cycle_in(access, CycleState.IN_REVIEW)
    return render_proposal(access, "panel/write_feedback.html", form=form, concerns=concerns)


@blueprint.route("/feedback", methods=BOTH)
def feedback(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.SEE_FEEDBACK)
    content, _ = content_for(access)
    points = points_to_answer(current_cycle(access)) if access.on_team else []
    fields: dict[str, Any] = {
        f"reply_{point.id}": TextField(
            "Your reply", default=content.replies.get(point.id, ""), readers="the panel"
        )
        for point in points
    }
    version = access.proposal.draft.version_of("replies") if access.on_team else None
    form = type("RepliesForm", (VersionedForm,), fields)(version=version)

    def save() -> int:
        replies = content.replies | {point.id: form[f"reply_{point.id}"].data for point in points}
        return drafts.save_draft(actor(), number, "replies", replies, form.version.data)

    def action() -> str:
        save()
        return url_for("proposals.send", number=number)

    return submit(form, action, autosave=save) or render_proposal(
        access,
        "panel/feedback.html",
        form=form,
        messages=feedback_for(access),
        replies=content.replies,
        subjects=subjects_in(content),
    )
