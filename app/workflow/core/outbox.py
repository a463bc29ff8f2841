"""The outbox: queueing mail within its limits, and waking the job that sends it."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import func, insert, select

from app.errors import Refusal
from app.models.accounts import User
from app.models.base import now
from app.models.core import Lane, Mail, MailPriority, MailPurpose
from app.services import queue
from app.services.application import current_settings
from app.services.database import db, pending

JOB_NAME = "mail"
# What the address's owner is taken to have asked for, and so gets each time.
ASKED_FOR = (MailPurpose.REGISTRATION, MailPurpose.PASSWORD_RESET)
# The mail that anyone can cause, to an address that need not be theirs.
UNASKED = (*ASKED_FOR, MailPurpose.TEAM_INVITATION)
HOURLY_PER_ADDRESS = 3
DAILY_PER_ADDRESS = 10
HOURLY_IN_ALL = 1000
# A transaction that posts more than this is bulk work, such as an import.
_FEW = 10


class TooMuchMail(Refusal):
    pass


def is_mail_on() -> bool:
    return current_settings().smtp_host is not None


def post(*mails: Mail) -> None:
    """Queue mail in the current transaction, so that none leaves before the commit."""
    rows = [{"purpose": each.purpose, "address": each.address} for each in mails]
    _insert(rows, MailPriority.AWAITED)


def post_notices(user_ids: Collection[int]) -> None:
    """One mail for each person, which will carry whatever notices they have when it leaves."""
    people = select(User.id, User.email).where(User.id.in_(user_ids)).order_by(User.id)
    rows = [
        {"purpose": MailPurpose.NOTICES, "address": address, "user_id": user_id}
        for user_id, address in db.session.execute(people)
    ]
    _insert(rows, MailPriority.USUAL)


def _insert(rows: list[dict[str, Any]], priority: MailPriority) -> None:
    """It changes no row, so that on PostgreSQL neither the sender nor another poster waits."""
    if not rows:
        return
    earlier = pending(db.session).get("mails", 0)
    pending(db.session)["mails"] = posted = earlier + len(rows)
    moment, priority = now(), priority if posted <= _FEW else MailPriority.BULK
    shared = insert(Mail).values(priority=priority, created_at=moment, due_at=moment)
    db.session.connection().execute(shared, rows)
    if not earlier:
        wake_sender(moment)


def wake_sender(at: datetime) -> None:
    job = queue.enqueue(JOB_NAME, None, Lane.MAIL, delay_seconds=(at - now()).total_seconds())
    # It marks the mail that it takes with its own id, and so must be told that.
    job.subject_id = job.id


def post_unasked(purpose: MailPurpose, address: str) -> None:
    """Past an address's limit, nothing is sent and nothing is said."""
    hour, day = timedelta(hours=1), timedelta(days=1)
    if _count_unasked(hour) >= HOURLY_IN_ALL:
        raise TooMuchMail(
            f"The limit of {HOURLY_IN_ALL:,} such mails an hour is reached. Try again later."
        )
    if (
        _count_unasked(hour, address=address) < HOURLY_PER_ADDRESS
        and _count_unasked(day, address=address) < DAILY_PER_ADDRESS
    ):
        post(Mail(purpose=purpose, address=address))


def _count_unasked(period: timedelta, **to: str) -> int:
    recent = (Mail.purpose.in_(UNASKED), Mail.created_at > now() - period)
    counted = select(func.count()).select_from(Mail).filter_by(**to).where(*recent)
    return db.session.execute(counted).scalar_one()
