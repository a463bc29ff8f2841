"""A proposal's artifacts and audits, of whatever kind."""

from dataclasses import dataclass, replace
from typing import Any

from app.errors import InputError, NotFound, Refusal
from app.evidence.kinds import Kind
from app.evidence.registry import COMPUTED, KINDS
from app.evidence.report import Evidence, Flaw
from app.models.accounts import User
from app.models.base import now
from app.models.content import EvidenceEntry
from app.models.evidence import Artifact, ComputationState
from app.models.proposals import Proposal, Revision
from app.models.review.cycles import CycleState
from app.services import queue
from app.services.database import db, operation
from app.tables.spelling import listed
from app.workflow.core.access import Access, Right, authorize
from app.workflow.core.history import record
from app.workflow.core.tags import Tag
from app.workflow.evidence.audits import require_offered
from app.workflow.evidence.cards.quoting import cards_quoting
from app.workflow.evidence.changes import changed_choices
from app.workflow.evidence.texts import are_texts_shared, result_with_texts, set_texts_shared
from app.workflow.proposals.revisions import (
    artifact_of,
    content_for,
    digest_for,
    evidence_in,
    evidence_with,
    frozen_evidence,
    live_artifacts,
)

MAX_ARTIFACTS = 50
NOT_STARTED = "Not started."
_BEING_REPLACED = "Out of date: it is being computed again."
# An error may quote a cell of the team's table, so a summary, which is frozen, does not give it.
_WITHOUT_RESULT = {
    ComputationState.FAILED: "The computation failed.",
    ComputationState.CANCELLED: "The computation was cancelled.",
}


@dataclass(frozen=True)
class Shown:
    """One piece of evidence, as one person may see it."""

    entry: EvidenceEntry
    evidence: Evidence
    # None for the team's working copy, and for what was sent for a condition.
    revision: Revision | None
    # The part of a result that is for the team alone.
    team_result: dict[str, Any] | None = None
    # Whether it has items' texts, and this person may see them.
    shows_texts: bool = False

    @property
    def kind(self) -> Kind:
        return KINDS[self.entry.kind]


def evidence_for(access: Access, revision_number: int | None = None) -> list[Shown]:
    """As it was sent, or would be."""
    content, revision = content_for(access, revision_number)
    return [_show(access, entry, revision) for entry in content.evidence]


def show_evidence(access: Access, artifact_id: int, revision_number: int | None = None) -> Shown:
    """The team gets its last good result even if that is not current, marked so."""
    content, revision = content_for(access, revision_number)
    for entry in content.evidence:
        if entry.artifact_id == artifact_id:
            return _show(access, entry, revision, even_if_outdated=True)
    raise NotFound


def show_sent(access: Access, entry: EvidenceEntry, revision: Revision | None = None) -> Shown:
    """Frozen evidence, of a revision or of what was sent for a condition."""
    return _with_texts(access, Shown(entry, frozen_evidence(access.proposal.id, entry), revision))


def _show(
    access: Access, entry: EvidenceEntry, revision: Revision | None, even_if_outdated: bool = False
) -> Shown:
    if revision:
        return show_sent(access, entry, revision)
    artifact = artifact_of(access, entry.artifact_id)
    run = artifact.measured if even_if_outdated else artifact.current
    evidence = evidence_with(artifact, run)
    if run is not artifact.current:
        evidence.out_of_date = _BEING_REPLACED if artifact.is_being_computed else artifact.summary
    return _with_texts(access, Shown(entry, evidence, None, run.team_result if run else None))


def _with_texts(access: Access, shown: Shown) -> Shown:
    may_see = access.on_team or are_texts_shared(shown.entry.artifact_id, shown.evidence)
    if not (may_see and (result := result_with_texts(access.proposal.id, shown.evidence))):
        return shown
    evidence = shown.evidence.model_copy(update={"result": result})
    return replace(shown, evidence=evidence, shows_texts=True)


def can_raise_concerns(access: Access, revision: Revision | None) -> bool:
    """A reader can, in their review of the revision that is before the panel."""
    cycle = access.proposal.cycle
    if not (cycle and revision and access.can(Right.REVIEW)):
        return False
    return cycle.state == CycleState.IN_REVIEW and cycle.revision_id == revision.id


def restate(artifact: Artifact, *, supplied: bool, summary: str, flaw: Flaw | None = None) -> None:
    """Call this after any change to an artifact, with what now follows from it."""
    artifact.supplied, artifact.summary, artifact.flaw = supplied, summary, flaw
    artifact.digest = digest_for(artifact, evidence_in(artifact))
    _restate_cards(artifact)


def _restate_cards(report: Artifact) -> None:
    for card, progress in cards_quoting(report):
        restate(card, supplied=progress.is_complete, summary=progress.summary)


def restate_result(artifact: Artifact) -> None:
    """Call this after any change to the runs or the choices of a computed kind."""
    if (latest := artifact.computation) is None:
        restate(artifact, supplied=False, summary=artifact.summary)
    elif latest.is_underway:
        restate(artifact, supplied=False, summary="Being computed.")
    elif artifact.measured is None:
        restate(artifact, supplied=False, summary=_WITHOUT_RESULT[latest.state])
    elif changed := changed_choices(artifact):
        summary = f"Out of date: {listed(changed)} changed after it was computed."
        restate(artifact, supplied=False, summary=summary, flaw=Flaw.OUT_OF_DATE)
    else:
        result = artifact.measured.result
        assert result is not None
        flaw = COMPUTED[artifact.kind].flaw_in(result)
        restate(artifact, supplied=flaw is None, summary=result["headline"], flaw=flaw)


@operation
def add_artifact(actor: User, number: int, kind: str, title: str = "") -> Artifact:
    access = authorize(actor, number, Right.EDIT)
    if kind not in KINDS:
        raise InputError(f"“{kind}” is not a kind of evidence.", field="kind")
    require_offered(kind, "kind")
    existing = live_artifacts(access.proposal)
    if len(existing) >= MAX_ARTIFACTS:
        raise Refusal(f"A proposal can hold at most {MAX_ARTIFACTS} pieces of evidence.")
    of_kind = sum(each.kind == kind for each in existing)
    numbered = KINDS[kind].title + (f" {of_kind + 1}" if of_kind else "")
    artifact = Artifact(kind=kind, title=title or numbered, content={})
    access.proposal.artifacts.append(artifact)
    db.session.flush()
    restate(artifact, supplied=False, summary=NOT_STARTED)
    record(access, Tag.EVIDENCE_ADDED, f"Added {artifact.title}", kind=kind)
    return artifact


@operation
def rename_artifact(actor: User, number: int, artifact_id: int, title: str) -> None:
    access = authorize(actor, number, Right.EDIT)
    artifact = artifact_of(access, artifact_id)
    record(access, Tag.EVIDENCE_RENAMED, f"Renamed {artifact.title} to {title}")
    artifact.title = title
    restate(artifact, supplied=artifact.supplied, summary=artifact.summary, flaw=artifact.flaw)


@operation
def share_texts(
    actor: User, number: int, artifact_id: int, revision_number: int | None, is_shared: bool
) -> None:
    """It holds at once, in every revision that was computed from the same files and columns."""
    access = authorize(actor, number, Right.EDIT)
    shown = show_evidence(access, artifact_id, revision_number)
    if is_shared and not shown.shows_texts:
        raise Refusal(f"{shown.entry.title} has no texts to share.")
    set_texts_shared(artifact_id, shown.evidence, is_shared)
    verb = "Shared" if is_shared else "Stopped sharing"
    record(access, Tag.EVIDENCE_SHARED, f"{verb} the texts of {shown.entry.title}")


@operation
def remove_artifact(actor: User, number: int, artifact_id: int) -> None:
    """Revisions that hold it keep it, and others of its kind take over its runs."""
    access = authorize(actor, number, Right.EDIT)
    artifact = artifact_of(access, artifact_id)
    artifact.removed_at = now()
    abandon_computation(artifact)
    restate_kind(access.proposal, artifact.kind)
    _restate_cards(artifact)
    record(access, Tag.EVIDENCE_REMOVED, f"Removed {artifact.title}")


def restate_kind(proposal: Proposal, kind: str) -> None:
    for artifact in live_artifacts(proposal):
        if artifact.kind == kind and kind in COMPUTED:
            restate_result(artifact)


def abandon_computation(artifact: Artifact) -> None:
    """The worker watches for this, and stops the process."""
    if (computation := artifact.computation) and computation.is_underway:
        computation.state, computation.finished_at = ComputationState.CANCELLED, now()
        computation.message = "Cancelled."
        queue.withdraw("computations", computation.id)
