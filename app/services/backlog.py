"""Queueing many jobs at once.

Handing one to DBOS takes a millisecond or two, so the worker does that later, a few at a time.
"""

from collections.abc import Sequence

import sqlalchemy as sa

from app.models.core import Job, JobState
from app.services import locks, queue
from app.services.database import db, transaction
from app.services.inserting import insert_rows

AT_A_TIME = 20


def enqueue_many(name: str, subject_ids: Sequence[int]) -> None:
    """In the current transaction. A job that is yet to be handed over has made no attempt."""
    if len(subject_ids) <= AT_A_TIME:
        for subject_id in subject_ids:
            queue.enqueue(name, subject_id)
        return
    insert_rows(Job.__table__, [{"name": name, "subject_id": each} for each in subject_ids])
    queue.enqueue("backlog", None)


def hand_over() -> None:
    """The rest wait behind these, and so behind whatever others have queued meanwhile."""
    held_back = sa.select(Job).filter_by(state=JobState.WAITING, attempt=0).order_by(Job.id)
    with transaction(locks.on_name("backlog")):
        jobs = db.session.scalars(held_back.limit(AT_A_TIME + 1)).all()
        for job in jobs[:AT_A_TIME]:
            queue.queue_attempt(job)
        if len(jobs) > AT_A_TIME:
            queue.enqueue("backlog", None)
