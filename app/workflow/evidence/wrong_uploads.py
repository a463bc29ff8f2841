"""Removing a file that a team should not have uploaded, or no longer needs."""

from sqlalchemy import select

from app.errors import Refusal
from app.evidence.cards import CARDS
from app.models.accounts import User
from app.models.core import Audience
from app.models.evidence import Computation
from app.models.proposals import Upload
from app.services.database import db, operation
from app.workflow.core.access import Access, Right, authorize
from app.workflow.core.history import record
from app.workflow.core.tags import Tag
from app.workflow.evidence.cards.working_copy import card_in
from app.workflow.evidence.purged import purge, reads_any
from app.workflow.proposals.quotas import is_sent
from app.workflow.proposals.revisions import live_artifacts
from app.workflow.proposals.uploads import get_upload, uploads_of


def why_kept(access: Access, upload: Upload) -> str | None:
    """None if it may be removed."""
    if is_sent(upload):
        return "Something that you have sent rests on it, and must remain checkable."
    document = access.proposal.draft.writing.details.document
    if document and document.digest == upload.digest:
        return "It is attached to the proposal. First attach another, or take it off."
    for artifact in live_artifacts(access.proposal):
        if artifact.kind in CARDS and any(
            each.digest == upload.digest for each in card_in(artifact).originals
        ):
            return (
                f"It was imported into {artifact.title}. First choose “Remove the imported files” "
                "there."
            )
        running = artifact.computation if artifact.is_being_computed else None
        if running and reads_any(running, {upload.digest}):
            return f"{artifact.title} is being computed from it. Cancel that first."
        if artifact.measured and reads_any(artifact.measured, {upload.digest}):
            return (
                f"{artifact.title} was computed from it. First compute that from another file, "
                "or remove it."
            )
    return None


def copies_of(access: Access, upload_id: int) -> list[Upload]:
    """The same file may have been uploaded under several names, and goes under all of them."""
    upload = get_upload(access, upload_id)
    return [each for each in uploads_of(access) if each.digest == upload.digest]


@operation
def remove_upload(actor: User, number: int, upload_id: int) -> set[str]:
    """Returns the digests of the files to remove after the commit."""
    access = authorize(actor, number, Right.EDIT)
    copies = copies_of(access, upload_id)
    names = " and ".join(each.name for each in copies)
    for copy in copies:
        if reason := why_kept(access, copy):
            raise Refusal(f"{names} cannot be removed. {reason}")
    runs = db.session.scalars(select(Computation).filter_by(proposal_id=number, purged_at=None))
    digests = purge(copies, runs.all())
    record(
        access,
        Tag.FILE_PURGED,
        f"Removed {names}",
        Audience.TEAM,
        digests=sorted(digests),
    )
    return digests
