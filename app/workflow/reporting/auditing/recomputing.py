"""Computing a frozen result again from its stored inputs, and comparing the two."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import sqlalchemy as sa

from app.errors import NotFound, Refusal
from app.evidence.registry import COMPUTED
from app.evidence.report import Evidence, Provenance, Report
from app.models.accounts import User
from app.models.content import EvidenceEntry
from app.models.evidence import Computation, Snapshot
from app.models.proposals import Proposal
from app.models.reporting import Agreement, Recomputation
from app.services import locks, queue
from app.services.database import db, lock_proposals, locking, operation, release_connection
from app.services.isolation import compute_in_process
from app.workflow.core.access import Access, Right, authorize
from app.workflow.core.history import record, record_event
from app.workflow.core.tags import Tag
from app.workflow.evidence.purged import purge_notice
from app.workflow.evidence.texts import computation_behind
from app.workflow.proposals.revisions import evidence_of, frozen_evidence
from app.workflow.reporting.auditing.submitted import submitted_evidence
from app.workflow.reporting.verification import stored_file_fault

_MOST_FINDINGS = 20
# Another processor or build of a library may round the last digits otherwise.
_TOLERANCE = 1e-6
_SUMMARIES = {
    Agreement.SAME: "the figures are the same",
    Agreement.DIFFERENT: "the figures differ",
    Agreement.FAILED: "it could not be done",
    Agreement.OTHER_METHOD: "the method has changed, so the two cannot be compared",
}


@dataclass(frozen=True)
class Measured:
    entry: EvidenceEntry
    # Why it cannot be computed again, if its tables were purged.
    purge_notice: str | None
    latest: Recomputation | None

    @property
    def place_in_queue(self) -> int | None:
        return queue.place_of("recomputations", self.latest.id) if self.latest else None


def measured_evidence(access: Access) -> list[Measured]:
    """Each submitted result that was computed here, with the last attempt to compute it again."""
    number, submitted = access.proposal.id, submitted_evidence(access)
    attempts = sa.select(Recomputation).filter_by(proposal_id=number).order_by(Recomputation.id)
    latest = {each.snapshot_digest: each for each in db.session.scalars(attempts)}
    return [
        Measured(entry, purge_notice(access.proposal, evidence), latest.get(digest))
        for digest, entry in submitted.items()
        if entry.kind in COMPUTED and (evidence := frozen_evidence(number, entry)).provenance
    ]


@operation
def ask_for_recomputation(actor: User, number: int, digest: str) -> None:
    access = authorize(actor, number, Right.AUDIT)
    found = next((each for each in measured_evidence(access) if each.entry.digest == digest), None)
    if found is None:
        raise NotFound
    if found.latest and found.latest.agreement is None:
        return
    if found.purge_notice:
        raise Refusal(found.purge_notice)
    if (original := computation_behind(number, frozen_evidence(number, found.entry))) is None:
        raise Refusal("No computation on record has these files and settings.")
    attempt = Recomputation(
        proposal_id=number,
        snapshot_digest=digest,
        computation_id=original.id,
        created_by_id=actor.id,
    )
    db.session.add(attempt)
    db.session.flush()
    queue.enqueue_in_turn("recomputations", attempt.id, actor.id)
    summary = f"Asked for {found.entry.title} to be computed again"
    record(access, Tag.RECORD_RECOMPUTING, summary, digest=digest)


def recompute(recomputation_id: int) -> None:
    """For the worker."""
    attempt = db.session.get_one(Recomputation, recomputation_id)
    if attempt.agreement:
        return
    snapshot = db.session.get_one(Snapshot, (attempt.proposal_id, attempt.snapshot_digest))
    evidence = evidence_of(snapshot.text)
    with locking(locks.on_proposal(attempt.proposal_id)):
        if notice := purge_notice(db.session.get_one(Proposal, attempt.proposal_id), evidence):
            conclude(recomputation_id, Agreement.FAILED, [notice])
        else:
            provenance = db.session.get_one(Computation, attempt.computation_id).provenance
            release_connection()
            conclude(recomputation_id, *_compare(evidence, provenance))


def _compare(evidence: Evidence, provenance: Provenance) -> tuple[Agreement, list[str]]:
    if faults := [
        f"The stored file “{each.name}” {fault}."
        for each in provenance.inputs.values()
        if (fault := stored_file_fault(each.digest))
    ]:
        return Agreement.FAILED, faults
    agreement, findings = _compare_figures(evidence, provenance)
    then, version = provenance.method_version, COMPUTED[evidence.kind].method_version
    if then == version:
        return agreement, findings
    change = f"The method was version {then}, and is {version}."
    if agreement == Agreement.SAME:
        return agreement, [change, *findings]
    caution = "So a difference is no sign that the record was altered. The stored files are intact."
    return Agreement.OTHER_METHOD, [f"{change} {caution}", *findings]


def _compare_figures(evidence: Evidence, provenance: Provenance) -> tuple[Agreement, list[str]]:
    finished = compute_in_process(evidence.kind, provenance, lambda share, activity: True)
    if (result := COMPUTED[evidence.kind].without_texts(finished.result)) is None:
        # Its own message may quote a cell of the team's table.
        return Agreement.FAILED, ["The computation gave no result this time."]
    assert evidence.result is not None
    differing = list(islice(differences(evidence.result, result), _MOST_FINDINGS))
    return agreement_of(evidence.result, result), differing


def agreement_of(then: dict[str, Any], now: dict[str, Any]) -> Agreement:
    """A later release may reword a sentence, so of the sentences only the numbers must agree."""

    def figures_in(result: dict[str, Any]) -> dict[str, Any]:
        sentences = " ".join([result["headline"], *result["reading"]])
        rest = {key: value for key, value in result.items() if key not in Report.model_fields}
        return rest | {"stated": re.findall(r"\d+(?:[.,]\d+)*", sentences)}

    differs = any(differences(figures_in(then), figures_in(now)))
    return Agreement.DIFFERENT if differs else Agreement.SAME


def differences(then: Any, now: Any, path: str = "") -> Iterator[str]:
    """How a new result differs from a frozen one. Keys that only the new one has are ignored."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            yield from differences(value, now.get(key), f"{path}.{key}".lstrip("."))
    elif isinstance(then, list) and isinstance(now, list):
        if len(then) != len(now):
            yield f"{path} had a length of {len(then)}, and has one of {len(now)}."
        for position, pair in enumerate(zip(then, now, strict=False)):
            yield from differences(*pair, path=f"{path}[{position}]")
    elif not _is_same(then, now):
        yield f"{path} was {_shown(then)}, and is {_shown(now)}."


def _is_same(then: object, now: object) -> bool:
    if isinstance(then, float) and isinstance(now, float):
        return math.isclose(then, now, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE**2)
    return then == now


def _shown(value: object) -> str:
    if isinstance(value, dict | list):
        return "present"
    return "undefined" if value is None else f"“{value}”" if isinstance(value, str) else str(value)


@operation
def conclude(recomputation_id: int, agreement: Agreement, findings: list[str]) -> None:
    attempt = db.session.get_one(Recomputation, recomputation_id)
    # A job that is given up calls this under a lock of its own.
    lock_proposals([attempt.proposal_id])
    if attempt.agreement is None:
        attempt.agreement, attempt.findings = agreement, findings
        proposal = db.session.get_one(Proposal, attempt.proposal_id)
        summary = f"Computed a result again for an auditor: {_SUMMARIES[agreement]}"
        facts: dict[str, Any] = {"digest": attempt.snapshot_digest, "findings": findings}
        record_event(None, proposal, Tag.RECORD_RECOMPUTED, summary, **facts)
