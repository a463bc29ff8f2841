"""Who may be told. For a proposal, the one rule of visibility decides."""

from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache
from typing import Any, cast

import sqlalchemy as sa

from app.models.accounts import Office, User
from app.models.base import now
from app.models.inbox import Notice
from app.models.proposals import Collaborator, Proposal
from app.models.rounds import Member, Seat
from app.models.staffing import Assignment, Duty
from app.services.among import among
from app.services.database import db
from app.workflow.core.access import GRANTS, PERSON, TEAM, Clause, Identity, Right, visible_to
from app.workflow.core.notices import Group

# A proposal's number, and a person's id.
Pair = tuple[int, int]

CHOSEN = among(Proposal.id, sa.bindparam("numbers"))
_PANEL_SEATS = (Member.seat == Seat.PANELIST) | (Member.seat == Seat.CHAIR)


def _assigned(duty: Duty) -> sa.Select[int, int]:
    return (
        sa.select(Proposal.id, Assignment.user_id)
        .join(Proposal.assignments)
        .where(Assignment.duty == duty, Assignment.ended_at.is_(None))
    )


def _seated(seat: Clause) -> sa.Select[int, int]:
    in_round = Member.round_id == Proposal.round_id
    return sa.select(Proposal.id, Member.user_id).join(Member, in_round).where(seat)


def _in_office(holds: sa.SQLColumnExpression[bool]) -> sa.Select[int, int]:
    return sa.select(Proposal.id, User.id).join_from(Proposal, User, sa.true()).where(holds)


_PIS = sa.select(Proposal.id, Proposal.pi_id)

# The rights for which people are told, and where to look for those who might hold each.
_CANDIDATES: dict[Right, tuple[sa.Select[int, Any], ...]] = {
    Right.EDIT: (_PIS, sa.select(Proposal.id, Collaborator.user_id).join(Proposal.collaborators)),
    Right.LEAD: (_PIS,),
    Right.SCORE: (_assigned(Duty.MERIT_REVIEWER),),
    Right.REVIEW: (_assigned(Duty.READER),),
    Right.ATTEND: (_seated(_PANEL_SEATS), _assigned(Duty.READER), _assigned(Duty.CHAIR)),
    Right.CHAIR: (_seated(Member.seat == Seat.CHAIR), _assigned(Duty.CHAIR)),
    Right.DECIDE: (_in_office(User.is_officer), _assigned(Duty.OFFICER)),
    Right.PAY: (_in_office(User.is_finance),),
    # Only for someone whom an event names.
    Right.SEE_TITLE: (),
}


def candidates(right: Right, numbers: Collection[int]) -> set[Pair]:
    return {
        (number, user_id)
        for query in _candidates(right)
        for number, user_id in db.session.execute(query, {"numbers": list(numbers)})
        if user_id
    }


@lru_cache
def _candidates(right: Right) -> list[sa.Select[int, Any]]:
    return [each.where(CHOSEN) for each in _CANDIDATES[right]]


def holders(right: Right, pairs: Collection[Pair], where: Clause | None = None) -> set[Pair]:
    """Those of the pairs in which the person holds the right.

    `where` may name the proposal, its round, its current cycle, `PERSON` and the parameter `now`.
    """
    if not pairs:
        return set()
    if where is None and GRANTS[right] <= TEAM:
        numbers = {"numbers": list({number for number, _ in pairs})}
        rows = db.session.execute(_held_in_teams(right), numbers)
        return {(number, user_id) for number, user_id in rows}.intersection(pairs)
    numbers_of = defaultdict(list)
    for number, user_id in pairs:
        numbers_of[user_id].append(number)
    people = db.session.scalars(sa.select(User).where(User.id.in_(numbers_of), User.active)).all()
    return {
        (number, user.id)
        for user in people
        for number in db.session.connection().scalars(
            _held(user.offices, right, where),
            {"person": user.id, "numbers": numbers_of[user.id], "now": now()},
        )
    }


@lru_cache
def _held_in_teams(right: Right) -> sa.CompoundSelect[int, int]:
    """Each proposal has people of its own, so a query for each person would take thousands."""
    holds = User.active & visible_to(Identity(cast(int, User.id), frozenset()), right)
    people = (each.join(User, User.id == each.selected_columns[1]) for each in _candidates(right))
    return sa.union_all(*(each.where(holds) for each in people))


@lru_cache(maxsize=256)
def _held(offices: frozenset[Office], right: Right, where: Clause | None) -> sa.Select[int]:
    held = sa.select(Proposal.id).where(CHOSEN, visible_to(Identity(PERSON, offices), right))
    if where is None:
        return held
    return held.join(Proposal.round).outerjoin(Proposal.cycle).where(where)


def members_of(group: Group, round_id: int | None) -> list[int]:
    people = sa.select(User.id).where(User.active)
    if group == Group.PANEL:
        seated = sa.select(Member.user_id).where(Member.round_id == round_id, _PANEL_SEATS)
        return list(db.session.scalars(people.where(User.id.in_(seated))))
    return list(db.session.scalars(people.where(User.is_officer)))


@lru_cache
def is_shown(offices: frozenset[Office]) -> Clause:
    """Whether a notice is one of `PERSON`'s, who still has the standing for which it was given."""
    identity = Identity(PERSON, offices)
    its_proposal = sa.exists().where(Proposal.id == Notice.proposal_id).correlate(Notice)
    seated = sa.exists().where(Member.round_id == Notice.round_id, Member.user_id == PERSON)
    stands: dict[str, Clause] = {
        **{right: its_proposal.where(visible_to(identity, right)) for right in _CANDIDATES},
        Group.PANEL: seated.where(_PANEL_SEATS).correlate(Notice),
        Group.SEATED: seated.correlate(Notice),
        Group.OFFICERS: sa.true() if Office.OFFICER in offices else sa.false(),
        Group.PERSON: sa.true(),
    }
    cases = {str(standing): clause for standing, clause in stands.items()}
    return (Notice.user_id == PERSON) & sa.case(cases, value=Notice.recipients, else_=sa.false())
