"""The page that lists a proposal's files, so that a team can remove one or make room."""

from flask import Blueprint, url_for
from flask.typing import ResponseReturnValue

from app.models.proposals import Proposal
from app.web.core.forms import act, confirm
from app.web.core.guard import actor
from app.web.core.rendering import render_proposal
from app.workflow.admin.stored_files import remove_unless_needed
from app.workflow.core.access import Right, authorize, authorize_all
from app.workflow.evidence.wrong_uploads import copies_of, remove_upload, why_kept
from app.workflow.proposals.quotas import storage_quota, stored_bytes
from app.workflow.proposals.uploads import uploads_of

blueprint = Blueprint("uploads", __name__, url_prefix="/proposals/<int:number>/uploads")


@blueprint.get("")
def index(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.EDIT)
    stored = stored_bytes(access.proposal.pi_id)
    others = authorize_all(actor(), Right.EDIT, Proposal.id.in_(stored.keys() - {number}))
    return render_proposal(
        access,
        "evidence/uploads.html",
        uploads=[(each, why_kept(access, each)) for each in uploads_of(access)],
        stored=stored,
        quota=storage_quota(),
        others=[each.proposal for each in others],
    )


@blueprint.post("/<int:upload_id>/remove")
def remove(number: int, upload_id: int) -> ResponseReturnValue:
    digests: set[str] = set()

    def action() -> str:
        copies = copies_of(authorize(actor(), number, Right.EDIT), upload_id)
        digests.update(remove_upload(actor(), number, upload_id))
        confirm(
            f"Remove {' and '.join(each.name for each in copies)}?",
            "The file is deleted for the whole team, and nobody can undo this. Its name stays in "
            "your team's history. Any figures that were computed from it remain as earlier runs.",
            "Remove it for good",
        )
        return url_for(".index", number=number)

    response = act(action, "The file is removed.")
    remove_unless_needed(digests)
    return response
