"""The invitation to a seat: who gives it, what it asks, and the link by which it is declined."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

import sqlalchemy as sa
from flask import current_app
from itsdangerous import BadData, URLSafeSerializer
from sqlalchemy.orm import joinedload

from app.errors import NotFound
from app.models.accounts import Office, User
from app.models.base import now
from app.models.proposals import Proposal, ProposalState
from app.models.rounds import Member, Seat
from app.services.database import db
from app.services.templating import counted, moment
from app.workflow.accounts.invitations import INVITATION_LIFE
from app.workflow.core.access import PERSON, Identity, Right, visible_to

ROLES = {Seat.MERIT_REVIEWER: "a merit reviewer", Seat.PANELIST: "a panelist", Seat.CHAIR: "chair"}


@dataclass(frozen=True)
class SeatInvitation:
    member: Member
    # These three are sentences.
    offer: str
    work: str
    date: str
    token: str


def seats_held(user_ids: Collection[int]) -> list[Member]:
    held = sa.select(Member).where(Member.user_id.in_(user_ids)).order_by(Member.id)
    return list(db.session.scalars(held.options(joinedload(Member.round))))


def inviter_of(invited: Member | User) -> User | None:
    return db.session.get(User, invited.inviter_id) if invited.inviter_id else None


def invitation_to(member: Member) -> SeatInvitation:
    round_, inviter = member.round, inviter_of(member)
    invites = f"{inviter.name} invites you" if inviter else "You are invited"
    offer = f"{invites} to serve as {ROLES[member.seat]} in {round_.name}."
    what, due_at = "The panel's reviews", round_.reviews_due_at
    if member.seat == Seat.MERIT_REVIEWER:
        what, due_at = "Scores", round_.merit_due_at
    date = f"{what} {'are' if due_at > now() else 'were'} due by {moment(due_at, round_.zone)}."
    return SeatInvitation(member, offer, _work(member), date, _serializer().dumps(_marks(member)))


def _work(member: Member) -> str:
    round_, user = member.round, member.user
    is_merit = member.seat == Seat.MERIT_REVIEWER
    each = round_.merit_reviews_needed if is_merit else round_.policy.quorum_readers
    job = {
        Seat.MERIT_REVIEWER: f"You score proposals on merit. Each gets {counted(each, 'review')}.",
        Seat.PANELIST: "You read proposals for their risks to society, and write a review of each. "
        f"Each has at least {each} readers.",
        Seat.CHAIR: f"You give each proposal at least {each} readers, pass their feedback to its "
        "team, and recommend an outcome.",
    }[member.seat]
    values = {"person": user.id, "round_id": round_.id}
    proposals, people = db.session.execute(_counts(user.offices, is_merit), values).one()
    if not proposals:
        stage = "is waiting to be scored" if is_merit else "has reached the panel"
        return f"{job} How many there will be is not known, since none {stage} yet."
    so_far = (
        f"{job} So far there {'is' if proposals == 1 else 'are'} {counted(proposals, 'proposal')}"
    )
    if member.seat == Seat.CHAIR or people < each:
        return f"{so_far}."
    share = -(-proposals * each // people)
    among = counted(people, "merit reviewer" if is_merit else "panelist")
    return f"{so_far} and {among}, so an even share is up to {share:,}."


@lru_cache
def _counts(offices: frozenset[Office], is_merit: bool) -> sa.Select[int, int]:
    """The proposals at that stage which the person may know of, and the people to share them."""
    round_id, count = sa.bindparam("round_id", type_=sa.Integer), sa.func.count()
    state = ProposalState.SUBMITTED if is_merit else ProposalState.SELECTED
    known = visible_to(Identity(PERSON, offices), Right.DECLARE_NO_CONFLICT)
    proposals = sa.select(count).where(
        Proposal.round_id == round_id, Proposal.state == state, known
    )
    seats = [seat for seat in Seat if (seat == Seat.MERIT_REVIEWER) == is_merit]
    people = sa.select(count).join_from(Member, Member.user).where(User.active)
    people = people.where(Member.round_id == round_id, Member.seat.in_(seats))
    return sa.select(proposals.scalar_subquery(), people.scalar_subquery())


def seat_behind(token: str, visitor: User | None) -> Member | None:
    """None once the seat is gone. A link that has grown old needs its owner to be signed in."""
    try:
        marks = _serializer().loads(token)
    except BadData as error:
        raise NotFound from error
    member_id, user_id, _ = marks
    member = db.session.get(Member, member_id)
    if member is None or member.user_id != user_id:
        return None
    is_fresh = member.invited_at is not None and now() < member.invited_at + INVITATION_LIFE
    if marks != _marks(member) or not member.user.active:
        raise NotFound
    if member.user.password and not (is_fresh or (visitor and visitor.id == user_id)):
        raise NotFound
    return member


def _marks(member: Member) -> list[int]:
    """With the time, a link to an earlier seat cannot give up a later one."""
    at = int(member.invited_at.timestamp() * 1000) if member.invited_at else 0
    return [member.id, member.user_id, at]


def _serializer() -> URLSafeSerializer:
    return URLSafeSerializer(current_app.config["SECRET_KEY"], salt="seat")
