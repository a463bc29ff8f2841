"""The rounds in which a person serves."""

from collections import defaultdict

import sqlalchemy as sa

from app.models.accounts import User
from app.models.rounds import Member, Round, Seat
from app.services.database import db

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
