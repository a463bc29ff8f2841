"""Rounds, and the people who serve in them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import cache
from itertools import pairwise
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from sqlalchemy import exists, select

from app.errors import InputError
from app.models.accounts import Office, User
from app.models.base import now
from app.models.proposals import Proposal
from app.models.rounds import Policy, Round
from app.services.arrival import arrived_at
from app.services.database import db, operation
from app.services.templating import moment
from app.workflow.core.access import get_round, require_office
from app.workflow.core.history import record_event
from app.workflow.core.tags import Tag
from app.workflow.core.validation import require_reason
from app.workflow.rounds.deadlines import DEADLINES, follow_round, require_later
from app.workflow.rounds.members import seat_member

_DATES_IN_ORDER = {
    "opens_at": "the round opens",
    "proposals_due_at": "proposals are due",
    "merit_due_at": "merit reviews are due",
    "evidence_due_at": "evidence is due",
    "reviews_due_at": "the panel's reviews are due",
}
# Whole weeks, so that a deadline keeps its day of the week.
_A_YEAR = timedelta(weeks=52)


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
    def of(cls, round_: Round) -> RoundSettings:
        return cls(**{field.name: getattr(round_, field.name) for field in fields(cls)})

    def shifted(self, names: Iterable[str], delay: timedelta) -> RoundSettings:
        """With some dates later on the round's own clock, whatever the clocks do meanwhile."""
        zone = ZoneInfo(self.time_zone)
        moved: dict[str, Any] = {
            name: (getattr(self, name).astimezone(zone) + delay).replace(fold=1).astimezone(UTC)
            for name in names
        }
        return replace(self, **moved)


@cache
def time_zones() -> set[str]:
    return available_timezones()


def open_rounds() -> list[Round]:
    is_open = (Round.opens_at <= now()) & (Round.proposals_due_at > arrived_at())
    return list(db.session.scalars(select(Round).where(is_open).order_by(Round.proposals_due_at)))


def list_rounds(actor: User) -> list[Round]:
    require_office(actor, Office.OFFICER, Office.AUDITOR)
    return list(db.session.scalars(select(Round).order_by(Round.opens_at.desc())))


@operation
def create_round(actor: User, settings: RoundSettings) -> Round:
    require_office(actor, Office.OFFICER)
    _check(settings)
    round_ = Round(**vars(settings))
    db.session.add(round_)
    db.session.flush()
    record_event(actor, None, Tag.ROUND_CREATED, f"Created {round_.name}", round_id=round_.id)
    return round_


def next_years(round_: Round) -> RoundSettings:
    """The settings from which a copy starts."""
    years = max(1, (now() - round_.proposals_due_at) // _A_YEAR + 1)
    settings = RoundSettings.of(round_).shifted(_DATES_IN_ORDER, years * _A_YEAR)
    name = re.sub(r"\b20\d\d\b", lambda year: str(int(year[0]) + years), round_.name)
    return replace(settings, name=name if name != round_.name else f"{name} (copy)")


@operation
def copy_round(actor: User, round_id: int, settings: RoundSettings, *, with_people: bool) -> Round:
    earlier = get_round(actor, round_id, to_change=True)
    round_ = create_round(actor, settings)
    for member in earlier.members if with_people else ():
        if member.user.active:
            seat_member(actor, round_, member.user, member.seat, member.discipline)
    return round_


@operation
def update_round(actor: User, round_id: int, settings: RoundSettings) -> None:
    round_ = get_round(actor, round_id, to_change=True)
    _check(settings)
    has_proposals = select(exists().where(Proposal.round_id == round_id))
    if settings.currency != round_.currency and db.session.scalar(has_proposals):
        raise InputError("The currency cannot change once there are proposals.", field="currency")
    _apply(actor, round_, settings, "The round's dates were changed.")
    record_event(actor, None, Tag.ROUND_CHANGED, f"Changed {round_.name}", round_id=round_.id)


@operation
def extend_round(
    actor: User, round_id: int, deadline: str, until: datetime, reason: str, *, move_later: bool
) -> None:
    """Extend one of the `DEADLINES` for everyone, and if asked the later ones by as many days."""
    round_ = get_round(actor, round_id, to_change=True)
    require_reason(reason)
    due_at, zone = getattr(round_, deadline), round_.zone
    require_later(round_, until, due_at)
    later = list(DEADLINES)[list(DEADLINES).index(deadline) + 1 :]
    delay = until.astimezone(zone).date() - due_at.astimezone(zone).date()
    settings = RoundSettings.of(round_).shifted(later if move_later else (), delay)
    if later and getattr(settings, later[0]) < until:
        message = f"That is after {_DATES_IN_ORDER[later[0]]}. Move the later deadlines too."
        raise InputError(message, field="until")
    extension: dict[str, Any] = {deadline: until}
    _apply(actor, round_, replace(settings, **extension), reason)
    summary = f"{DEADLINES[deadline]} of {round_.name}: extended to {moment(until, zone)}: {reason}"
    facts = {"deadline": deadline, "due_at": until.astimezone(UTC).isoformat(), "reason": reason}
    record_event(actor, None, Tag.ROUND_EXTENDED, summary, round_id=round_id, **facts)


def _apply(actor: User, round_: Round, settings: RoundSettings, reason: str) -> None:
    before = {name: getattr(round_, name) for name in DEADLINES}
    moved = {name: due_at for name, due_at in before.items() if due_at != getattr(settings, name)}
    for name, value in vars(settings).items():
        setattr(round_, name, value)
    follow_round(actor, round_, moved, reason)


def _check(settings: RoundSettings) -> None:
    if settings.time_zone not in time_zones():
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
