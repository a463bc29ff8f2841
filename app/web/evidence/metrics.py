"""Uploading a metric report that was computed at the team's own site."""

from typing import IO

from flask import Blueprint, url_for
from flask.typing import ResponseReturnValue

from app.evidence.metrics.claims import MAX_CLAIM_BYTES, read_claim
from app.models.proposals import Purpose
from app.services import files
from app.web.core.facts import artifact_facts
from app.web.core.forms import BOTH, PageForm, submit
from app.web.core.guard import actor
from app.web.core.rendering import render_proposal
from app.web.core.uploads import Attachment, UploadField, keep_upload
from app.workflow.core.access import Right, authorize
from app.workflow.evidence import metrics

blueprint = Blueprint("metrics", __name__, url_prefix="/proposals/<int:number>/evidence")


def _keep_claim(name: str, stream: IO[bytes]) -> Attachment:
    read_claim(stream.read(MAX_CLAIM_BYTES + 1))
    # It is kept as a card's file is, so that it counts towards the quota and can be removed.
    return keep_upload(Purpose.CARD, name, stream)


class ClaimForm(PageForm):
    file = UploadField(
        "The file that the command wrote",
        _keep_claim,
        MAX_CLAIM_BYTES,
        ".json,application/json",
        needed="Choose a file.",
        description="It holds figures and the names of groups, and no annotator's id or item.",
    )


@blueprint.route("/<int:artifact_id>/claim", methods=BOTH)
def claim(number: int, artifact_id: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.EDIT)
    artifact = metrics.metric_report_of(access, artifact_id)
    form = ClaimForm()

    def action() -> str:
        printed = files.path_of(form.file.data.digest).read_bytes()
        metrics.claim_report(actor(), number, artifact_id, printed)
        return url_for("evidence.show", number=number, artifact_id=artifact_id)

    done = "Saved as claimed. For it to count, ask the chair to accept your own figures."
    return submit(
        form, action, shown=lambda: artifact_facts(artifact), done=done
    ) or render_proposal(access, "evidence/metrics/claim.html", form=form, artifact=artifact)
