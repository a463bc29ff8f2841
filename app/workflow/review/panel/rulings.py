"""The chair's rulings on requests for exceptions."""

from collections.abc import Mapping

from app.errors import InputError
from app.evidence.registry import KINDS
from app.models.accounts import User
from app.models.content import EvidenceStatus, ExceptionRequest
from app.models.review.cycles import Cycle, CycleState
from app.models.review.panel import Ruling
from app.services.database import operation
from app.workflow.core import transitions
from app.workflow.core.access import Right, authorize
from app.workflow.core.anonymity import require_no_reader_named
from app.workflow.core.history import record
from app.workflow.core.tags import Tag
from app.workflow.core.validation import require_reason, today_in
from app.workflow.evidence.exceptions import basis_of, ruling_in_force
from app.workflow.gate.evidence import mark_unruled, standings


def requests_before_chair(cycle: Cycle) -> dict[str, ExceptionRequest]:
    """The requests in the current revision, for evidence that it does not supply."""
    content = cycle.content
    return {
        standing.kind: content.exceptions[standing.kind]
        for standing in standings(cycle, content)
        if standing.status != EvidenceStatus.SUPPLIED and standing.kind in content.exceptions
    }


def ruled(cycle: Cycle) -> dict[str, bool]:
    """Whether each request was accepted, for those with a ruling that still counts."""
    requests = requests_before_chair(cycle)
    in_force = (ruling_in_force(cycle, cycle.content, kind) for kind in requests)
    return {ruling.kind: ruling.accepted for ruling in in_force if ruling}


@operation
def rule_on_exceptions(actor: User, number: int, accepted: Mapping[str, bool], note: str) -> None:
    """Settle any number of requests at once. `accepted` is by kind, and the team reads `note`."""
    access = authorize(actor, number, Right.CHAIR)
    cycle = transitions.cycle_in(access, CycleState.IN_REVIEW)
    if not all(accepted.values()):
        require_reason(note, field="note")
    require_no_reader_named(access.proposal, note, field="note")
    requests = requests_before_chair(cycle)
    for kind, accept in accepted.items():
        if (request := requests.get(kind)) is None:
            raise InputError(f"The team has asked for no exception for “{kind}”.")
        title = KINDS[kind].title
        due_on = request.due_on if request.status == EvidenceStatus.DEFERRED else None
        if accept and due_on and due_on < today_in(access.proposal.round):
            raise InputError(f"{title}: the date that the team gave has passed.", field=kind)
        ruling = Ruling(
            kind=kind,
            accepted=accept,
            status=request.status,
            reason=request.reason,
            due_on=due_on,
            basis=basis_of(cycle.content, kind, request.status, accept),
            note=note,
            created_by_id=actor.id,
        )
        cycle.rulings.append(ruling)
        summary = f"{title}: {request.status if accept else 'exception refused'}"
        facts = {"kind": kind, "status": request.status, "accepted": accept}
        record(access, Tag.PANEL_RULED, summary, **facts)
    mark_unruled(cycle)
