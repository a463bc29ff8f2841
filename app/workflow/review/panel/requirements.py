"""The chair may ask more of one proposal than its round does, and never less."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.errors import InputError
from app.evidence.registry import KINDS
from app.models.accounts import User
from app.models.review.cycles import Cycle, CycleState
from app.models.review.panel import Requirement
from app.services.database import operation
from app.services.templating import counted
from app.workflow.core import transitions
from app.workflow.core.access import Access, Right, authorize
from app.workflow.core.anonymity import require_no_reader_named
from app.workflow.core.history import record
from app.workflow.core.tags import Tag
from app.workflow.core.validation import require_reason
from app.workflow.evidence.audits import require_offered
from app.workflow.gate.evidence import mark_unruled, standings
from app.workflow.gate.panel import panelists_on
from app.workflow.gate.quorum import distinct_disciplines
from app.workflow.review.meetings.votes import require_no_open_vote

BEFORE_RECOMMENDING = (CycleState.PREPARING, CycleState.IN_REVIEW, CycleState.REVISING)


@dataclass(frozen=True)
class Asked:
    requirement: Requirement
    # Whether the revision before the panel supplies it, or has an exception for it.
    is_met: bool


def evidence_asked(access: Access) -> list[Asked]:
    cycle = access.proposal.cycle
    if cycle is None or not access.can(Right.SEE_FEEDBACK):
        return []
    met = {each.kind for each in standings(cycle, cycle.content) if each.status}
    return [Asked(each, each.kind in met) for each in cycle.requirements]


def mark_what_is_lacking(cycle: Cycle) -> None:
    """Keeps the team's task alive over any correction that does not bring the evidence."""
    content = cycle.content
    lacking = {each.kind for each in standings(cycle, content) if each.status is None}
    for requirement in cycle.requirements:
        if requirement.kind in lacking - content.exceptions.keys():
            requirement.revision_id = cycle.revision_id


@operation
def require_more(
    actor: User,
    number: int,
    *,
    kinds: Sequence[str],
    reason: str,
    quorum: tuple[int, int],
    quorum_reason: str,
) -> None:
    """Ask for evidence, for a quorum of so many readers and disciplines, or for both."""
    cycle = transitions.cycle_in(authorize(actor, number, Right.CHAIR), *BEFORE_RECOMMENDING)
    is_raised = quorum != (cycle.quorum_readers, cycle.quorum_disciplines)
    if not kinds and not is_raised:
        raise InputError("Choose some evidence, or raise the quorum.")
    for kind in kinds:
        require_evidence(actor, number, kind, reason)
    if is_raised:
        require_readers(actor, number, quorum[0], quorum_reason, disciplines=quorum[1])


@operation
def require_evidence(actor: User, number: int, kind: str, reason: str) -> None:
    access = authorize(actor, number, Right.CHAIR)
    cycle = transitions.cycle_in(access, *BEFORE_RECOMMENDING)
    require_reason(reason)
    require_no_reader_named(access.proposal, reason, field="reason")
    if kind not in KINDS or kind in cycle.required_kinds:
        raise InputError("That is required already, or is not a kind of evidence.", field="kinds")
    require_offered(kind, "kinds")
    cycle.required_kinds = [*cycle.required_kinds, kind]
    cycle.requirements.append(Requirement(kind=kind, reason=reason, created_by_id=actor.id))
    mark_what_is_lacking(cycle)
    mark_unruled(cycle)
    summary = f"Asked for more evidence ({KINDS[kind].title}): {reason}"
    record(access, Tag.PANEL_EVIDENCE_REQUIRED, summary, kind=kind)


@operation
def require_readers(
    actor: User, number: int, readers: int, reason: str, disciplines: int | None = None
) -> None:
    access = authorize(actor, number, Right.CHAIR)
    cycle = transitions.cycle_in(access, *BEFORE_RECOMMENDING)
    disciplines = disciplines or cycle.quorum_disciplines
    if (readers, disciplines) == (cycle.quorum_readers, cycle.quorum_disciplines):
        return
    require_no_open_vote(cycle)
    _check_quorum(cycle, readers, disciplines)
    require_reason(reason, field="quorum_reason")
    cycle.quorum_readers, cycle.quorum_disciplines = readers, disciplines
    summary = f"Raised the quorum to {readers} readers from {disciplines} disciplines: {reason}"
    facts = {"readers": readers, "disciplines": disciplines}
    record(access, Tag.PANEL_READERS_REQUIRED, summary, **facts)


def _check_quorum(cycle: Cycle, readers: int, disciplines: int) -> None:
    """A quorum is never lowered, so one that the panel could not meet would bar every outcome."""
    panel = panelists_on(cycle)
    present = distinct_disciplines(each.discipline for each in panel.values())
    for field, asked, least, most, noun in (
        ("quorum_readers", readers, cycle.quorum_readers, len(panel), "member"),
        ("quorum_disciplines", disciplines, cycle.quorum_disciplines, len(present), "discipline"),
    ):
        if asked < least:
            raise InputError(f"The quorum cannot fall below {least}.", field=field)
        if asked > max(least, most):
            message = f"The panel has only {counted(most, noun)} free of conflict."
            raise InputError(message, field=field)
    if disciplines > readers:
        message = "There cannot be more disciplines than readers."
        raise InputError(message, field="quorum_disciplines")
