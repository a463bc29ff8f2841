"""Rule 2: where each required kind of evidence stands."""

from pydantic_core import to_json

from app.evidence.registry import KINDS
from app.models.content import Content, EvidenceStatus
from app.models.cycles import Cycle
from app.models.decisions import Standing
from app.models.panel import Ruling
from app.services.digests import digest_of
from app.workflow.gate.gaps import Gap
from app.workflow.places import Place


def standings(cycle: Cycle, content: Content) -> list[Standing]:
    return [_standing(cycle, content, kind) for kind in cycle.required_kinds]


def _standing(cycle: Cycle, content: Content, kind: str) -> Standing:
    if any(entry.kind == kind and entry.supplied for entry in content.evidence):
        return Standing(kind=kind, status=EvidenceStatus.SUPPLIED)
    ruling = ruling_in_force(cycle, content, kind)
    if ruling and ruling.accepted:
        return Standing(kind=kind, status=ruling.status, reason=ruling.reason, due_on=ruling.due_on)
    return Standing(kind=kind)


def ruling_in_force(cycle: Cycle, content: Content, kind: str) -> Ruling | None:
    latest = next((each for each in reversed(cycle.rulings) if each.kind == kind), None)
    if latest is None or latest.created_by_id in cycle.proposal.conflicted_ids:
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


def evidence_gaps(cycle: Cycle, content: Content, found: list[Standing]) -> list[Gap]:
    return [_gap(cycle, content, standing.kind) for standing in found if standing.status is None]


def _gap(cycle: Cycle, content: Content, kind: str) -> Gap:
    title = KINDS[kind].title
    request = content.exceptions.get(kind)
    if request is None:
        begun = any(entry.kind == kind for entry in content.evidence)
        return Gap(f"{title}: {'not finished' if begun else 'not supplied'}.", Place.EVIDENCE)
    if ruling_in_force(cycle, content, kind):
        return Gap(f"{title}: the exception was refused.", Place.EVIDENCE)
    if not request.reason.strip():
        return Gap(f"{title}: the request for an exception needs a reason.", Place.EXCEPTIONS)
    if request.status == EvidenceStatus.DEFERRED and request.due_on is None:
        return Gap(f"{title}: the request to defer it needs a date.", Place.EXCEPTIONS)
    return Gap(f"{title}: an exception is asked for, and the chair has yet to rule.", Place.RULINGS)
