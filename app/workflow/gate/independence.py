"""Rule 6: who chairs, and who took part. Tasks need each as SQL, beside its Python form."""

from typing import Any

import sqlalchemy as sa

from app.models.accounts import User
from app.models.proposals import Proposal
from app.models.review.cycles import Cycle
from app.models.review.panel import Concern, Recommendation, Ruling, Vote
from app.models.rounds import Member, Seat
from app.models.staffing import Assignment, Duty
from app.workflow.core.conflicts import Clause, Person, conflicted_ids, eligible
from app.workflow.core.gaps import Gap

_stand_in = sa.select(Assignment.user_id).filter_by(
    proposal_id=Proposal.id, duty=Duty.CHAIR, ended_at=None
)
_seated = sa.select(Member.user_id).filter_by(round_id=Proposal.round_id, seat=Seat.CHAIR)
# It is 0 where there is no chair, since nobody's id would differ from NULL.
CHAIR_ID = sa.func.coalesce(
    *(each.correlate(Proposal).limit(1).scalar_subquery() for each in (_stand_in, _seated)), 0
)
HAS_NO_CHAIR = (CHAIR_ID == 0) | ~eligible(CHAIR_ID)


def chair_id_of(proposal: Proposal) -> int | None:
    """The stand-in if there is one, and else the round's chair."""
    stand_ins = (a for a in proposal.assignments if a.duty == Duty.CHAIR and not a.ended_at)
    chairs = (member for member in proposal.round.members if member.seat == Seat.CHAIR)
    chair = next(stand_ins, None) or next(chairs, None)
    return chair.user_id if chair else None


def judges_of(cycle: Cycle) -> set[int]:
    """Everyone who read or chaired in a cycle."""
    return {
        *(each.user_id for each in cycle.proposal.assignments if each.cycle_number == cycle.number),
        *(each.created_by_id for each in cycle.recommendations),
        *(each.created_by_id for each in cycle.rulings),
        *(each.settled_by_id for each in cycle.concerns if each.settled_by_id),
    }


def independence_gaps(cycle: Cycle, officer: User) -> list[Gap]:
    if officer.id in conflicted_ids(cycle.proposal):
        return [Gap("The officer who decided is in conflict.")]
    voters = (voter for vote in cycle.votes for voter in vote.ballots)
    if officer.id in {*judges_of(cycle), *voters, chair_id_of(cycle.proposal)}:
        return [Gap("Another officer must decide: this one chaired or read it, or voted on it.")]
    return []


def took_part(user_id: Person) -> Clause:
    """Whether a person chairs the current cycle, or has read, chaired or voted in it."""
    assigned = (Assignment.proposal_id == Proposal.id) & (Assignment.user_id == user_id)
    return sa.or_(
        _any(Assignment, assigned, Assignment.cycle_number == Cycle.number),
        CHAIR_ID.in_([user_id]),
        _any(Vote, Vote.cycle_id == Cycle.id, has_ballot(Vote.ballots, user_id)),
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


def has_ballot(ballots: sa.SQLColumnExpression[Any], user_id: Person) -> Clause:
    """Whether ballots, which are stored as a JSON object, hold one of this person's."""
    return sa.cast(ballots, sa.Text).contains('"' + sa.cast(user_id, sa.Text) + '":')


def _stands_in(duty: Duty) -> Clause:
    is_held = (Assignment.duty == duty) & Assignment.ended_at.is_(None)
    return (Assignment.proposal_id == Proposal.id) & is_held


def _any(model: type, *conditions: Clause) -> Clause:
    return sa.exists().select_from(model).where(*conditions).correlate_except(model)
