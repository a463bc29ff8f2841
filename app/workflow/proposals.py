"""Submitting a proposal, returning it, withdrawing it, and undoing that."""

from datetime import UTC, datetime

from app.errors import InputError, Refusal
from app.models.accounts import User
from app.models.base import now
from app.models.content import Content
from app.models.cycles import CycleKind
from app.models.history import Audience
from app.models.proposals import Proposal, Revision
from app.services.database import operation
from app.services.templating import moment
from app.workflow import transitions
from app.workflow.access import Access, Right, authorize
from app.workflow.gate.gaps import Gap, refuse_gaps
from app.workflow.gate.statement import statement_gaps
from app.workflow.history import record
from app.workflow.officers.deadlines import end_of_day, is_overdue, move_team_date
from app.workflow.places import Place
from app.workflow.reasons import require_reason
from app.workflow.revisions import draft_content, make_revision
from app.workflow.unwinding import recheck, void_pending_decision

DAYS_TO_RESUME = 14


def details_gaps(content: Content) -> list[Gap]:
    details = content.details
    needed = {
        "a title": details.title,
        "an abstract": details.abstract,
        "an amount": details.amount,
    }
    return [
        Gap(f"The proposal needs {name}.", Place.DETAILS)
        for name, value in needed.items()
        if not value
    ]


def answer_gaps(proposal: Proposal, content: Content) -> list[Gap]:
    answered = {answer.key for answer in content.details.answers if answer.text.strip()}
    return [
        Gap(f"This needs an answer: {question.text}", Place.DETAILS)
        for question in proposal.round.policy.questions
        if question.required and question.key not in answered
    ]


def submission_gaps(proposal: Proposal, content: Content) -> list[Gap]:
    gaps = (
        details_gaps(content) + answer_gaps(proposal, content) + statement_gaps(content.statement)
    )
    if now() > proposal.due_at:
        deadline = moment(proposal.due_at, proposal.round.zone)
        gaps.append(Gap(f"The deadline passed on {deadline}."))
    return gaps


@operation
def submit_proposal(actor: User, number: int) -> Revision:
    access = authorize(actor, number, Right.LEAD)
    proposal, content = access.proposal, draft_content(access.proposal)
    transitions.require_step(access, transitions.SUBMIT)
    refuse_gaps("The proposal was not submitted.", submission_gaps(proposal, content))
    revision = proposal.revision
    if revision is None or revision.content != content:
        void_pending_decision(proposal, "the team submitted a new revision")
        revision = make_revision(actor, proposal)
    proposal.submitted_at = proposal.submitted_at or revision.created_at
    proposal.warned_at = None
    transitions.take(access, transitions.SUBMIT)
    summary = f"Submitted revision {revision.number}"
    record(access, "proposal.submitted", summary, Audience.EVERYONE, revision_id=revision.id)
    return revision


@operation
def return_to_draft(actor: User, number: int, reason: str, until: datetime | None = None) -> None:
    """The receipt stands. Past the deadline, the team needs a date to submit again by."""
    access = authorize(actor, number, Right.DECIDE)
    proposal = access.proposal
    transitions.take(access, transitions.RETURN_TO_DRAFT)
    require_reason(reason)
    if until:
        move_team_date(proposal, max(until, proposal.due_at))
    if proposal.due_at < now():
        raise InputError("The deadline has passed, so give the team a later one.", field="until")
    void_pending_decision(proposal, "the proposal was returned to the team")
    summary = f"Returned the proposal to the team: {reason}"
    due_at = proposal.due_at.astimezone(UTC).isoformat()
    record(access, "proposal.returned", summary, Audience.EVERYONE, reason=reason, due_at=due_at)


def can_withdraw(access: Access) -> bool:
    cycle = access.proposal.cycle
    if cycle and cycle.kind != CycleKind.FIRST:
        return access.can(Right.LEAD) and cycle.is_open and cycle.kind != CycleKind.REOPENING
    return bool(access.proposal.submitted_at) and transitions.can_take(access, transitions.WITHDRAW)


@operation
def withdraw(actor: User, number: int, reason: str) -> None:
    """Withdraw the proposal. In an amendment or an appeal, only that is withdrawn."""
    access = authorize(actor, number, Right.LEAD)
    proposal, cycle = access.proposal, access.proposal.cycle
    if not can_withdraw(access):
        raise transitions.not_now(access)
    void_pending_decision(proposal, "the PI withdrew")
    halt(access, transitions.WITHDRAW)
    what = cycle.kind if cycle and cycle.kind != CycleKind.FIRST else "proposal"
    summary = f"Withdrew the {what}" + (f": {reason}" if reason else "")
    record(access, "proposal.withdrawn", summary, Audience.EVERYONE)


def halt(access: Access, step: transitions.Step) -> None:
    """Stop the review. After the first cycle, the proposal itself stays as it was."""
    cycle = access.proposal.cycle
    if cycle is None or cycle.kind == CycleKind.FIRST:
        transitions.take(access, step)
    if cycle:
        cycle.halted = True


def can_reinstate(access: Access) -> bool:
    cycle = access.proposal.cycle
    halted = cycle is not None and cycle.halted and access.can(Right.DECIDE)
    return halted or transitions.can_take(access, transitions.REINSTATE)


@operation
def reinstate(actor: User, number: int, reason: str) -> None:
    """Undo a withdrawal or a lapse. A team whose date has passed is given a new one."""
    access = authorize(actor, number, Right.DECIDE)
    if not can_reinstate(access):
        raise Refusal("Only what was withdrawn or has lapsed can be reinstated.")
    require_reason(reason)
    if transitions.can_take(access, transitions.REINSTATE):
        transitions.take(access, transitions.REINSTATE)
    if cycle := access.proposal.cycle:
        cycle.halted = False
        recheck(access.proposal)
    if is_overdue(access.proposal):
        move_team_date(access.proposal, end_of_day(access.proposal.round, DAYS_TO_RESUME))
    record(access, "proposal.reinstated", f"Reinstated it: {reason}", Audience.EVERYONE)
