"""The panel's feedback, and the team's replies to it."""

from typing import Any

from flask import url_for
from flask.typing import ResponseReturnValue

from app.web.common.fields import TextField
from app.web.common.forms import BOTH, VersionedForm, submit
from app.web.common.guard import actor
from app.web.common.rendering import render_proposal
from app.web.panel.routes import blueprint, current_cycle
from app.workflow import drafts
from app.workflow.access import Right, authorize
from app.workflow.cycles import points_to_answer
from app.workflow.panel.feedback import (
    feedback_for,
)
from app.workflow.panel.requirements import evidence_asked
from app.workflow.panel.reviews import subjects_in
from app.workflow.revisions import content_for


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
        asked=evidence_asked(access),
        replies=content.replies,
        subjects=subjects_in(content),
    )
