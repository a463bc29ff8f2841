"""Which mail leaves next, and when a failed one is tried again. All of it runs under `LOCK`."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from sqlalchemy import bindparam, exists, func, select, update

from app.models.accounts import User
from app.models.core import Job, JobState, Mail, MailPriority, MailPurpose, MailState
from app.models.inbox import Notice
from app.services import locks
from app.services.application import current_settings
from app.services.database import db
from app.workflow.core.access import Clause
from app.workflow.core.outbox import ASKED_FOR, JOB_NAME, wake_sender

LOCK = locks.on_name("mail")
# After a mail, further ones to that address gather for this long and then go together.
QUIET_TIME = timedelta(minutes=5)
_MINUTE = 60
# Soon at first, then hourly for three days, which outlasts a weekend.
RETRY_SECONDS = (10, 30, *(minutes * _MINUTE for minutes in (1, 2, 5, 10, 20, 30, *[60] * 72)))
# The rest of a cap is kept for mail that someone waits for, which the cap never holds back.
_USABLE_PERCENT = 80

WAITING = Mail.state == MailState.WAITING
_SENDING = Mail.state == MailState.SENDING
_AWAITED = Mail.priority == MailPriority.AWAITED


def change(which: Clause, **values: object) -> None:
    db.session.connection().execute(update(Mail).where(which).values(**values))


def is_another_sending(job_id: int, *, was_cut_off: bool) -> bool:
    """Only one job holds mail at a time. It looks for more before it ends, so others need not."""
    is_held = exists().where(Job.id == Mail.job_id, Job.state == JobState.WAITING)
    abandoned = ~is_held | (Mail.job_id == job_id) if was_cut_off else ~is_held
    change(_SENDING & abandoned, state=MailState.WAITING)
    return db.session.execute(select(exists().where(_SENDING))).scalar_one()


def due_mail(moment: datetime, most: int) -> list[Mail]:
    in_order = select(Mail).order_by(Mail.priority, Mail.due_at, Mail.id).limit(most)
    due = in_order.where(WAITING, Mail.due_at <= moment)
    room, _ = _room(moment)
    return [
        mail
        for place, mail in enumerate(db.session.scalars(due))
        if room is None or place < room or mail.priority == MailPriority.AWAITED
    ]


def _room(moment: datetime) -> tuple[int | None, datetime]:
    """How many mails the caps allow now, and from when they allow any."""
    settings, rooms, free_at = current_settings(), [], moment
    for cap, period in (
        (settings.mail_per_minute, timedelta(minutes=1)),
        (settings.mail_per_day, timedelta(days=1)),
    ):
        if cap:
            usable, recent = max(1, cap * _USABLE_PERCENT // 100), Mail.sent_at > moment - period
            rooms.append(usable - (db.session.scalar(select(func.count()).where(recent)) or 0))
            latest = select(Mail.sent_at).where(recent).order_by(Mail.sent_at.desc())
            if filled_at := db.session.scalar(latest.offset(usable - 1).limit(1)):
                free_at = max(free_at, filled_at + period)
    return min(rooms, default=None), free_at


def claim(due: Sequence[Mail], job_id: int, moment: datetime) -> list[Mail]:
    """Take those that may leave now, one to an address. The rest wait out the quiet time."""
    people = select(User.id, User.email).where(User.id.in_({mail.user_id for mail in due}))
    addresses: dict[int | None, str] = dict(db.session.execute(people).all())
    for mail in due:
        mail.address = addresses.get(mail.user_id, mail.address)
    last_sent = _last_sent({mail.address for mail in due})
    claimed: dict[str, Mail] = {}
    for mail in due:
        quiet_until = last_sent[mail.address] + QUIET_TIME if mail.address in last_sent else moment
        if quiet_until > moment and _keeps_quiet_time(mail):
            mail.due_at = quiet_until
        elif mail.address not in claimed:
            mail.state, mail.job_id = MailState.SENDING, job_id
            claimed[mail.address] = mail
    _merge_into(mails := list(claimed.values()))
    return mails


def _keeps_quiet_time(mail: Mail) -> bool:
    if mail.purpose == MailPurpose.INVITATION:
        return mail.priority != MailPriority.AWAITED
    return mail.purpose not in ASKED_FOR


def _last_sent(addresses: Iterable[str]) -> dict[str, datetime]:
    sent = select(Mail.address, func.max(Mail.sent_at)).group_by(Mail.address)
    to_them = sent.where(Mail.address.in_(addresses), Mail.purpose.not_in(ASKED_FOR))
    return {address: at for address, at in db.session.execute(to_them) if at}


def _merge_into(mails: Sequence[Mail]) -> None:
    """Each takes the place of any unsent mail that would say the same, and takes its notices."""
    heirs = {(m.purpose, m.address, m.user_id): m for m in mails if m.purpose not in ASKED_FOR}
    to_them = select(Mail).where(Mail.address.in_({mail.address for mail in heirs.values()}))
    # Said this way round, it has SQLite use the index of addresses.
    unsent = Mail.state.not_in((MailState.SENDING, MailState.SENT, MailState.DROPPED))
    moves: list[tuple[Mail, int | None]] = [(mail, None) for mail in heirs.values()]
    for other in db.session.scalars(to_them.where(unsent)).all():
        if heir := heirs.get((other.purpose, other.address, other.user_id)):
            other.state, other.error = MailState.DROPPED, ""
            moves.append((heir, other.id))
    # This comes last, so that the notices of every mail that was dropped above are seen.
    if rows := [{"person": m.user_id, "old": old, "new": m.id} for m, old in moves if m.user_id]:
        theirs = (Notice.user_id == bindparam("person"), Notice.is_for_mail)
        held = Notice.mail_id.is_not_distinct_from(bindparam("old"))
        move = update(Notice).where(*theirs, held).values(mail_id=bindparam("new"))
        db.session.connection().execute(move, rows)


def postpone(which: Clause, error: str, moment: datetime) -> None:
    """Count a failed attempt against each, and give up those that have had all theirs."""
    counts = select(Mail.failures).where(which).distinct().order_by(Mail.failures.desc())
    for failures in db.session.scalars(counts).all():
        later: dict[str, object] = {"state": MailState.FAILED}
        if failures < len(RETRY_SECONDS):
            due_at = moment + timedelta(seconds=RETRY_SECONDS[failures])
            later = {"state": MailState.WAITING, "due_at": due_at}
        change(which & (Mail.failures == failures), failures=failures + 1, error=error, **later)


def wake_for_the_rest(job_id: int, moment: datetime) -> None:
    first = select(func.min(Mail.due_at)).where(WAITING)
    if (due_at := db.session.scalar(first)) is None:
        return
    at = max(due_at, _room(moment)[1])
    at = min(at, db.session.scalar(first.where(_AWAITED)) or at)
    unbegun = (Job.state == JobState.WAITING, Job.worker_id.is_(None), Job.id != job_id)
    in_time = exists().where(*unbegun, Job.name == JOB_NAME, Job.due_at <= at)
    if not db.session.scalar(select(in_time)):
        wake_sender(at)
