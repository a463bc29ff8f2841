"""Bringing a file, or a card of an earlier proposal, into a card."""

from collections.abc import Mapping
from io import BytesIO

from sqlalchemy import select
from sqlalchemy.orm import contains_eager

from app.errors import InputError, NotFound
from app.evidence.cards.card import Original
from app.evidence.cards.exports import to_json
from app.evidence.cards.importing import OnClash, Reading, apply
from app.evidence.cards.reading import read_card
from app.models.accounts import User
from app.models.evidence import Artifact
from app.models.proposals import Proposal, Purpose, Upload
from app.services import files
from app.services.database import db, operation
from app.workflow.core.access import Right, visible
from app.workflow.core.history import record
from app.workflow.core.tags import Tag
from app.workflow.evidence.artifacts import NOT_STARTED
from app.workflow.evidence.cards.working_copy import WorkingCopy, open_card
from app.workflow.proposals.uploads import get_upload, upload_file


def read_upload(copy: WorkingCopy, upload_id: int) -> tuple[Upload, Reading]:
    """Call this outside any transaction: a large file takes a while."""
    upload = _card_file(copy, upload_id)
    return upload, read_card(files.path_of(upload.digest).read_bytes(), upload.name, copy.card.kind)


@operation
def apply_import(
    actor: User,
    number: int,
    artifact_id: int,
    upload_id: int,
    reading: Reading,
    choices: Mapping[str, OnClash],
) -> None:
    copy = open_card(actor, number, artifact_id)
    upload = _card_file(copy, upload_id)
    card = apply(reading, copy.card, choices)
    original = Original(**upload.reference.model_dump())
    originals = list(dict.fromkeys([*card.originals, original]))
    copy.store(card.model_copy(update={"originals": originals}))
    summary = f"Imported {upload.name} into {copy.artifact.title}"
    record(copy.access, Tag.CARD_IMPORTED, summary, digest=upload.digest)


@operation
def discard_imports(actor: User, number: int, artifact_id: int) -> None:
    """Take out the imported files, and all of theirs that answers no question."""
    copy = open_card(actor, number, artifact_id)
    emptied = {"originals": [], "unmapped": [], "metadata": {}, "name": ""}
    copy.store(copy.card.model_copy(update=emptied))
    summary = f"Removed the imported files from {copy.artifact.title}"
    record(copy.access, Tag.CARD_IMPORTS_DISCARDED, summary)


def other_cards(copy: WorkingCopy) -> list[Artifact]:
    """Cards of the same kind that this person has begun, on any proposal, the newest first."""
    query = (
        select(Artifact)
        .join(Artifact.proposal)
        .where(visible(copy.access.actor, Right.EDIT), Artifact.removed_at.is_(None))
        .where(
            Artifact.kind == copy.card.kind,
            Artifact.id != copy.artifact.id,
            Artifact.summary != NOT_STARTED,
        )
        .options(contains_eager(Artifact.proposal))
        .order_by(Proposal.id.desc(), Artifact.id)
    )
    return list(db.session.scalars(query))


def upload_other_card(actor: User, number: int, artifact_id: int, source_id: int) -> Upload:
    """A copy is a file like any other, so that it is reviewed and overwrites nothing unasked."""
    sources = {each.id: each for each in other_cards(open_card(actor, number, artifact_id))}
    if (source := sources.get(source_id)) is None:
        raise InputError("Choose one of your own cards.", field="source")
    card = open_card(actor, source.proposal_id, source.id).card
    # What was measured for another proposal could not follow its report here.
    text = to_json(card.model_copy(update={"measured": []}))
    name = f"{source.title.replace('/', ' ')} of {source.proposal.reference}.json"
    return upload_file(actor, number, Purpose.CARD, name, BytesIO(text.encode()))


def _card_file(copy: WorkingCopy, upload_id: int) -> Upload:
    upload = get_upload(copy.access, upload_id)
    if upload.purpose != Purpose.CARD:
        raise NotFound
    return upload
