"""Of the finished reviews: how many iterated, and what their PIs said."""

from dataclasses import dataclass

import sqlalchemy as sa

from app.models.cycles import Cycle
from app.models.panel import Feedback
from app.models.proposals import Proposal
from app.models.surveys import SurveyAnswer
from app.services.database import db
from app.workflow.access import Clause
from app.workflow.insights.shares import Share
from app.workflow.surveys import QUESTIONS, SMALLEST_GROUP, was_reviewed


@dataclass(frozen=True)
class AnswerGroup:
    label: str
    # The share that said yes, by the words of the question.
    shares: dict[str, Share]


def share_iterated(seen: Clause) -> Share | None:
    iterated = db.session.scalars(sa.select(_iterated()).where(seen, was_reviewed())).all()
    return Share(sum(iterated), len(iterated)) if iterated else None


def answers_in(seen: Clause) -> list[AnswerGroup]:
    rows = db.session.execute(sa.select(SurveyAnswer, _iterated()).join(Proposal).where(seen)).all()
    if len(rows) < SMALLEST_GROUP:
        return []
    groups = {"All PIs": [answer for answer, _ in rows]}
    parts = {
        "Asked to revise": [answer for answer, iterated in rows if iterated],
        "Not asked to revise": [answer for answer, iterated in rows if not iterated],
    }
    # Either part gives away the other, so both are shown or neither is.
    if all(len(part) >= SMALLEST_GROUP for part in parts.values()):
        groups |= parts
    return [
        AnswerGroup(
            label,
            {
                question: Share(sum(getattr(each, key) for each in answers), len(answers))
                for key, question in QUESTIONS.items()
            },
        )
        for label, answers in groups.items()
    ]


def _iterated() -> Clause:
    """Feedback tells this, where a count of revisions would take in corrections too."""
    sent_back = sa.select(Cycle.proposal_id).join(Feedback).where(Cycle.number == 1)
    return Proposal.id.in_(sent_back)
