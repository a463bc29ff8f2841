"""What changed between two revisions, or from a revision to the draft or a correction."""

from collections.abc import Callable
from dataclasses import dataclass

from app.evidence.report import Evidence
from app.models.content import Content, EvidenceEntry
from app.models.evidence import Snapshot
from app.services.database import db
from app.workflow.core.access import Access
from app.workflow.proposals.comparisons.passages import Part, Passage, parts_of, passages_in
from app.workflow.proposals.comparisons.words import Differ, Piece
from app.workflow.proposals.revisions import artifact_of, evidence_in, frozen_evidence

# Gives a piece of evidence as HTML, which is the pages' job.
Drawer = Callable[[Evidence], str]

_NO_PASSAGE = Passage("", "")
_NO_PART = Part("", {})


@dataclass(frozen=True)
class Difference:
    """One part that changed: the proposal's details, a risk, or a piece of evidence."""

    title: str
    is_new: bool
    is_removed: bool
    # Labels with their marked text. There are none where only a chart or a folded text changed.
    passages: list[tuple[str, list[Piece]]]
    artifact_id: int | None = None


def compare(access: Access, before: Content, after: Content, draw: Drawer) -> list[Difference]:
    """The caller has loaded both contents under this access."""
    differ, currency = Differ(), access.proposal.round.currency
    old_parts, new_parts = parts_of(before, currency), parts_of(after, currency)
    written = (
        _difference(differ, old_parts.get(key), new_parts.get(key)) for key in new_parts | old_parts
    )
    differences = [each for each in written if each.passages]
    old = {entry.artifact_id: entry for entry in before.evidence}
    new = {entry.artifact_id: entry for entry in after.evidence}
    for artifact_id in new | old:
        entries = (old.get(artifact_id), new.get(artifact_id))
        if entries[0] != entries[1]:
            was, now = (_evidence_part(access, entry, draw) if entry else None for entry in entries)
            differences.append(_difference(differ, was, now, artifact_id))
    return differences


def _evidence_part(access: Access, entry: EvidenceEntry, draw: Drawer) -> Part:
    if db.session.get(Snapshot, (access.proposal.id, entry.digest)):
        evidence = frozen_evidence(access.proposal.id, entry)
    else:
        evidence = evidence_in(artifact_of(access, entry.artifact_id))
    return Part(entry.title, {"": Passage("Title", entry.title), **passages_in(draw(evidence))})


def _difference(
    differ: Differ, before: Part | None, after: Part | None, artifact_id: int | None = None
) -> Difference:
    old, new = (before or _NO_PART).passages, (after or _NO_PART).passages
    passages = [
        (passage.label, pieces)
        for key, passage in (new | old).items()
        if (
            pieces := differ.compare(old.get(key, _NO_PASSAGE).text, new.get(key, _NO_PASSAGE).text)
        )
    ]
    title = (after or before or _NO_PART).title
    return Difference(title, before is None, after is None, passages, artifact_id)
