"""Mail that could not be delivered, and what an admin can do about it."""

from typing import NamedTuple

from sqlalchemy import func, select

from app.errors import NotFound
from app.models.accounts import Office, User
from app.models.base import now
from app.models.core import Mail, MailPurpose, MailState
from app.services.database import db, operation
from app.workflow.core.access import Clause, require_office
from app.workflow.core.outbox import wake_sender
from app.workflow.inbox.mail_queue import WAITING, change

_LISTED = 50
# By then it has failed for about ten minutes, which is more than a server's restart.
_TROUBLING_FAILURES = 6

_FAILED = Mail.state == MailState.FAILED
_UNDELIVERED = Mail.state.in_((MailState.WAITING, MailState.FAILED)) & (Mail.error != "")


class MailCounts(NamedTuple):
    queued: int
    retrying: int
    failed: int


def undelivered_mail(actor: User) -> list[Mail]:
    """The newest that were given up, or are waiting to be tried again."""
    require_office(actor, Office.ADMIN)
    newest = select(Mail).where(_UNDELIVERED).order_by(Mail.id.desc())
    return list(db.session.scalars(newest.limit(_LISTED)))


def mail_counts() -> MailCounts:
    first, again = WAITING & (Mail.error == ""), WAITING & (Mail.error != "")
    return MailCounts(_count(first), _count(again), _count(_FAILED))


def mail_to_look_at(actor: User) -> int:
    """For the admin's task on Home."""
    if not actor.is_admin:
        return 0
    return _count(_UNDELIVERED & (_FAILED | (Mail.failures >= _TROUBLING_FAILURES)))


def undelivered_invitation(actor: User, user: User) -> Mail | None:
    """The person's latest invitation, if the attempt to mail it failed."""
    require_office(actor, Office.ADMIN, Office.OFFICER)
    theirs = select(Mail).filter_by(address=user.email, purpose=MailPurpose.INVITATION)
    latest = db.session.scalar(theirs.order_by(Mail.id.desc()).limit(1))
    return latest if latest and latest.error else None


@operation
def retry_mail(actor: User, mail_id: int | None = None) -> None:
    """One undelivered mail, or with None all. What was given up gets all its attempts again."""
    chosen = _chosen(actor, _UNDELIVERED, mail_id)
    change(chosen & _FAILED, state=MailState.WAITING, failures=0)
    change(chosen, due_at=now())
    wake_sender(now())


@operation
def dismiss_mail(actor: User, mail_id: int | None = None) -> None:
    """One that was given up, or with None all. A person's page still shows their invitation."""
    change(_chosen(actor, _FAILED, mail_id), state=MailState.DROPPED)


def _chosen(actor: User, among: Clause, mail_id: int | None) -> Clause:
    require_office(actor, Office.ADMIN)
    if mail_id is None:
        return among
    if not _count(one := among & (Mail.id == mail_id)):
        raise NotFound
    return one


def _count(which: Clause) -> int:
    return db.session.execute(select(func.count(Mail.id)).where(which)).scalar_one()
