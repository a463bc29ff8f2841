"""The outbox: queueing mail within its limits, and what an admin can do about failures."""

from collections.abc import Collection
from datetime import timedelta

from sqlalchemy import Select, func, select
from sqlalchemy.orm import contains_eager

from app.errors import NotFound, Refusal
from app.models.accounts import Office, User
from app.models.base import now
from app.models.core import Job, JobState, Lane, Mail, MailPurpose
from app.services import queue
from app.services.application import current_settings
from app.services.database import db, operation
from app.workflow.core.access import require_office

# After a mail of notices, further ones gather for this long and then go together.
QUIET_TIME = timedelta(minutes=5)
# The mail that anyone can cause, to an address that need not be theirs.
UNASKED = (MailPurpose.REGISTRATION, MailPurpose.PASSWORD_RESET, MailPurpose.TEAM_INVITATION)
HOURLY_PER_ADDRESS = 3
DAILY_PER_ADDRESS = 10
HOURLY_IN_ALL = 1000
_LISTED = 200


class TooMuchMail(Refusal):
    pass


def is_mail_on() -> bool:
    return current_settings().smtp_host is not None


def post(*mails: Mail) -> None:
    """Queue mail in the current transaction, so that none leaves before the commit."""
    db.session.add_all(mails)
    db.session.flush()
    for mail in mails:
        delay = (mail.due_at - now()).total_seconds()
        queue.enqueue("mail", mail.id, Lane.MAIL, delay_seconds=delay)


def post_notices(user_ids: Collection[int]) -> None:
    """One mail for each person, which will carry whatever notices they have when it leaves."""
    latest = select(func.max(Mail.due_at)).where(Mail.user_id == User.id).scalar_subquery()
    people = select(User.id, User.email, latest).where(User.id.in_(user_ids)).order_by(User.id)
    mails = []
    for user_id, address, last_due_at in db.session.execute(people).all():
        due_at = now()
        if last_due_at:
            due_at = last_due_at if last_due_at > due_at else max(due_at, last_due_at + QUIET_TIME)
        mails.append(
            Mail(purpose=MailPurpose.NOTICES, address=address, user_id=user_id, due_at=due_at)
        )
    post(*mails)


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


def undelivered_mail(actor: User) -> list[Mail]:
    """Mail that was given up, or is waiting to be tried again, newest first."""
    require_office(actor, Office.ADMIN)
    return list(db.session.scalars(_undelivered().order_by(Mail.id.desc()).limit(_LISTED)))


@operation
def retry_mail(actor: User, mail_id: int | None = None) -> int:
    """Try one undelivered mail again now, or all of them. Returns how many."""
    require_office(actor, Office.ADMIN)
    chosen = _undelivered() if mail_id is None else _undelivered().where(Mail.id == mail_id)
    mails = db.session.scalars(chosen.order_by(Mail.id)).all()
    if mail_id is not None and not mails:
        raise NotFound
    for mail in mails:
        if mail.job.state == JobState.FAILED:
            queue.retry(mail.job)
        elif mail.job.worker_id is None:
            queue.queue_attempt(mail.job)
    return len(mails)


def _undelivered() -> Select[Mail]:
    with_job = select(Mail).join(Mail.job).options(contains_eager(Mail.job))
    return with_job.where(Job.state.in_((JobState.WAITING, JobState.FAILED)), Job.error != "")
