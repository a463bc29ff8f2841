"""Which merit reviews count, and whether there are enough of them to decide on."""

from collections import Counter

from sqlalchemy import bindparam, select

from app.models.proposals import Proposal, Revision
from app.models.review.merit import MeritReview
from app.models.rounds import Round
from app.models.staffing import Assignment
from app.services.database import db
from app.workflow.core.conflicts import has_conflict
from app.workflow.core.gaps import Gap

_LAST_SUBMITTED = (
    select(Revision.id)
    .where(Revision.proposal_id == Assignment.proposal_id, Revision.cycle_number.is_(None))
    .order_by(Revision.number.desc())
    .limit(1)
    .correlate(Assignment)
    .scalar_subquery()
)


# For a review joined to its assignment: it is of the revision last submitted for merit review.
IS_CURRENT = MeritReview.revision_id == _LAST_SUBMITTED
IS_COUNTED = IS_CURRENT & ~has_conflict(Assignment.user_id, Assignment.proposal_id)


_REVIEWED = (
    select(Assignment.proposal_id)
    .join_from(MeritReview, Assignment)
    .where(Assignment.proposal_id.in_(bindparam("numbers")), IS_COUNTED)
)


def merit_gaps(proposal: Proposal) -> list[Gap]:
    text = shortfall(proposal.round, review_counts([proposal.id])[proposal.id])
    return [Gap(text)] if text else []


def shortfall(round_: Round, filed: int) -> str | None:
    needed = round_.merit_reviews_needed
    return f"{filed} of the {needed} merit reviews needed are in." if filed < needed else None


def review_counts(numbers: list[int]) -> Counter[int]:
    return Counter(db.session.scalars(_REVIEWED, {"numbers": numbers}))
