"""What a team has handed in. The rest of what it stores is its own, even from an auditor."""

import sqlalchemy as sa

from app.models.awards import Fulfilment
from app.models.content import EvidenceEntry
from app.models.decisions import Condition, Decision
from app.models.proposals import Upload
from app.services.database import db
from app.workflow.core.access import Access, Right
from app.workflow.proposals.revisions import revisions_of


def fulfilments_of(access: Access) -> list[Fulfilment]:
    access.require(Right.AUDIT)
    sent = sa.select(Fulfilment).join(Condition).join(Decision)
    own = sent.where(Decision.proposal_id == access.proposal.id)
    return list(db.session.scalars(own.order_by(Fulfilment.id)))


def submitted_evidence(access: Access) -> dict[str, EvidenceEntry]:
    """By digest, oldest first: what is in a revision, or was sent for a condition."""
    entries = [each for sent in reversed(revisions_of(access)) for each in sent.content.evidence]
    entries += [each for sent in fulfilments_of(access) for each in sent.evidence]
    return {entry.digest: entry for entry in entries}


def submitted_documents(access: Access) -> list[Upload]:
    documents = (each.content.details.document for each in revisions_of(access))
    ids = {each.upload_id for each in documents if each}
    ids |= {each.upload_id for each in fulfilments_of(access) if each.upload_id}
    return list(db.session.scalars(sa.select(Upload).where(Upload.id.in_(ids)).order_by(Upload.id)))
