"""Merit reviews."""

from collections import Counter

from sqlalchemy import bindparam, exists, select
from sqlalchemy.orm import contains_eager

from app.errors import InputError
from app.models.accounts import User
from app.models.assignments import Assignment, Conflict, Duty
from app.models.base import now
from app.models.history import Audience
from app.models.merit import MeritReview, Scoring
from app.models.proposals import Proposal, ProposalState, Revision
from app.models.rounds import Round
from app.services.database import db, operation
from app.workflow import transitions
from app.workflow.access import Access, Right, authorize
from app.workflow.gate.gaps import Gap
from app.workflow.history import record, record_writing
from app.workflow.staffing.assignments import own_assignment

_LAST_SUBMITTED = (
    select(Revision.id)
    .where(Revision.proposal_id == Assignment.proposal_id, Revision.cycle_number.is_(None))
    .order_by(Revision.number.desc())
    .limit(1)
    .correlate(Assignment)
    .scalar_subquery()
)
# Whoever joins a team after its submission is recorded as in conflict with it.
IN_CONFLICT = (
    exists()
    .where(Conflict.user_id == Assignment.user_id, Conflict.proposal_id == Assignment.proposal_id)
    .correlate(Assignment)
)
# For a review joined to its assignment: it is of the revision last submitted for merit review.
IS_COUNTED = (MeritReview.revision_id == _LAST_SUBMITTED) & ~IN_CONFLICT
_COUNTED_OF_ONE = (
    select(MeritReview)
    .join(MeritReview.assignment)
    .where(Assignment.proposal_id == bindparam("number"), IS_COUNTED)
    .options(contains_eager(MeritReview.assignment))
    .order_by(MeritReview.id)
)
_REVIEWED = (
    select(Assignment.proposal_id)
    .join_from(MeritReview, Assignment)
    .where(Assignment.proposal_id.in_(bindparam("numbers")), IS_COUNTED)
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
    record_writing(access, "merit.saved", "Worked on a merit review", Audience.OFFICERS)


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
    record(access, "merit.filed", "Filed a merit review", Audience.OFFICERS, review_id=review.id)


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


def merit_gaps(proposal: Proposal) -> list[Gap]:
    text = shortfall(proposal.round, review_counts([proposal.id])[proposal.id])
    return [Gap(text)] if text else []


def shortfall(round_: Round, filed: int) -> str | None:
    needed = round_.merit_reviews_needed
    return f"{filed} of the {needed} merit reviews needed are in." if filed < needed else None


def review_counts(numbers: list[int]) -> Counter[int]:
    return Counter(db.session.scalars(_REVIEWED, {"numbers": numbers}))


def _counted_reviews(proposal: Proposal) -> list[MeritReview]:
    return list(db.session.scalars(_COUNTED_OF_ONE, {"number": proposal.id}))
