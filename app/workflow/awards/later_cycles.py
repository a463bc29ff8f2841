"""Opening an amendment, an appeal or a reopening. From there on, each is a cycle like the first."""

from datetime import date, timedelta

from app.errors import Refusal
from app.models.accounts import User
from app.models.base import now
from app.models.decisions import Decision
from app.models.proposals import Proposal, ProposalState
from app.models.review.cycles import Cycle, CycleKind, CycleState
from app.models.review.panel import Outcome, Requirement
from app.models.staffing import Conflict
from app.services.database import operation
from app.services.templating import day
from app.workflow.awards.payments import standing_award
from app.workflow.core import transitions
from app.workflow.core.access import Access, Right, authorize
from app.workflow.core.anonymity import require_no_reader_named
from app.workflow.core.conflicts import conflicted_ids
from app.workflow.core.history import record
from app.workflow.core.tags import Tag
from app.workflow.core.transitions import void_pending_decision
from app.workflow.core.validation import require_reason, today_in
from app.workflow.decisions.letters.wording import APPEAL_DAYS
from app.workflow.gate.independence import judges_of
from app.workflow.proposals.drafts import reset_draft
from app.workflow.proposals.revisions import make_revision
from app.workflow.review.cycles import has_appealed, open_cycle, put_before_panel

_TIME_TO_READ = timedelta(days=14)


def can_amend(access: Access) -> bool:
    proposal, cycle = access.proposal, access.proposal.cycle
    if not access.can(Right.LEAD) or proposal.state != ProposalState.AWARDED or cycle is None:
        return False
    return not cycle.is_open and not (cycle.halted and cycle.kind == CycleKind.REOPENING)


@operation
def request_amendment(actor: User, number: int, reason: str) -> Cycle:
    access = authorize(actor, number, Right.LEAD)
    if not can_amend(access):
        raise transitions.not_now(access)
    return _open(
        access, CycleKind.AMENDMENT, reason, Tag.CYCLE_AMENDMENT_OPENED, "Asked for an amendment"
    )


def appeal_deadline(proposal: Proposal) -> date | None:
    """The last day for the one appeal of a no-go, if there is one to make."""
    refusal = _refusal(proposal)
    if refusal is None or refusal.disposition is None:
        return None
    if has_appealed(proposal):
        return None
    released_on = refusal.disposition.created_at.astimezone(proposal.round.zone).date()
    return released_on + timedelta(days=APPEAL_DAYS)


def can_appeal(access: Access) -> bool:
    deadline = appeal_deadline(access.proposal) if access.can(Right.LEAD) else None
    return deadline is not None and today_in(access.proposal.round) <= deadline


def require_time_to_appeal(access: Access) -> date:
    """The last day, if it has not passed."""
    if (deadline := appeal_deadline(access.proposal)) is None:
        raise Refusal("Only a no-go can be appealed, and only once.")
    if not can_appeal(access):
        raise Refusal(f"The time to appeal ended on {day(deadline)}.")
    return deadline


@operation
def appeal(actor: User, number: int, grounds: str) -> Cycle:
    access = authorize(actor, number, Right.LEAD)
    require_time_to_appeal(access)
    _bar_judges(access)
    return _open(access, CycleKind.APPEAL, grounds, Tag.CYCLE_APPEAL_OPENED, "Appealed")


def _refusal(proposal: Proposal) -> Decision | None:
    if proposal.state != ProposalState.REFUSED:
        return None
    no_goes = (each for each in reversed(proposal.decisions) if each.outcome == Outcome.NO_GO)
    return next((each for each in no_goes if each.is_released), None)


def _bar_judges(access: Access) -> None:
    """Whoever judged the no-go has a conflict in its appeal, and the rules of conflict apply."""
    refusal = _refusal(access.proposal)
    assert refusal is not None
    assert refusal.cycle is not None
    assert refusal.recommendation is not None
    proposal, barred = access.proposal, judges_of(refusal.cycle)
    if refusal.recommendation.outcome.is_go:
        barred.add(refusal.created_by_id)
    proposal.conflicts.extend(
        Conflict(
            user_id=each, reason="Judged the no-go under appeal.", created_by_id=access.actor.id
        )
        for each in sorted(barred - conflicted_ids(proposal))
    )
    for assignment in proposal.assignments:
        if assignment.user_id in barred:
            assignment.ended_at = assignment.ended_at or now()


def can_reopen(access: Access) -> bool:
    proposal, cycle = access.proposal, access.proposal.cycle
    if proposal.state not in (ProposalState.AWARDED, ProposalState.CLOSED) or cycle is None:
        return False
    return access.can(Right.OVERSEE) and not (cycle.is_open and cycle.kind == CycleKind.REOPENING)


@operation
def reopen(actor: User, number: int, reason: str) -> Cycle:
    """The awarded revision goes straight to the panel, so that a silent team cannot stall it."""
    access = authorize(actor, number, Right.OVERSEE)
    proposal = access.proposal
    if not can_reopen(access):
        raise transitions.not_now(access)
    require_no_reader_named(proposal, reason, field="reason")
    awarded = standing_award(access).goes[-1].revision
    if proposal.cycle and proposal.cycle.is_open:
        void_pending_decision(proposal, "the review was reopened")
        proposal.cycle.halted = True
    cycle = _open(access, CycleKind.REOPENING, reason, Tag.PANEL_REOPENED, "Reopened the review")
    reset_draft(access, awarded)
    revision = make_revision(actor, proposal, awarded.content)
    put_before_panel(cycle, revision)
    cycle.readers_due_at = now() + _TIME_TO_READ
    transitions.follow(proposal, transitions.SEND_TO_PANEL)
    return cycle


def can_go_on_without_team(access: Access) -> bool:
    cycle = access.proposal.cycle
    return (
        access.can(Right.OVERSEE)
        and cycle is not None
        and (cycle.kind, cycle.state, cycle.halted)
        == (CycleKind.REOPENING, CycleState.REVISING, False)
        and cycle.team_due_at < now()
    )


@operation
def go_on_without_team(actor: User, number: int) -> None:
    """In a reopening, the panel judges what it has once the team's date has passed."""
    access = authorize(actor, number, Right.OVERSEE)
    if not can_go_on_without_team(access):
        raise transitions.not_now(access)
    transitions.follow(access.proposal, transitions.SEND_TO_PANEL)
    summary = "Went on with the reopening, as no revision came in time"
    record(access, Tag.PANEL_WENT_ON, summary)


def _open(access: Access, kind: CycleKind, reason: str, tag: Tag, happened: str) -> Cycle:
    require_reason(reason)
    proposal = access.proposal
    judged = _refusal(proposal) or standing_award(access).goes[-1]
    cycle = open_cycle(proposal, kind, reason)
    _carry_requirements(judged, cycle)
    record(access, tag, f"{happened}: {reason}", cycle_id=cycle.id)
    return cycle


def _carry_requirements(judged: Decision, cycle: Cycle) -> None:
    """What a chair required stays required, unless its deferral has become a condition."""
    assert judged.cycle is not None
    deferred = {each.deferred_kind for each in judged.conditions if cycle.kind != CycleKind.APPEAL}
    for earlier in judged.cycle.requirements:
        if earlier.kind not in {*deferred, *cycle.required_kinds}:
            cycle.required_kinds = [*cycle.required_kinds, earlier.kind]
            cycle.requirements.append(
                Requirement(
                    kind=earlier.kind, reason=earlier.reason, created_by_id=earlier.created_by_id
                )
            )
