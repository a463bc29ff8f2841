"""The two questions that a PI is asked once the panel's decision is released."""

from datetime import timedelta

import sqlalchemy as sa

from app.errors import Refusal
from app.models.accounts import User
from app.models.base import Instant, now
from app.models.decisions import SurveyAnswer
from app.models.proposals import Proposal
from app.models.review.cycles import Cycle, CycleState
from app.services.database import db, operation
from app.workflow.core.access import Access, Clause, Right, authorize
from app.workflow.core.history import record
from app.workflow.core.tags import Tag

SMALLEST_GROUP = 5
_ASKED_FOR = timedelta(days=30)
QUESTIONS = {
    "would_submit_again": "Would you submit to this review again?",
    "changed_design": "Did the review change the design of your project?",
}


def was_reviewed(*conditions: Clause) -> Clause:
    released = sa.exists().where(
        Cycle.proposal_id == Proposal.id, Cycle.number == 1, Cycle.state == CycleState.RELEASED
    )
    return released.where(*conditions).correlate(Proposal)


def awaits_answers(*conditions: Clause) -> Clause:
    answered = sa.exists().where(SurveyAnswer.proposal_id == Proposal.id).correlate(Proposal)
    return was_reviewed(*conditions) & ~answered


def is_newly_asked() -> Clause:
    """Answering is voluntary, so it leaves the PI's tasks after a while."""
    since = sa.bindparam("asked_since", callable_=lambda: now() - _ASKED_FOR, type_=Instant)
    return awaits_answers(Cycle.state_since > since)


def is_asked(access: Access) -> bool:
    if not access.can(Right.LEAD) or access.proposal.cycle is None:
        return False
    asked = sa.select(Proposal.id).where(Proposal.id == access.proposal.id, awaits_answers())
    return db.session.scalar(asked) is not None


@operation
def answer_survey(
    actor: User, number: int, *, would_submit_again: bool, changed_design: bool
) -> None:
    access = authorize(actor, number, Right.LEAD)
    if not is_asked(access):
        raise Refusal("These questions are answered once, after the panel's decision.")
    db.session.add(
        SurveyAnswer(
            proposal_id=number, would_submit_again=would_submit_again, changed_design=changed_design
        )
    )
    # Staff who knew who had just answered could read the answers off the change in the totals.
    record(access, Tag.SURVEY_ANSWERED, "Answered the questions about the review")
