"""Handing jobs to the workers. The web process only ever enqueues, by name."""

from datetime import timedelta

from flask import current_app
from sqlalchemy import func, select, tuple_, update
lazy from dbos import DBOS, DBOSClient, EnqueueOptions

from app.errors import Refusal
from app.models.base import now
from app.models.core import Job, JobState
from app.models.core import Lane as Lane
from app.services import locks
from app.services.database import db, lock_name, transaction

APPLICATION_NAME = "esr-desk"
# DBOS resumes only jobs of its own version. A job is one step, so any release can run any job.
APPLICATION_VERSION = "1"
WORKFLOW_NAME = "run_job"

# After more crashes than this, a job runs in quarantine.
_EXCUSED_CRASHES = 1
_IN_LINE = Job.state == JobState.WAITING, Job.worker_id.is_(None), Job.crashes <= _EXCUSED_CRASHES


def enqueue(
    name: str, subject_id: int | None, lane: Lane = Lane.QUICK, *, delay_seconds: float = 0
) -> Job:
    """Queue a job in the current transaction, so that it exists only if the change does."""
    job = Job(name=name, subject_id=subject_id, lane=lane, attempt=0)
    db.session.add(job)
    queue_attempt(job, delay_seconds)
    return job


def enqueue_in_turn(name: str, subject_id: int, account_id: int) -> Job:
    """Queue a computation so that, while others wait, no account has two in a row.

    The turn is DBOS's priority. Its partitions are served at random, and so could show no place.
    """
    lock_name(f"turns of {account_id}")
    current = select(func.min(Job.turn)).filter_by(state=JobState.WAITING)
    afresh = select(func.coalesce(func.max(Job.turn), 0) + 1)
    turn = db.session.scalar(current) or db.session.execute(afresh).scalar_one()
    own = select(func.max(Job.turn)).filter_by(account_id=account_id).where(Job.turn >= turn)
    if last := db.session.scalar(own):
        turn = last + 1
    job = Job(
        name=name,
        subject_id=subject_id,
        lane=Lane.COMPUTATIONS,
        attempt=0,
        account_id=account_id,
        turn=turn,
    )
    db.session.add(job)
    queue_attempt(job)
    return job


def place_of(name: str, subject_id: int) -> int | None:
    """1 for the job that is next to start in its lane. None for one that is not in line."""
    order = func.coalesce(Job.turn, 0), Job.due_at, Job.id
    own = select(Job.lane, *order).filter_by(name=name, subject_id=subject_id).where(*_IN_LINE)
    if (found := db.session.execute(own).first()) is None:
        return None
    lane, *position = found
    up_to_it = Job.lane == lane, tuple_(*order) <= tuple(position)
    # It may have started between the two statements.
    return db.session.scalar(select(func.count(Job.id)).where(*_IN_LINE, *up_to_it)) or None


def withdraw(name: str, subject_id: int) -> None:
    """Take a job out of the queue, unless it has started. Its account keeps the turn."""
    own = update(Job).filter_by(name=name, subject_id=subject_id).where(*_IN_LINE)
    db.session.execute(own.values(state=JobState.DONE, turn=None, finished_at=now()))


def enqueue_periodic(name: str) -> None:
    """A periodic job has one row, which shows its last run. It never overlaps itself."""
    with transaction(locks.on_name(name)):
        # A caller's own transaction holds another lock.
        lock_name(name)
        job = db.session.scalar(select(Job).filter_by(name=name))
        if job is None:
            enqueue(name, None)
        elif job.state != JobState.WAITING:
            _start_afresh(job)


def retry(job: Job) -> None:
    """Give a failed job all its attempts again, in the current transaction."""
    if job.state != JobState.FAILED:
        raise Refusal("Only a job that has failed can be tried again.")
    _start_afresh(job)


def _start_afresh(job: Job) -> None:
    job.state, job.error, job.finished_at = JobState.WAITING, "", None
    job.failures = job.crashes = 0
    queue_attempt(job)


def queue_attempt(job: Job, delay_seconds: float = 0) -> None:
    """Have a worker run the job once more. While it is delayed, it occupies no worker."""
    job.attempt += 1
    job.worker_id, job.due_at = None, now() + timedelta(seconds=delay_seconds)
    db.session.flush()
    options: EnqueueOptions = {
        "workflow_name": WORKFLOW_NAME,
        "queue_name": (Lane.QUARANTINE if job.crashes > _EXCUSED_CRASHES else job.lane).value,
        "app_version": APPLICATION_VERSION,
    }
    if job.turn:
        options["priority"] = job.turn
    if delay_seconds > 0:
        options["delay_seconds"] = delay_seconds
    client().enqueue_in_transaction(db.session, options, job.id, job.attempt)


def requeue_waiting() -> None:
    """Queue every waiting job again after a restore or a move, which copy no tables of DBOS."""
    waiting = select(Job).filter_by(state=JobState.WAITING).order_by(Job.due_at, Job.id)
    for job in db.session.scalars(waiting).all():
        queue_attempt(job, (job.due_at - now()).total_seconds())


def connect() -> None:
    """Call this at the start. It takes a moment, which should not be spent under the write lock."""
    client()


def client() -> DBOSClient:
    if "dbos" not in current_app.extensions:
        current_app.extensions["dbos"] = DBOSClient(
            system_database_engine=db.engine, application_name=APPLICATION_NAME, lazy=True
        )
    connected: DBOSClient = current_app.extensions["dbos"]
    return connected


def database_url() -> str:
    return db.engine.url.render_as_string(hide_password=False)


def migrate() -> None:
    DBOS.migrate(database_url())
