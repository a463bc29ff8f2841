"""Rounds, and the people who serve in them."""

from dataclasses import dataclass, fields
from datetime import datetime
from decimal import Decimal
from itertools import pairwise
from zoneinfo import available_timezones

from sqlalchemy import exists, select

from app.errors import InputError, NotFound
from app.models.accounts import Office, User
from app.models.base import now
from app.models.proposals import Proposal
from app.models.rounds import Member, Policy, Round, Seat
from app.services.database import db, operation
from app.services.templating import words
from app.workflow.access import require_office
from app.workflow.accounts import Invited, invite
from app.workflow.history import record_event
from app.workflow.versions import next_version

_DATES_IN_ORDER = {
    "opens_at": "the round opens",
    "proposals_due_at": "proposals are due",
    "merit_due_at": "merit reviews are due",
    "evidence_due_at": "evidence is due",
    "reviews_due_at": "the panel's reviews are due",
}


@dataclass(frozen=True)
class RoundSettings:
    name: str
    description: str
    time_zone: str
    currency: str
    budget: Decimal
    opens_at: datetime
    proposals_due_at: datetime
    merit_due_at: datetime
    evidence_due_at: datetime
    reviews_due_at: datetime
    merit_reviews_needed: int
    policy: Policy

    @classmethod
    def of(cls, round_: Round) -> "RoundSettings":
        return cls(**{field.name: getattr(round_, field.name) for field in fields(cls)})


def open_rounds() -> list[Round]:
    is_open = (Round.opens_at <= now()) & (Round.proposals_due_at > now())
    return list(db.session.scalars(select(Round).where(is_open).order_by(Round.proposals_due_at)))


def list_rounds(actor: User) -> list[Round]:
    require_office(actor, Office.OFFICER, Office.AUDITOR)
    return list(db.session.scalars(select(Round).order_by(Round.opens_at.desc())))


def get_round(actor: User, round_id: int, *, to_change: bool = False) -> Round:
    require_office(actor, Office.OFFICER, *(() if to_change else (Office.AUDITOR,)))
    if (round_ := db.session.get(Round, round_id)) is None:
        raise NotFound
    return round_


@operation
def create_round(actor: User, settings: RoundSettings) -> Round:
    require_office(actor, Office.OFFICER)
    _check(settings)
    round_ = Round(**vars(settings))
    db.session.add(round_)
    db.session.flush()
    record_event(actor, None, "round.created", f"Created {round_.name}", round_id=round_.id)
    return round_


@operation
def update_round(actor: User, round_id: int, settings: RoundSettings, version: int) -> None:
    round_ = get_round(actor, round_id, to_change=True)
    _check(settings)
    has_proposals = select(exists().where(Proposal.round_id == round_id))
    if settings.currency != round_.currency and db.session.scalar(has_proposals):
        raise InputError("The currency cannot change once there are proposals.", field="currency")
    round_.version = next_version(round_.version, version, RoundSettings.of(round_), settings)
    for name, value in vars(settings).items():
        setattr(round_, name, value)
    record_event(actor, None, "round.changed", f"Changed {round_.name}", round_id=round_.id)


def _check(settings: RoundSettings) -> None:
    if settings.time_zone not in available_timezones():
        raise InputError(f"“{settings.time_zone}” is not a time zone.", field="time_zone")
    for earlier, later in pairwise(_DATES_IN_ORDER):
        if getattr(settings, later) < getattr(settings, earlier):
            raise InputError(f"This cannot be before {_DATES_IN_ORDER[earlier]}.", field=later)
    policy = settings.policy
    if settings.merit_reviews_needed and not policy.criteria:
        raise InputError("Merit reviewers need at least one criterion.", field="criteria")
    if policy.quorum_disciplines > policy.quorum_readers:
        message = "There cannot be more disciplines than readers."
        raise InputError(message, field="quorum_disciplines")


@operation
def add_member(
    actor: User, round_id: int, *, email: str, name: str, seat: Seat, discipline: str = ""
) -> Invited:
    """Seat someone, and invite them if they have no account. A new chair replaces the old."""
    round_ = get_round(actor, round_id, to_change=True)
    on_panel = seat != Seat.MERIT_REVIEWER
    discipline = " ".join(discipline.split())
    if on_panel and not discipline:
        raise InputError("A member of the panel needs a discipline.", field="discipline")
    invited = invite(actor, email, name)
    member = None
    for each in round_.members:
        if each.user_id == invited.user.id and (each.seat != Seat.MERIT_REVIEWER) == on_panel:
            member = each
        elif seat == each.seat == Seat.CHAIR:
            each.seat = Seat.PANELIST
    if member is None:
        member = Member(user=invited.user)
        round_.members.append(member)
    member.seat, member.discipline = seat, discipline
    summary = f"Made {invited.user.name} a {words(seat).lower()} of {round_.name}"
    record_event(actor, None, "round.member_added", summary, round_id=round_id)
    return invited


@operation
def remove_member(actor: User, round_id: int, member_id: int) -> None:
    """They get no new work. What they are already assigned stays theirs until it is ended."""
    round_ = get_round(actor, round_id, to_change=True)
    member = next((each for each in round_.members if each.id == member_id), None)
    if member is None:
        raise NotFound
    db.session.delete(member)
    summary = f"Removed {member.user.name} from {round_.name}"
    record_event(actor, None, "round.member_removed", summary, round_id=round_id)
