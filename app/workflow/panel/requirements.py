"""The chair may ask more of one proposal than its round does, and never less."""

from app.errors import InputError
from app.evidence.registry import KINDS
from app.models.accounts import User
from app.models.cycles import CycleState
from app.models.history import Audience
from app.services.database import operation
from app.workflow import transitions
from app.workflow.access import Right, authorize
from app.workflow.history import record
from app.workflow.reasons import require_reason

_BEFORE_RECOMMENDING = (CycleState.PREPARING, CycleState.IN_REVIEW, CycleState.REVISING)


@operation
def require_evidence(actor: User, number: int, kind: str, reason: str) -> None:
    access = authorize(actor, number, Right.CHAIR)
    cycle = transitions.cycle_in(access, *_BEFORE_RECOMMENDING)
    require_reason(reason)
    if kind not in KINDS or kind in cycle.required_kinds:
        raise InputError("That is required already, or is not a kind of evidence.", field="kinds")
    cycle.required_kinds = [*cycle.required_kinds, kind]
    summary = f"Asked for more evidence ({KINDS[kind].title}): {reason}"
    record(access, "panel.evidence_required", summary, Audience.EVERYONE, kind=kind)


@operation
def require_readers(actor: User, number: int, readers: int, reason: str) -> None:
    access = authorize(actor, number, Right.CHAIR)
    cycle = transitions.cycle_in(access, *_BEFORE_RECOMMENDING)
    if readers == cycle.quorum_readers:
        return
    require_reason(reason)
    if readers < cycle.quorum_readers:
        message = f"The quorum cannot fall below {cycle.quorum_readers}."
        raise InputError(message, field="quorum_readers")
    cycle.quorum_readers = readers
    summary = f"Raised the quorum to {readers} readers: {reason}"
    record(access, "panel.readers_required", summary, Audience.CHAIR_AND_OFFICERS, readers=readers)
