"""Running one attempt of a job, and recording how it went."""

import logging
from contextlib import suppress
from importlib import import_module
from typing import Any

from sqlalchemy import select

from app.errors import Refusal
from app.models.base import now
from app.models.core import Job, JobState
from app.services import locks, queue
from app.services.database import db, operation, transaction

logger = logging.getLogger(__name__)

RETRY_SECONDS = (1.0, 5.0)
MOST_CRASHES = 4


class PermanentFailure(Refusal):
    """Raised by a job that another attempt would not help."""


def run_job(job_id: int, attempt: int | None = None, worker_id: str | None = None) -> None:
    """Make one attempt. If it fails, the next is queued, or the job is given up."""
    if (job := _begin(job_id, attempt, worker_id)) is None:
        return
    attempt = job.attempt
    try:
        subject = () if job.subject_id is None else (job.subject_id,)
        import_module(f"app.jobs.{job.name}").run(*subject)
    except Exception as failure:
        logger.exception("Job %s failed.", job_id)
        db.session.rollback()
        _record_failure(job_id, attempt, failure)
    else:
        _record_success(job_id, attempt)


def run_waiting_jobs() -> None:
    """Do the worker's work here and now, with no pauses, as the demo does while it is built."""
    waiting = select(Job.id).filter_by(state=JobState.WAITING).order_by(Job.id)
    while job_id := db.session.scalar(waiting.limit(1)):
        run_job(job_id)


@operation
def repeat_lost_attempt(job_id: int, attempt: int) -> None:
    """Queue the job again, if this attempt broke before it could record its outcome."""
    if job := _waiting(job_id, attempt):
        queue.queue_attempt(job)


def _begin(job_id: int, attempt: int | None, worker_id: str | None) -> Job | None:
    with transaction(_lock_of(job_id)):
        if (job := _waiting(job_id, attempt)) is None:
            return None
        if job.worker_id in (None, worker_id):
            job.worker_id = worker_id
            return job
    # Another worker began this attempt, and died during it.
    _record_crash(job_id, job.attempt)
    return None


@operation
def _record_crash(job_id: int, attempt: int) -> None:
    if (job := _waiting(job_id, attempt)) is None:
        return
    job.crashes += 1
    if job.crashes < MOST_CRASHES:
        queue.queue_attempt(job)
    else:
        logger.error("Job %s keeps crashing its worker, and is given up.", job_id)
        _give_up(job, f"The worker crashed {job.crashes} times while it ran this, so it gave up.")


def _record_success(job_id: int, attempt: int) -> None:
    with transaction(_lock_of(job_id)):
        if job := _waiting(job_id, attempt):
            _end(job, JobState.DONE, error="")


@operation
def _record_failure(job_id: int, attempt: int, failure: Exception) -> None:
    if (job := _waiting(job_id, attempt)) is None:
        return
    job.failures += 1
    job.error = (
        str(failure)
        if isinstance(failure, Refusal)
        else f"It failed with {type(failure).__name__}. The server's log has the details."
    )
    pauses = _declared_by(job, "RETRY_SECONDS") or RETRY_SECONDS
    if job.failures > len(pauses) or isinstance(failure, PermanentFailure):
        _give_up(job, job.error)
    else:
        queue.queue_attempt(job, pauses[job.failures - 1])


def _give_up(job: Job, message: str) -> None:
    _end(job, JobState.FAILED, message)
    if fail := _declared_by(job, "fail"):
        fail(job.subject_id, message)


def _end(job: Job, state: JobState, error: str) -> None:
    job.state, job.error, job.finished_at, job.worker_id = state, error, now(), None


def _lock_of(job_id: int) -> locks.Lock:
    return locks.on_name(f"job {job_id}")


def _waiting(job_id: int, attempt: int | None) -> Job | None:
    job = db.session.get(Job, job_id)
    return job if job and job.state == JobState.WAITING and attempt in (None, job.attempt) else None


def _declared_by(job: Job, name: str) -> Any:
    """A job may outlive its module, if a release has dropped that."""
    with suppress(ImportError):
        return getattr(import_module(f"app.jobs.{job.name}"), name, None)
