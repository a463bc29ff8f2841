"""The people who serve in a round."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from app.errors import InputError, NotFound
from app.models.accounts import User
from app.models.base import now
from app.models.rounds import Member, Round, Seat
from app.services.database import db, operation
from app.services.templating import words
from app.workflow.accounts.invitations import Invited, invite
from app.workflow.core.access import get_round
from app.workflow.core.history import record_event
from app.workflow.core.tags import Tag

_HAS_SEAT = sa.select(sa.exists().where(Member.user_id == sa.bindparam("person")))


def has_seat(actor: User) -> bool:
    return bool(db.session.connection().scalar(_HAS_SEAT, {"person": actor.id}))


def seats_in(actor: User, round_: Round) -> set[Seat]:
    held = sa.select(Member.seat).filter_by(user_id=actor.id, round_id=round_.id)
    return set(db.session.scalars(held))


def seats_of(actor: User) -> dict[Round, list[Seat]]:
    """The latest round first."""
    seats = defaultdict(list)
    for round_, seat in db.session.execute(
        sa.select(Round, Member.seat)
        .join(Round.members)
        .where(Member.user_id == actor.id)
        .order_by(Round.opens_at.desc(), Member.id)
    ):
        seats[round_].append(seat)
    return seats


@operation
def add_member(
    actor: User, round_id: int, *, email: str, name: str, seat: Seat, discipline: str = ""
) -> Invited:
    """Seat someone, and invite them if they have no account. A round may have several chairs."""
    round_ = get_round(actor, round_id, to_change=True)
    discipline = " ".join(discipline.split())
    if seat != Seat.MERIT_REVIEWER and not discipline:
        raise InputError("A member of the panel needs a discipline.", field="discipline")
    invited = invite(actor, email, name)
    seat_member(actor, round_, invited.user, seat, discipline)
    return invited


def place_of(user_id: int, seat: Seat) -> tuple[int, bool]:
    """What a seat would take over. A person has one row for merit, and one for the panel."""
    return user_id, seat == Seat.MERIT_REVIEWER


def seat_member(actor: User, round_: Round, user: User, seat: Seat, discipline: str) -> None:
    seat_members(actor, round_, [(user, seat, discipline)])


def seat_members(actor: User, round_: Round, seatings: Sequence[tuple[User, Seat, str]]) -> None:
    """Each person's seat and discipline. No two may take the same place."""
    members = {place_of(each.user.id, each.seat): each for each in round_.members}
    for user, seat, discipline in seatings:
        if (member := members.get(place_of(user.id, seat))) is None:
            round_.members.append(member := Member(user=user))
        is_new = member.seat != seat
        member.seat, member.discipline = seat, discipline
        if is_new:
            member.inviter_id, member.invited_at = actor.id, now()
        summary = f"Made {user.name} a {words(seat).lower()} of {round_.name}"
        facts: dict[str, Any] = {"round_id": round_.id, "user_id": user.id, "seat": seat}
        record_event(actor, None, Tag.ROUND_MEMBER_ADDED, summary, is_new=is_new, **facts)


@operation
def remove_member(actor: User, round_id: int, member_id: int) -> Member:
    """They get no new work. What they are already assigned stays theirs until it is ended."""
    round_ = get_round(actor, round_id, to_change=True)
    member = next((each for each in round_.members if each.id == member_id), None)
    if member is None:
        raise NotFound
    round_.members.remove(member)
    summary = f"Removed {member.user.name} from {round_.name}"
    record_event(actor, None, Tag.ROUND_MEMBER_REMOVED, summary, round_id=round_id)
    return member
