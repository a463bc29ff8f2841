"""Handing jobs to the workers. The web process only ever enqueues, by name."""

from datetime import timedelta

from flask import current_app
from sqlalchemy import select
lazy from dbos import DBOS, DBOSClient, EnqueueOptions

from app.errors import Refusal
from app.models.base import now
from app.models.core import Job, JobState
from app.models.core import Lane as Lane
from app.services.database import db, operation

APPLICATION_NAME = "esr-desk"
# DBOS resumes only jobs of its own version. A job is one step, so any release can run any job.
APPLICATION_VERSION = "1"
WORKFLOW_NAME = "run_job"


def enqueue(
    name: str, subject_id: int | None, lane: Lane = Lane.QUICK, *, delay_seconds: float = 0
) -> Job:
    """Queue a job in the current transaction, so that it exists only if the change does."""
    job = Job(name=name, subject_id=subject_id, lane=lane, attempt=0)
    db.session.add(job)
    queue_attempt(job, delay_seconds)
    return job


@operation
def enqueue_periodic(name: str) -> None:
    """A periodic job has one row, which shows its last run. It never overlaps itself."""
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
        "queue_name": (Lane.QUARANTINE if job.crashes > 1 else job.lane).value,
        "app_version": APPLICATION_VERSION,
    }
    if delay_seconds > 0:
        options["delay_seconds"] = delay_seconds
    client().enqueue_in_transaction(db.session, options, job.id, job.attempt)


def requeue_waiting() -> None:
    """Queue every waiting job again after a restore or a move, which copy no tables of DBOS."""
    for job in db.session.scalars(select(Job).filter_by(state=JobState.WAITING)).all():
        queue_attempt(job, (job.due_at - now()).total_seconds())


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
