"""Merit reviews."""

from sqlalchemy import bindparam, select
from sqlalchemy.orm import contains_eager

from app.errors import InputError
from app.models.accounts import User
from app.models.base import now
from app.models.proposals import Proposal, ProposalState
from app.models.review.merit import MeritReview, Scoring
from app.models.staffing import Assignment, Duty
from app.services.database import db, operation
from app.workflow.core import transitions
from app.workflow.core.access import Access, Right, authorize
from app.workflow.core.history import record, record_writing
from app.workflow.core.tags import Tag
from app.workflow.gate.merit_reviews import IS_COUNTED
from app.workflow.staffing.assignments import own_assignment

_COUNTED_OF_ONE = (
    select(MeritReview)
    .join(MeritReview.assignment)
    .where(Assignment.proposal_id == bindparam("number"), IS_COUNTED)
    .options(contains_eager(MeritReview.assignment))
    .order_by(MeritReview.id)
)


def own_merit_review(access: Access) -> MeritReview:
    """The actor's review, or a blank one that is not stored yet."""
    access.require(Right.SCORE)
    assignment = own_assignment(access, Duty.MERIT_REVIEWER)
    stored = db.session.scalar(select(MeritReview).filter_by(assignment_id=assignment.id))
    return stored or MeritReview(assignment_id=assignment.id, draft=Scoring())


@operation
def save_merit_review(actor: User, number: int, scoring: Scoring) -> None:
    access = authorize(actor, number, Right.SCORE)
    _save(access, scoring)
    record_writing(access, Tag.MERIT_SAVED, "Worked on a merit review")


@operation
def file_merit_review(actor: User, number: int, scoring: Scoring) -> None:
    access = authorize(actor, number, Right.SCORE)
    proposal = access.proposal
    review = _save(access, scoring)
    criteria = proposal.round.policy.criteria
    if unscored := [each.name for each in criteria if each.key not in scoring.scores]:
        raise InputError(f"Score every criterion. Still to score: {', '.join(unscored)}.")
    if not scoring.comment.strip():
        raise InputError("Say why you gave these scores.", field="comment")
    review.filed, review.criteria = scoring, criteria
    assert proposal.revision is not None
    review.revision_id, review.filed_at = proposal.revision.id, now()
    weighted = sum(scoring.scores[each.key] * each.weight for each in criteria)
    review.overall = weighted / sum(each.weight for each in criteria) if criteria else None
    db.session.flush()
    record(access, Tag.MERIT_FILED, "Filed a merit review", review_id=review.id)


def _save(access: Access, scoring: Scoring) -> MeritReview:
    if access.proposal.state != ProposalState.SUBMITTED:
        raise transitions.not_now(access)
    review = own_merit_review(access)
    review.draft = scoring
    db.session.add(review)
    return review


def merit_reviews_for(access: Access) -> list[MeritReview]:
    """The filed reviews that this person may read. A reviewer must have filed their own."""
    if not (access.can(Right.SEE_MERIT_WORK) or access.can(Right.SCORE)):
        return []
    reviews = _counted_reviews(access.proposal)
    has_filed = any(review.assignment.user_id == access.actor.id for review in reviews)
    return reviews if has_filed or access.can(Right.SEE_MERIT_WORK) else []


def _counted_reviews(proposal: Proposal) -> list[MeritReview]:
    return list(db.session.scalars(_COUNTED_OF_ONE, {"number": proposal.id}))
