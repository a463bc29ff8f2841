"""Rule 6 as SQL, for proposals joined to their cycles. `independence_gaps` is its other form."""

import sqlalchemy as sa

from app.models.accounts import User
from app.models.proposals import Proposal
from app.models.review.cycles import Cycle
from app.models.review.panel import Concern, Recommendation, Ruling
from app.models.rounds import Member, Seat
from app.models.staffing import Assignment, Duty
from app.workflow.core.conflicts import Clause, Person, eligible


def took_part(user_id: Person) -> Clause:
    """Whether a person chairs the current cycle, or has read or chaired in it."""
    assigned = (Assignment.proposal_id == Proposal.id) & (Assignment.user_id == user_id)
    seated = (Member.round_id == Proposal.round_id) & (Member.user_id == user_id)
    return sa.or_(
        _any(Assignment, assigned, Assignment.cycle_number == Cycle.number),
        _any(Assignment, assigned, _stands_in(Duty.CHAIR)),
        _any(Member, seated, Member.seat == Seat.CHAIR) & ~_any(Assignment, _stands_in(Duty.CHAIR)),
        _any(Concern, Concern.cycle_id == Cycle.id, Concern.settled_by_id == user_id),
        *(
            _any(work, work.cycle_id == Cycle.id, work.created_by_id == user_id)
            for work in (Recommendation, Ruling)
        ),
    )


def nobody_can_decide() -> Clause:
    """Every officer, and any stand-in, is deactivated, is in conflict or took part."""
    stands_in = _any(Assignment, _stands_in(Duty.OFFICER), Assignment.user_id == User.id)
    return ~_any(User, User.is_officer | stands_in, eligible(User.id), ~took_part(User.id))


def _stands_in(duty: Duty) -> Clause:
    is_held = (Assignment.duty == duty) & Assignment.ended_at.is_(None)
    return (Assignment.proposal_id == Proposal.id) & is_held


def _any(model: type, *conditions: Clause) -> Clause:
    return sa.exists().select_from(model).where(*conditions).correlate_except(model)
