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
from app.services.database import OUTAGES, db, reason_for, release_connection, transaction
from app.workflow.accounts.institution import get_institution
from app.workflow.inbox import mail_queue
from app.workflow.inbox.mail_queue import WAITING, change, postpone
from app.workflow.inbox.mailing import Message, write_notices, write_ways_in

logger = logging.getLogger(__name__)

# A crash can have one batch sent twice, and urgent mail waits for the end of one.
LARGEST_BATCH, _FIRST_BATCH = 25, 5
_LONGEST_BATCH_SECONDS = 1.0
# Leaves SQLite's lock to others between two full batches.
_SHORTEST_BATCH_SECONDS = 0.1
# So many refusals in a row are taken for the server's fault, such as a spent quota.
MOST_REFUSALS = 10
_OUTAGE_PAUSE_SECONDS = 2.0
_STOPPING_SECONDS = 5.0


@dataclass
class _Batch:
    # The way in is written with the claim, as its link must be stored. Notices are written later.
    mails: dict[int, Message | None] = field(default_factory=dict)
    is_full: bool = False
    # By the mail's id: its new state, or the refusal.
    outcomes: dict[int, MailState | smtp.MailError] = field(default_factory=dict)
    server_fault: smtp.MailError | None = None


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
            self._send(batch, until=began + _LONGEST_BATCH_SECONDS)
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
        return _Batch({each.id: ways_in.get(each.id) for each in mails}, len(due) == LARGEST_BATCH)

    def _send(self, batch: _Batch, until: float) -> None:
        for mail_id, message in batch.mails.items():
            try:
                batch.outcomes[mail_id] = self._send_one(mail_id, message)
            except (smtp.Deferred, smtp.Undeliverable) as refusal:
                batch.outcomes[mail_id] = refusal
                self._refusals += isinstance(refusal, smtp.Deferred)
                batch.server_fault = refusal if self._refusals >= MOST_REFUSALS else None
            except smtp.MailError as fault:
                batch.outcomes[mail_id] = batch.server_fault = fault
            except OUTAGES:
                break
            except Exception as failure:
                logger.exception("Mail %s could not be written.", mail_id)
                words = f"It failed with {type(failure).__name__}. The log has the details."
                batch.outcomes[mail_id] = smtp.Deferred(words)
            if batch.server_fault or _switch().is_stopping or time.monotonic() > until:
                break
        release_connection()
        was_cut_short = len(batch.outcomes) < len(batch.mails)
        size = len(batch.outcomes) if was_cut_short else 2 * self._size
        self._size = max(1, min(size, LARGEST_BATCH))

    def _send_one(self, mail_id: int, message: Message | None) -> MailState:
        mail = db.session.get_one(Mail, mail_id)
        if mail.purpose == MailPurpose.NOTICES:
            message = write_notices(mail)
        if message is None:
            return MailState.DROPPED
        address = mail.address
        release_connection()
        self._connection.send(address, message.subject, message.body(self._name), self._contact)
        self._refusals = 0
        return MailState.SENT

    def _record(self, batch: _Batch) -> None:
        moment, outcomes = self._now(), batch.outcomes
        for state, sent_at in ((MailState.SENT, moment), (MailState.DROPPED, None)):
            if ids := [mail_id for mail_id, each in outcomes.items() if each == state]:
                change(Mail.id.in_(ids), state=state, sent_at=sent_at, error="")
        if untried := batch.mails.keys() - outcomes.keys():
            change(Mail.id.in_(untried), state=MailState.WAITING)
        if batch.server_fault:
            logger.warning("The mail server takes no mail. The System page has its answer.")
            postpone(WAITING & (Mail.due_at <= moment), str(batch.server_fault), moment)
        for mail_id, each in outcomes.items():
            if isinstance(each, smtp.Undeliverable):
                given_up = {"state": MailState.FAILED, "failures": Mail.failures + 1}
                change(Mail.id == mail_id, error=str(each), **given_up)
            elif isinstance(each, smtp.MailError):
                # It goes behind those that were not tried, in case the fault is its own.
                postpone(Mail.id == mail_id, str(each), moment + timedelta(milliseconds=1))
