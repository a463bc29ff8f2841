"""Which of the chair's rulings on exceptions still count."""

from pydantic_core import to_json

from app.evidence.registry import KINDS
from app.models.content import Content, EvidenceStatus
from app.models.review.cycles import Cycle
from app.models.review.panel import Ruling
from app.services.digests import digest_of
from app.workflow.core.conflicts import conflicted_ids


def ruling_in_force(cycle: Cycle, content: Content, kind: str) -> Ruling | None:
    latest = next((each for each in reversed(cycle.rulings) if each.kind == kind), None)
    if latest is None or latest.created_by_id in conflicted_ids(cycle.proposal):
        return None
    basis = basis_of(content, kind, latest.status, latest.accepted)
    return latest if latest.basis == basis else None


def basis_of(content: Content, kind: str, status: EvidenceStatus, accepted: bool) -> str:
    """A digest of what a ruling rests on."""
    facts: list[object] = [content.screening.model_dump(exclude_none=True)]
    if status == EvidenceStatus.ATTESTED:
        # The chair accepted these very figures, or an audit in their place.
        stand_ins = (e for e in content.evidence if e.kind == kind or KINDS[e.kind].is_audit)
        facts.append([entry.digest for entry in stand_ins])
    if not accepted:
        # A refusal answers one request. The team may make a better one.
        facts.append(content.exceptions.get(kind))
    return digest_of(to_json(facts).decode())
