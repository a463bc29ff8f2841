"""A card, and the files behind it, for whoever may read the proposal."""

from app.errors import NotFound
from app.evidence.cards import CARDS
from app.evidence.cards.card import ProposalCard
from app.models.proposals import Upload
from app.services.database import db
from app.workflow.core.access import Access
from app.workflow.evidence.artifacts import show_evidence


def shown_card(access: Access, artifact_id: int, revision_number: int | None) -> ProposalCard:
    """The team's working copy, or the card as a revision froze it."""
    evidence = show_evidence(access, artifact_id, revision_number).evidence
    if evidence.kind not in CARDS:
        raise NotFound
    card = ProposalCard.of(evidence)
    return card.model_copy(update={"name": card.name or evidence.title})


def original_file(
    access: Access, artifact_id: int, upload_id: int, revision_number: int | None
) -> Upload:
    originals = shown_card(access, artifact_id, revision_number).originals
    is_held = any(each.upload_id == upload_id for each in originals)
    upload = db.session.get(Upload, upload_id) if is_held else None
    if upload is None or upload.purged_at:
        raise NotFound
    return upload
