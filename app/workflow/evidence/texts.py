"""The texts and ids of a team's items, which others see only if the team shares them.

No snapshot holds them. They stay in the computation's own result, which a purge can reach.
"""

import json
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import undefer

from app.evidence.options import Column
from app.evidence.registry import COMPUTED, KINDS
from app.evidence.report import Evidence
from app.models.evidence import Artifact, Computation, ComputationState
from app.services.database import db
from app.services.digests import digest_of

_SHARED = "shared_texts"


def computation_behind(number: int, evidence: Evidence) -> Computation | None:
    """Runs that differ only in a secret look alike, so the one with these figures is preferred."""
    kind = COMPUTED[evidence.kind]
    succeeded = sa.select(Computation).filter_by(
        proposal_id=number, kind=kind.key, state=ComputationState.SUCCEEDED
    )
    alike = (
        each
        for each in db.session.scalars(succeeded.options(undefer(Computation.result)))
        if each.provenance.without(kind.secrets) == evidence.provenance
    )
    return max(
        alike,
        key=lambda each: (kind.without_texts(each.result) == evidence.result, each.id),
        default=None,
    )


def result_with_texts(number: int, evidence: Evidence) -> dict[str, Any] | None:
    """None if neither the result nor a fitted model holds any, or if they were purged."""
    kind = KINDS[evidence.kind]
    if not (kind.hide_texts and evidence.provenance):
        return None
    computation = computation_behind(number, evidence)
    if computation is None or computation.purged_at:
        return None
    result = computation.result
    has_texts = result != evidence.result or computation.outputs
    return result if has_texts and kind.without_texts(result) == evidence.result else None


def shared_sources(artifact_id: int) -> list[str]:
    sources: list[str] = db.session.get_one(Artifact, artifact_id).workings.get(_SHARED, [])
    return sources


def are_texts_shared(artifact_id: int, evidence: Evidence) -> bool:
    has_texts = bool(KINDS[evidence.kind].hide_texts and evidence.provenance)
    return has_texts and _source_of(evidence) in shared_sources(artifact_id)


def set_texts_shared(artifact_id: int, evidence: Evidence, is_shared: bool) -> None:
    """Stopping also ends the sharing of every other table that the artifact has had."""
    sources = sorted({*shared_sources(artifact_id), _source_of(evidence)}) if is_shared else []
    artifact = db.session.get_one(Artifact, artifact_id)
    artifact.workings = artifact.workings | {_SHARED: sources}


def _source_of(evidence: Evidence) -> str:
    """Consent holds for these files and columns. It outlasts new seats, but not a new table."""
    assert evidence.provenance is not None
    columns = [
        evidence.provenance.options.get(option.name)
        for option in COMPUTED[evidence.kind].options
        if isinstance(option, Column)
    ]
    files = {name: each.model_dump() for name, each in evidence.provenance.inputs.items()}
    return digest_of(json.dumps([files, columns], sort_keys=True))
