"""The page that lists a proposal's tables, so that a wrong one can be removed."""

from flask import Blueprint, url_for
from flask.typing import ResponseReturnValue

from app.models.proposals import Purpose
from app.web.core.forms import act, confirm
from app.web.core.guard import actor
from app.web.core.rendering import render_proposal
from app.workflow.admin.stored_files import remove_unless_needed
from app.workflow.core.access import Right, authorize
from app.workflow.evidence.wrong_uploads import copies_of, remove_table, why_kept
from app.workflow.proposals.revisions import artifact_of
from app.workflow.proposals.uploads import uploads_of

blueprint = Blueprint(
    "uploads", __name__, url_prefix="/proposals/<int:number>/evidence/<int:artifact_id>/uploads"
)


@blueprint.get("")
def index(number: int, artifact_id: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.EDIT)
    artifact = artifact_of(access, artifact_id)
    uploads = [(each, why_kept(access, each)) for each in uploads_of(access, Purpose.TABLE)]
    return render_proposal(
        access, "evidence/intake/uploads.html", artifact=artifact, uploads=uploads
    )


@blueprint.post("/<int:upload_id>/remove")
def remove(number: int, artifact_id: int, upload_id: int) -> ResponseReturnValue:
    digests: set[str] = set()

    def action() -> str:
        copies = copies_of(authorize(actor(), number, Right.EDIT), upload_id)
        digests.update(remove_table(actor(), number, upload_id))
        confirm(
            f"Remove {' and '.join(each.name for each in copies)}?",
            "The file is deleted for the whole team, and nobody can undo this. Its name stays in "
            "your team's history. Figures that were computed from it remain as earlier runs.",
            "Remove it for good",
        )
        return url_for(".index", number=number, artifact_id=artifact_id)

    response = act(action, "The file is removed.")
    remove_unless_needed(digests)
    return response
