"""Writing a decision's letter, and who may read it."""

from io import BytesIO

from sqlalchemy import select

from app.errors import NotFound, Refusal
from app.models.accounts import User
from app.models.decisions import Decision
from app.models.history import Audience
from app.models.jobs import Job, JobState
from app.models.letters import Letter
from app.services import files, queue
from app.services.application import current_settings
from app.services.database import db, operation, transaction
from app.services.pdf import render_pdf
from app.workflow.access import Access, Right, authorize, lock_proposal
from app.workflow.decisions import decisions_for
from app.workflow.history import record, record_event
from app.workflow.institution import get_institution
from app.workflow.themes import THEMES


def write_letter(decision_id: int) -> None:
    """Render a decision's letter, unless it has one. A job may run twice."""
    decision = db.session.get_one(Decision, decision_id)
    if decision.letter:
        return
    pdf = render_pdf(
        "letters/letter.html",
        decision=decision,
        proposal=decision.proposal,
        content=decision.revision.content,
        institution=get_institution(),
        themes=THEMES,
        is_demo=current_settings().is_demo,
    )
    stored = files.store(BytesIO(pdf))
    with transaction():
        lock_proposal(decision.proposal_id)
        if not decision.letters:
            decision.letters.append(Letter(digest=stored.digest))
            summary = "Wrote the letter"
            record_event(None, decision.proposal, "letter.written", summary, digest=stored.digest)


def letter_failure(decision: Decision) -> str | None:
    """Why the last attempt to write the letter failed, if it did."""
    jobs = select(Job).filter_by(name="letters", subject_id=decision.id).order_by(Job.id.desc())
    job = db.session.scalar(jobs.limit(1))
    return job.error if job and job.state == JobState.FAILED else None


@operation
def retry_letter(actor: User, number: int) -> None:
    access = authorize(actor, number, Right.DECIDE)
    decision = access.proposal.pending_decision
    if decision is None or not letter_failure(decision):
        raise Refusal("There is no failed letter to write again.")
    queue.enqueue("letters", decision.id)
    record(access, "letter.retried", "Asked for the letter again", Audience.OFFICERS)


def letter_for(access: Access, letter_id: int) -> Letter:
    access.require(Right.SEE_LETTERS)
    for decision in decisions_for(access):
        for letter in decision.letters:
            if letter.id == letter_id:
                return letter
    raise NotFound
