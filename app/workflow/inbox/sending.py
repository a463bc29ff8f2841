"""Sending the outbox's mail in batches, over one connection. For the worker.

One short transaction records a batch and takes the next. None is open while the server is asked.
"""

import logging
import threading
import time
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from flask import current_app

from app.models.base import now
from app.models.core import Job, Mail, MailPurpose, MailState
from app.services import smtp
from app.services.application import current_settings
from app.services.database import OUTAGES, db, reason_for, transaction
from app.workflow.accounts.institution import get_institution
from app.workflow.inbox import mail_queue
from app.workflow.inbox.digests import write_notices
from app.workflow.inbox.mail_queue import WAITING, change, postpone
from app.workflow.inbox.mailing import write_ways_in
from app.workflow.inbox.messages import Message

logger = logging.getLogger(__name__)

# A crash can have one batch sent twice, and urgent mail waits for the end of one.
LARGEST_BATCH, _FIRST_BATCH = 25, 5
_LONGEST_BATCH_SECONDS = 1.0
# Leaves SQLite's lock to others between two full batches.
_SHORTEST_BATCH_SECONDS = 0.1
# So many refusals in a row are taken for the server's fault, such as a spent quota.
MOST_REFUSALS = 10
_OUTAGE_PAUSE_SECONDS = 2.0
_STOPPING_SECONDS = 3.0

# A time is that of the daily mail, for which it waits.
_Outcome = MailState | smtp.MailError | datetime


@dataclass
class _Batch:
    mails: list[Mail] = field(default_factory=list)
    # These two are by the mail's id. A message is None if there is nothing left to say.
    messages: dict[int, Message | None] = field(default_factory=dict)
    outcomes: dict[int, _Outcome] = field(default_factory=dict)
    is_full: bool = False
    server_fault: str = ""

    def __post_init__(self) -> None:
        # A transaction begins by expiring the rows, and to read an id from one is then a query.
        self.ids = {mail.id for mail in self.mails}


@dataclass
class _Switch:
    is_stopping: bool = False
    busy: threading.Lock = field(default_factory=threading.Lock)


def send_waiting_mail(job_id: int) -> None:
    with _switch().busy, closing(smtp.Connection(current_settings())) as connection:
        _Sender(job_id, connection).run()


def stop_sending() -> None:
    """Before the worker's process ends: have what was sent recorded, so that none is sent again."""
    switch = _switch()
    switch.is_stopping = True
    switch.busy.acquire(timeout=_STOPPING_SECONDS)


def _switch() -> _Switch:
    switch: _Switch = current_app.extensions.setdefault("mail_switch", _Switch())
    return switch


class _Sender:
    def __init__(self, job_id: int, connection: smtp.Connection) -> None:
        self._job_id, self._connection = job_id, connection
        self._due_at = db.session.get_one(Job, job_id).due_at
        self._size, self._refusals = _FIRST_BATCH, 0
        self._name = self._contact = ""

    def run(self) -> None:
        batch = self._turn(_Batch(), was_cut_off=True)
        while batch:
            began = time.monotonic()
            _write_notices(batch, self._now())
            self._send(batch)
            if batch.is_full:
                time.sleep(max(0, began + _SHORTEST_BATCH_SECONDS - time.monotonic()))
            batch = self._turn(batch, was_cut_off=False)

    def _now(self) -> datetime:
        """A job that runs early, on a host with a slow clock, does what it was queued for."""
        return max(now(), self._due_at)

    def _turn(self, done: _Batch, *, was_cut_off: bool) -> _Batch | None:
        """It outlasts an outage of the database, since only this process knows what was sent."""
        while True:
            try:
                with transaction(mail_queue.LOCK):
                    self._record(done)
                    if mail_queue.is_another_sending(self._job_id, was_cut_off=was_cut_off):
                        return None
                    return self._take(may_go_on=not (done.server_fault or _switch().is_stopping))
            except OUTAGES as error:
                logger.warning("Mail is waiting for the database: %s", reason_for(error))
                # The commit may have gone through.
                was_cut_off = True
                time.sleep(_OUTAGE_PAUSE_SECONDS)

    def _take(self, *, may_go_on: bool) -> _Batch | None:
        moment = self._now()
        if not (may_go_on and (due := mail_queue.due_mail(moment, self._size))):
            mail_queue.wake_for_the_rest(self._job_id, moment)
            return None
        institution = get_institution()
        self._name, self._contact = institution.name, institution.contact_email
        mails = mail_queue.claim(due, self._job_id, moment)
        ways_in = write_ways_in([each for each in mails if each.purpose != MailPurpose.NOTICES])
        return _Batch(mails, ways_in, is_full=len(due) == LARGEST_BATCH)

    def _send(self, batch: _Batch) -> None:
        until = time.monotonic() + _LONGEST_BATCH_SECONDS
        for mail in batch.mails:
            if mail.id in batch.messages:
                batch.outcomes[mail.id] = outcome = self._attempt(mail, batch.messages[mail.id])
                if self._is_servers_fault(outcome):
                    batch.server_fault = str(outcome)
                if batch.server_fault or _switch().is_stopping or time.monotonic() > until:
                    break
        was_cut_short = len(batch.outcomes) < len(batch.mails)
        size = len(batch.outcomes) if was_cut_short else 2 * self._size
        self._size = max(1, min(size, LARGEST_BATCH))

    def _attempt(self, mail: Mail, message: Message | None) -> _Outcome:
        if message is None:
            return MailState.DROPPED
        try:
            body = message.body(self._name)
            self._connection.send(mail.address, message.subject, body, reply_to=self._contact)
        except smtp.MailError as refusal:
            return refusal
        except Exception as failure:
            return _unexpected(mail, failure)
        return MailState.SENT

    def _is_servers_fault(self, outcome: _Outcome) -> bool:
        if outcome == MailState.SENT:
            self._refusals = 0
        elif isinstance(outcome, smtp.Deferred):
            self._refusals += 1
        return self._refusals >= MOST_REFUSALS or type(outcome) is smtp.MailError

    def _record(self, batch: _Batch) -> None:
        moment, outcomes = self._now(), batch.outcomes
        for state, sent_at in ((MailState.SENT, moment), (MailState.DROPPED, None)):
            if ids := [mail_id for mail_id, each in outcomes.items() if each == state]:
                change(Mail.id.in_(ids), state=state, sent_at=sent_at, error="")
        if untried := batch.ids - outcomes.keys():
            change(Mail.id.in_(untried), state=MailState.WAITING)
        if batch.server_fault:
            logger.warning("The mail server takes no mail. The System page has its answer.")
            postpone(WAITING & (Mail.due_at <= moment), batch.server_fault, moment)
        for mail_id, each in outcomes.items():
            if isinstance(each, datetime):
                change(Mail.id == mail_id, state=MailState.WAITING, due_at=each)
            elif isinstance(each, smtp.Undeliverable):
                given_up = {"state": MailState.FAILED, "failures": Mail.failures + 1}
                change(Mail.id == mail_id, error=str(each), **given_up)
            elif isinstance(each, smtp.MailError):
                # It goes behind those that were not tried, in case the fault is its own.
                postpone(Mail.id == mail_id, str(each), moment + timedelta(milliseconds=1))


def _write_notices(batch: _Batch, moment: datetime) -> None:
    """Outside the lock, since who may see what is slow to work out."""
    for mail in batch.mails:
        if mail.id not in batch.messages:
            try:
                if isinstance(written := write_notices(mail, moment), datetime):
                    batch.outcomes[mail.id] = written
                else:
                    batch.messages[mail.id] = written
            except OUTAGES:
                raise
            except Exception as failure:
                batch.outcomes[mail.id] = _unexpected(mail, failure)
    # Nothing was changed. A rollback would have psycopg forget its prepared statements.
    db.session.commit()


def _unexpected(mail: Mail, failure: Exception) -> smtp.Deferred:
    """One mail that cannot be written must not stop the rest."""
    logger.error("Mail %s could not be written.", mail.id, exc_info=failure)
    return smtp.Deferred(f"It failed with {type(failure).__name__}. The log has the details.")
