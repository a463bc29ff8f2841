"""Who may read which letter, and how the writing of one is going."""

from sqlalchemy import select

from app.errors import NotFound
from app.models.core import Job, JobState
from app.models.decisions import Decision, Letter
from app.services.database import db
from app.workflow.core.access import Access, Right
from app.workflow.decisions.deciding import decisions_for


def letters_for(access: Access) -> list[Letter]:
    """Newest first. Only the auditor sees a letter that was dropped before any release."""
    access.require(Right.SEE_LETTERS)
    is_auditor = access.can(Right.AUDIT)
    decisions = reversed(access.proposal.decisions) if is_auditor else decisions_for(access)
    return [
        letter
        for decision in decisions
        for letter in reversed(decision.letters)
        if is_auditor or letter is decision.letter or letter.was_released
    ]


def letter_for(access: Access, letter_id: int) -> Letter:
    for letter in letters_for(access):
        if letter.id == letter_id:
            return letter
    raise NotFound


def awaits_letter(decision: Decision) -> bool:
    return not decision.is_ready and (decision.disposition is None or decision.is_released)


def letter_failure(decision: Decision) -> str | None:
    """Why the last attempt to write the letter failed, if it did."""
    jobs = select(Job).filter_by(name="letters", subject_id=decision.id).order_by(Job.id.desc())
    job = db.session.scalar(jobs.limit(1))
    return job.error if job and job.state == JobState.FAILED else None
