"""Computed evidence: starting a computation, and taking in how it went."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from textwrap import shorten
from typing import Any

from sqlalchemy import select

from app.errors import InputError, Refusal
from app.evidence.kinds import Computed
from app.evidence.options import Model
from app.evidence.registry import COMPUTED
from app.evidence.report import InputRecord, Provenance
from app.models.accounts import User
from app.models.base import now
from app.models.evidence import Artifact, Computation, ComputationState
from app.models.proposals import Proposal, Purpose
from app.services import locks, queue
from app.services.database import db, lock_proposals, operation, release_connection, transaction
from app.services.isolation import Finished
from app.tables.source import Layout
from app.workflow.core.access import Access, Right, authorize
from app.workflow.core.history import record, record_event
from app.workflow.core.tags import Tag
from app.workflow.evidence.artifacts import (
    abandon_computation,
    restate,
    restate_kind,
    restate_result,
)
from app.workflow.evidence.audits import allowed_models, require_offered, why_no_models
from app.workflow.evidence.changes import SETUP
from app.workflow.proposals.quotas import require_room_for_computation
from app.workflow.proposals.revisions import artifact_of
from app.workflow.proposals.uploads import get_upload

_FLAG = re.compile(r" \(--[a-z-]+\)")
_LONGEST_HEADLINE = 500
# A smaller step of the bar is not worth the write lock.
_VISIBLE_PROGRESS = 0.02


@dataclass(frozen=True)
class Chosen:
    """An upload as the input of a computation, with how to read it."""

    upload_id: int
    sheet: str | None = None
    header_row: int | None = None
    layout: Layout = Layout.LONG


def for_a_page(error: str) -> str:
    """An error names the command's flag for the setting at fault, which means nothing here."""
    return _FLAG.sub("", error)


def computed_kind(artifact: Artifact) -> Computed:
    if artifact.kind not in COMPUTED:
        raise Refusal(f"{artifact.title} is written, not computed.")
    return COMPUTED[artifact.kind]


@operation
def start_computation(
    actor: User,
    number: int,
    artifact_id: int,
    inputs: Mapping[str, Chosen],
    options: Mapping[str, Any],
    seed: int = 0,
) -> Computation:
    """Its last good result stays until this gives one. Figures that it claimed go at once."""
    access = authorize(actor, number, Right.EDIT)
    artifact = artifact_of(access, artifact_id)
    kind = computed_kind(artifact)
    provenance = Provenance(
        inputs=_input_records(access, kind, inputs),
        options=_settle(kind, options),
        seed=seed,
        method_version=kind.method_version,
    )
    abandon_computation(artifact)
    require_room_for_computation(access.proposal.pi_id)
    computation = Computation(
        proposal_id=number,
        kind=kind.key,
        artifact_id=artifact.id,
        provenance=provenance,
        created_by_id=actor.id,
    )
    artifact.computation, artifact.claimed_result = computation, None
    forget_setup(artifact)
    db.session.flush()
    restate_result(artifact)
    queue.enqueue_in_turn("computations", computation.id, access.proposal.pi_id)
    record(access, Tag.EVIDENCE_COMPUTING, f"Started to compute {artifact.title}")
    return computation


def place_in_queue(computation: Computation | None) -> int | None:
    if computation is None or not computation.is_underway:
        return None
    return queue.place_of("computations", computation.id)


def forget_setup(artifact: Artifact) -> None:
    """The choices of its latest run stand from now on."""
    artifact.workings = {key: each for key, each in artifact.workings.items() if key != SETUP}


def _input_records(
    access: Access, kind: Computed, inputs: Mapping[str, Chosen]
) -> dict[str, InputRecord]:
    records = {}
    for needed in kind.inputs:
        if (chosen := inputs.get(needed.name)) is None:
            if needed.required:
                raise InputError(f"{needed.label}: choose a file.", field=needed.name)
            continue
        upload = get_upload(access, chosen.upload_id)
        if upload.purpose != Purpose.TABLE:
            raise InputError(f"{upload.name} was not uploaded as data.", field=needed.name)
        records[needed.name] = InputRecord(
            name=upload.name,
            digest=upload.digest,
            sheet=chosen.sheet,
            header_row=chosen.header_row,
            layout=chosen.layout,
        )
    return records


def _settle(kind: Computed, given: Mapping[str, Any]) -> dict[str, Any]:
    require_offered(kind.key, "kind")
    options = kind.settle(given)
    for option in kind.options:
        if isinstance(option, Model) and options[option.name] and (lack := why_no_models()):
            raise InputError(lack, field=option.name)
        if isinstance(option, Model) and options[option.name] not in (None, *allowed_models()):
            raise option.error("must be one of the models that this server's admin has listed")
    return options


@operation
def cancel_computation(actor: User, number: int, artifact_id: int) -> None:
    access = authorize(actor, number, Right.EDIT)
    artifact = artifact_of(access, artifact_id)
    if not artifact.is_being_computed:
        raise Refusal("Nothing is being computed.")
    abandon_computation(artifact)
    restate_result(artifact)
    record(access, Tag.EVIDENCE_CANCELLED, f"Cancelled {artifact.title}")


def state_unmeasured(
    access: Access,
    artifact: Artifact,
    summary: str,
    *,
    content: dict[str, Any] | None = None,
    claimed_result: dict[str, Any] | None = None,
) -> None:
    """Put a plan, or figures computed elsewhere, in place of a computation. It needs a ruling."""
    abandon_computation(artifact)
    artifact.computation = artifact.measured = None
    artifact.content, artifact.claimed_result = content or {}, claimed_result
    restate(artifact, supplied=False, summary=summary)
    record(access, Tag.EVIDENCE_STATED, f"Stated {artifact.title} without measuring")


def report_progress(computation_id: int, share: float, activity: str) -> bool:
    """For the worker. Returns whether the computation is still wanted."""
    computation = _reloaded(computation_id)
    if computation is None or not computation.is_underway:
        return False
    if activity == computation.message and abs(share - computation.progress) < _VISIBLE_PROGRESS:
        release_connection()
        return True
    with transaction(locks.on_proposal(computation.proposal_id)):
        computation = _reloaded(computation_id)
        if computation is None or not computation.is_underway:
            return False
        computation.state = ComputationState.RUNNING
        computation.progress, computation.message = share, activity
    return True


def finish_computation(computation_id: int, finished: Finished) -> None:
    """For the worker."""
    if (computation := _reloaded(computation_id)) is None:
        return
    number = computation.proposal_id
    with transaction(locks.on_proposal(number)):
        # A job that is given up calls this under a lock of its own.
        lock_proposals([number])
        if computation := _reloaded(computation_id):
            _finish(computation, finished)


def _finish(computation: Computation, finished: Finished) -> None:
    if finished.result and computation.headline is None:
        _keep_headline(computation, finished.result)
    if not computation.is_underway:
        # A run that gave figures is an earlier run, however late it was cancelled.
        restate_kind(db.session.get_one(Proposal, computation.proposal_id), computation.kind)
        return
    succeeded = finished.result is not None
    computation.state = ComputationState.SUCCEEDED if succeeded else ComputationState.FAILED
    computation.progress, computation.message = 1.0, for_a_page(finished.error)
    computation.result, computation.team_result = finished.result, finished.team_result
    computation.outputs, computation.finished_at = finished.outputs, now()
    artifact = db.session.scalars(select(Artifact).filter_by(computation_id=computation.id)).one()
    if succeeded:
        artifact.measured = computation
        # It may have waited in the queue over an upgrade.
        version = {"method_version": COMPUTED[computation.kind].method_version}
        computation.provenance = computation.provenance.model_copy(update=version)
    restate_result(artifact)
    happened = f"{'Computed' if succeeded else 'Could not compute'} {artifact.title}"
    record_event(None, artifact.proposal, Tag.EVIDENCE_COMPUTED, happened)


def _keep_headline(computation: Computation, result: dict[str, Any]) -> None:
    kind = COMPUTED[computation.kind]
    headline = (kind.without_texts(result) or result)["headline"]
    computation.headline = shorten(headline, _LONGEST_HEADLINE, placeholder="…")
    computation.size = kind.size_of(result)


def _reloaded(computation_id: int) -> Computation | None:
    """None once its draft has been deleted."""
    own = select(Computation).filter_by(id=computation_id)
    return db.session.scalar(own.execution_options(populate_existing=True))
