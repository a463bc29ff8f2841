"""Submitting a proposal, returning it, withdrawing it, and undoing that."""

from datetime import UTC, datetime

from app.errors import InputError
from app.models.accounts import User
from app.models.base import now
from app.models.content import Content
from app.models.proposals import Proposal, Revision
from app.services.arrival import arrived_at
from app.services.database import operation
from app.services.templating import moment
from app.workflow.core import transitions
from app.workflow.core.access import Access, Right, authorize
from app.workflow.core.gaps import Gap, refuse_gaps
from app.workflow.core.history import record
from app.workflow.core.pages import Page
from app.workflow.core.tags import Tag
from app.workflow.core.transitions import void_pending_decision
from app.workflow.core.validation import require_reason
from app.workflow.gate.statement import statement_gaps
from app.workflow.proposals.revisions import draft_content, make_revision
from app.workflow.rounds.deadlines import move_team_date


def details_gaps(content: Content) -> list[Gap]:
    return [Gap(f"The proposal needs {name}.", Page.DETAILS) for name in content.details.missing()]


def answer_gaps(proposal: Proposal, content: Content) -> list[Gap]:
    answered = {answer.key for answer in content.details.answers if answer.text.strip()}
    return [
        Gap(f"This needs an answer: {question.text}", Page.DETAILS)
        for question in proposal.round.policy.questions
        if question.required and question.key not in answered
    ]


def submission_gaps(proposal: Proposal, content: Content) -> list[Gap]:
    gaps = (
        details_gaps(content) + answer_gaps(proposal, content) + statement_gaps(content.statement)
    )
    if arrived_at() > proposal.due_at:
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
    record(access, Tag.PROPOSAL_SUBMITTED, summary, revision_id=revision.id)
    return revision


@operation
def return_to_draft(actor: User, number: int, reason: str, until: datetime | None = None) -> None:
    return_to_team(authorize(actor, number, Right.DECIDE), reason, until)


def return_to_team(access: Access, reason: str, until: datetime | None) -> None:
    """The receipt stands. Past the deadline, the team needs a date to submit again by."""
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
    record(access, Tag.PROPOSAL_RETURNED, summary, reason=reason, due_at=due_at)
