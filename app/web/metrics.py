"""Uploading a metric report that was computed at the team's own site."""

from flask import Blueprint, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.file import FileField, FileRequired

from app.evidence.metrics.claims import MAX_CLAIM_BYTES
from app.web.common.forms import BOTH, PageForm, submit
from app.web.common.guard import actor
from app.web.common.rendering import render_proposal
from app.workflow.access import Right, authorize
from app.workflow.artifacts import metrics

blueprint = Blueprint("metrics", __name__, url_prefix="/proposals/<int:number>/evidence")


class ClaimForm(PageForm):
    file = FileField(
        "The file that the command wrote",
        [FileRequired("Choose a file.")],
        description="It holds figures and the names of groups, and no annotator's id or item.",
        render_kw={"accept": ".json,application/json", "data-max-bytes": MAX_CLAIM_BYTES},
    )


@blueprint.route("/<int:artifact_id>/claim", methods=BOTH)
def claim(number: int, artifact_id: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.EDIT)
    artifact = metrics.metric_report_of(access, artifact_id)
    form = ClaimForm()

    def action() -> str:
        printed = form.file.data.read(MAX_CLAIM_BYTES + 1)
        metrics.claim_report(actor(), number, artifact_id, printed)
        return url_for("evidence.show", number=number, artifact_id=artifact_id)

    done = "Saved as claimed. For it to count, ask the chair to accept your own figures."
    return submit(form, action, done=done) or render_proposal(
        access, "metrics/claim.html", form=form, artifact=artifact
    )
