"""The outbox: queueing mail within its limits, and waking the job that sends it."""

from collections.abc import Collection
from datetime import datetime, timedelta
from itertools import groupby
from operator import attrgetter
from typing import Any

from sqlalchemy import JSON, Select, func, insert, literal, null, select

from app.errors import Refusal
from app.models.accounts import User
from app.models.base import now
from app.models.core import Lane, Mail, MailPriority, MailPurpose
from app.services import queue
from app.services.among import among
from app.services.application import current_settings
from app.services.database import db, is_sqlite, pending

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
    listing = func.json_each if is_sqlite() else func.json_array_elements_text
    for purpose, alike in groupby(mails, attrgetter("purpose")):
        addresses = [mail.address for mail in alike]
        listed = listing(literal(addresses, JSON)).table_valued("value")
        _insert(purpose, select(listed.c.value, null()), len(addresses))


def post_notices(user_ids: Collection[int]) -> None:
    """One mail for each person, which will carry whatever notices they have when it leaves."""
    if user_ids:
        people = select(User.email, User.id).where(among(User.id, user_ids)).order_by(User.id)
        _insert(MailPurpose.NOTICES, people, len(user_ids))


def _insert(purpose: MailPurpose, recipients: Select[Any, Any], count: int) -> None:
    """It changes no row, so that on PostgreSQL neither the sender nor another poster waits."""
    earlier = pending(db.session).get("mails", 0)
    pending(db.session)["mails"] = posted = earlier + count
    priority = MailPriority.USUAL if purpose == MailPurpose.NOTICES else MailPriority.AWAITED
    if posted > _FEW:
        priority = MailPriority.BULK
    rows = recipients.add_columns(literal(purpose.value), literal(priority.value))
    db.session.execute(
        insert(Mail).from_select(["address", "user_id", "purpose", "priority"], rows)
    )
    if not earlier:
        wake_sender(now())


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
