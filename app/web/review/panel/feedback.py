"""The panel's feedback, and the team's replies to it."""

from typing import Any

from flask import url_for
from flask.typing import ResponseReturnValue

from app.web.core.fields import TextField
from app.web.core.forms import BOTH, EditForm, submit, with_fields
from app.web.core.guard import actor
from app.web.core.rendering import render_proposal
from app.web.review.panel.routes import blueprint, current_cycle
from app.workflow.core.access import Right, authorize
from app.workflow.proposals import drafts
from app.workflow.proposals.revisions import content_for
from app.workflow.review.panel.feedback import feedback_for
from app.workflow.review.panel.requirements import evidence_asked
from app.workflow.review.panel.reviews import subjects_in


@blueprint.route("/feedback", methods=BOTH)
def feedback(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.SEE_FEEDBACK)
    content, _ = content_for(access)
    cycle = current_cycle(access)
    is_asked = access.on_team and cycle.is_open
    points = cycle.points_to_answer if is_asked else []
    fields: dict[str, Any] = {
        f"reply_{point.id}": TextField("Your reply", readers="the panel") for point in points
    }

    def load() -> dict[str, str]:
        saved = access.proposal.draft.writing.replies if access.on_team else {}
        return {f"reply_{point_id}": text for point_id, text in saved.items()}

    form = with_fields(EditForm, fields).editing(load)

    def save() -> None:
        replies = {point.id: form[f"reply_{point.id}"].data for point in points}
        drafts.save_replies(actor(), number, replies)

    def action() -> str:
        return url_for("proposals.send", number=number)

    return submit(form, action, autosave=save) or render_proposal(
        access,
        "review/panel/feedback.html",
        form=form,
        cycle=cycle,
        is_asked=is_asked,
        messages=feedback_for(access),
        asked=evidence_asked(access),
        replies=content.replies,
        subjects=subjects_in(content),
    )
