"""The two questions that a PI is asked once the panel's decision is released."""

import sqlalchemy as sa

from app.errors import Refusal
from app.models.accounts import User
from app.models.cycles import Cycle, CycleState
from app.models.history import Audience
from app.models.proposals import Proposal
from app.models.surveys import SurveyAnswer
from app.services.database import db, operation
from app.workflow.access import Access, Clause, Right, authorize
from app.workflow.history import record

SMALLEST_GROUP = 5
QUESTIONS = {
    "would_submit_again": "Would you submit to this review again?",
    "changed_design": "Did the review change the design of your project?",
}


def was_reviewed() -> Clause:
    released = sa.select(Cycle.proposal_id).filter_by(number=1, state=CycleState.RELEASED)
    return Proposal.id.in_(released.correlate(None))


def awaits_answers() -> Clause:
    return was_reviewed() & Proposal.id.not_in(sa.select(SurveyAnswer.proposal_id))


def is_asked(access: Access) -> bool:
    asked = sa.exists().where(Proposal.id == access.proposal.id, awaits_answers())
    return access.can(Right.LEAD) and bool(db.session.scalar(sa.select(asked)))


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
    record(access, "survey.answered", "Answered the questions about the review", Audience.TEAM)
