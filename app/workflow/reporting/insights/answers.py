"""Of the finished reviews: how many iterated, and what their PIs said."""

import sqlalchemy as sa

from app.models.decisions import SurveyAnswer
from app.models.proposals import Proposal
from app.models.review.cycles import Cycle
from app.models.review.panel import Feedback
from app.services.database import db
from app.workflow.core.access import Clause
from app.workflow.decisions.surveys import QUESTIONS, SMALLEST_GROUP, was_reviewed
from app.workflow.reporting.insights.shares import Share


def share_iterated(seen: Clause) -> Share | None:
    iterated = db.session.scalars(sa.select(_iterated()).where(seen, was_reviewed())).all()
    return Share(sum(iterated), len(iterated)) if iterated else None


def answers_in(seen: Clause) -> dict[str, Share]:
    """The share that said yes, by the words of the question.

    Answers count in whole groups, or the change in a total would give away the latest one.
    """
    in_order = sa.select(SurveyAnswer).join(Proposal).where(seen).order_by(SurveyAnswer.id)
    answers = db.session.scalars(in_order).all()
    counted = answers[: len(answers) - len(answers) % SMALLEST_GROUP]
    return {
        question: Share(sum(getattr(each, key) for each in counted), len(counted))
        for key, question in QUESTIONS.items()
        if counted
    }


def _iterated() -> Clause:
    """Feedback tells this, where a count of revisions would take in corrections too."""
    sent_back = sa.select(Cycle.proposal_id).join(Feedback).where(Cycle.number == 1)
    return Proposal.id.in_(sent_back)
