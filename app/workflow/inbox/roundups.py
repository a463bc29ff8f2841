"""Reminding chairs and officers. They have many tasks, so they get one mail, and seldom."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from app.models.accounts import User
from app.models.base import now
from app.models.rounds import Member, Seat
from app.models.staffing import Assignment, Duty
from app.services.database import db
from app.workflow.core.access import Right
from app.workflow.core.outbox import is_mail_on
from app.workflow.inbox.daily import DAILY_AT, daily_zone
from app.workflow.inbox.owing import Owed, owed_by
from app.workflow.inbox.reminders import give_reminders, reminder_of

_MONDAY = 0
_NEAR = timedelta(days=2)


def round_up() -> None:
    """Call it hourly. It acts in the hour before the daily mail, so as to be part of that."""
    local = now().astimezone(daily_zone())
    is_time = is_mail_on() and local.hour == DAILY_AT.hour - 1
    if is_time and (due := list(_reminders(local))):
        give_reminders(due)


def _reminders(local: datetime) -> Iterator[dict[str, Any]]:
    for right, holds in (
        (Right.CHAIR, User.id.in_(_chairs()) | _stands_in(Duty.CHAIR)),
        (Right.DECIDE, User.is_officer | _stands_in(Duty.OFFICER)),
    ):
        for user in db.session.scalars(sa.select(User).where(User.active, holds)).all():
            for owed in owed_by(user, right):
                if occasion := _occasion(owed, local):
                    yield reminder_of(owed, user.id, right, occasion)


def _occasion(owed: Owed, local: datetime) -> str | None:
    # An award's dates are days, and have the same reminders for everyone.
    if owed.due_at and owed.rule.due_on is None and local < owed.due_at < local + _NEAR:
        return f"{owed.due_at.timestamp():.0f}/near"
    return local.date().isoformat() if local.weekday() == _MONDAY else None


def _chairs() -> sa.Select[int]:
    return sa.select(Member.user_id).filter_by(seat=Seat.CHAIR)


def _stands_in(duty: Duty) -> sa.ColumnElement[bool]:
    return User.id.in_(sa.select(Assignment.user_id).filter_by(duty=duty, ended_at=None))
