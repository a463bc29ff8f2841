"""Files that a team uploads, and who may have them back."""

import hashlib
import os
from pathlib import PureWindowsPath
from typing import IO

from sqlalchemy import select

from app.errors import InputError, NotFound
from app.models.accounts import User
from app.models.content import FileReference
from app.models.proposals import Proposal, Purpose, Upload
from app.services import files
from app.services.attachments import check_pdf
from app.services.database import db, transaction
from app.tables.source import MAX_TABLE_BYTES
from app.text import clean_line
from app.workflow.core.access import Access, Right, authorize
from app.workflow.core.history import record
from app.workflow.core.tags import Tag
from app.workflow.proposals.quotas import MEGABYTE, has_room, lock_account, require_room
from app.workflow.proposals.revisions import revisions_of

SIZE_LIMITS = {
    Purpose.DOCUMENT: 25 * MEGABYTE,
    Purpose.CARD: 5 * MEGABYTE,
    Purpose.TABLE: MAX_TABLE_BYTES,
}
_NAME_LENGTH = 200


def upload_file(actor: User, number: int, purpose: Purpose, name: str, stream: IO[bytes]) -> Upload:
    """Call this outside any transaction: the file is written before the lock is taken."""
    proposal = authorize(actor, number, Right.EDIT).proposal
    name = file_name(name)
    _check(proposal, purpose, name, stream)
    stored = files.store(stream)
    with transaction():
        access = authorize(actor, number, Right.EDIT)
        facts = {"proposal_id": number, "purpose": purpose, "name": name, "digest": stored.digest}
        upload = db.session.scalar(select(Upload).filter_by(**facts, purged_at=None))
        if upload is None:
            # Other uploads may have taken the room meanwhile.
            lock_account(access.proposal.pi_id)
            require_room(access.proposal, purpose, name, stored.size, stored.digest)
            upload = Upload(**facts, size=stored.size, created_by_id=actor.id)
            db.session.add(upload)
            record(access, Tag.FILE_UPLOADED, f"Uploaded {name}", digest=stored.digest)
            db.session.flush()
    return upload


def file_name(sent: str | None) -> str:
    """Some browsers send the whole path."""
    return clean_line(PureWindowsPath(sent or "").name)[-_NAME_LENGTH:] or "file"


def _check(proposal: Proposal, purpose: Purpose, name: str, stream: IO[bytes]) -> None:
    size = stream.seek(0, os.SEEK_END)
    if size == 0:
        raise InputError(f"{name} is empty.")
    if size > SIZE_LIMITS[purpose]:
        raise InputError(f"{name} is over the limit of {SIZE_LIMITS[purpose] // MEGABYTE} MB.")
    if not has_room(proposal, purpose, size):
        stream.seek(0)
        digest = hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
        require_room(proposal, purpose, name, size, digest)
    if purpose == Purpose.DOCUMENT:
        check_pdf(name, stream)
    stream.seek(0)


def uploads_of(access: Access, purpose: Purpose | None = None) -> list[Upload]:
    access.require(Right.EDIT)
    kept = select(Upload).filter_by(proposal_id=access.proposal.id, purged_at=None)
    if purpose:
        kept = kept.filter_by(purpose=purpose)
    return list(db.session.scalars(kept.order_by(Upload.id.desc())))


def was_removed(file: FileReference) -> bool:
    upload = db.session.get(Upload, file.upload_id)
    return upload is not None and upload.reference == file and upload.purged_at is not None


def get_upload(access: Access, upload_id: int) -> Upload:
    """The team may have any of its files. Others may have only a PDF that was submitted."""
    upload = db.session.get(Upload, upload_id)
    if upload is None or upload.proposal_id != access.proposal.id or upload.purged_at:
        raise NotFound
    if not access.on_team:
        submitted = [revision.content.details.document for revision in revisions_of(access)]
        if upload.reference not in submitted:
            raise NotFound
    return upload
