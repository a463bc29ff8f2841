"""Rule 6: who chairs, and who took part. Tasks need each as SQL, beside its Python form."""

from collections.abc import Callable
from typing import Any

import sqlalchemy as sa

from app.models.accounts import User
from app.models.proposals import Proposal
from app.models.review.cycles import Cycle
from app.models.review.panel import Concern, Feedback, Recommendation, Ruling, Vote
from app.models.rounds import Member, Seat
from app.models.staffing import Assignment, Duty
from app.workflow.core.conflicts import Clause, Person, conflicted_ids, eligible
from app.workflow.core.gaps import Gap

# An alias, since a caller may be asking about the person of another assignment.
_StandIn = sa.orm.aliased(Assignment)


def chair_ids_of(proposal: Proposal) -> set[int]:
    """The stand-in if there is one, and else the round's chairs."""
    stand_ins = {a.user_id for a in proposal.assignments if a.duty == Duty.CHAIR and not a.ended_at}
    return stand_ins or {each.user_id for each in proposal.round.members if each.seat == Seat.CHAIR}


def chairs(user_id: Person) -> Clause:
    return _any_chair(lambda chair_id: chair_id == user_id)


def has_no_chair() -> Clause:
    """Whether none of its chairs can act."""
    return ~_any_chair(eligible)


def _any_chair(is_wanted: Callable[[sa.SQLColumnExpression[int]], Clause]) -> Clause:
    stands_in = (
        (_StandIn.proposal_id == Proposal.id)
        & (_StandIn.duty == Duty.CHAIR)
        & _StandIn.ended_at.is_(None)
    )
    is_seated = (Member.round_id == Proposal.round_id) & (Member.seat == Seat.CHAIR)
    return _any(_StandIn, stands_in, is_wanted(_StandIn.user_id)) | (
        ~_any(_StandIn, stands_in) & _any(Member, is_seated, is_wanted(Member.user_id))
    )


def judges_of(cycle: Cycle) -> set[int]:
    """Everyone who read or chaired in a cycle. Co-chairs may have shared the chair's work."""
    chaired: list[Recommendation | Ruling | Feedback | Vote] = [
        *cycle.recommendations,
        *cycle.rulings,
        *cycle.feedback,
        *cycle.votes,
    ]
    return {
        *(each.user_id for each in cycle.proposal.assignments if each.cycle_number == cycle.number),
        *(each.created_by_id for each in chaired),
        *(each.settled_by_id for each in cycle.concerns if each.settled_by_id),
    }


def independence_gaps(cycle: Cycle, officer: User) -> list[Gap]:
    if officer.id in conflicted_ids(cycle.proposal):
        return [Gap("The officer who decided is in conflict.")]
    voters = (voter for vote in cycle.votes for voter in vote.ballots)
    if officer.id in {*judges_of(cycle), *voters, *chair_ids_of(cycle.proposal)}:
        return [Gap("Another officer must decide: this one chaired or read it, or voted on it.")]
    return []


def took_part(user_id: Person) -> Clause:
    """Whether a person chairs the current cycle, or has read, chaired or voted in it."""
    assigned = (Assignment.proposal_id == Proposal.id) & (Assignment.user_id == user_id)
    return sa.or_(
        _any(Assignment, assigned, Assignment.cycle_number == Cycle.number),
        chairs(user_id),
        _any(Vote, Vote.cycle_id == Cycle.id, has_ballot(Vote.ballots, user_id)),
        _any(Concern, Concern.cycle_id == Cycle.id, Concern.settled_by_id == user_id),
        *(
            _any(work, work.cycle_id == Cycle.id, work.created_by_id == user_id)
            for work in (Recommendation, Ruling, Feedback, Vote)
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
