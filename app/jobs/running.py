"""Running one job, with retries, and recording how it went."""

import logging
import time
from collections.abc import Sequence
from importlib import import_module

from sqlalchemy import select

from app.models.base import now
from app.models.jobs import Job, JobState
from app.services.database import db, transaction

logger = logging.getLogger(__name__)

RETRY_SECONDS = (1.0, 5.0)


def run_job(job_id: int, retry_seconds: Sequence[float] = RETRY_SECONDS) -> None:
    job = db.session.get_one(Job, job_id)
    if job.state != JobState.WAITING:
        return
    module, subject_id = import_module(f"app.jobs.{job.name}"), job.subject_id
    error = ""
    for pause in (0.0, *retry_seconds):
        time.sleep(pause)
        try:
            module.run(subject_id)
        except Exception as failure:
            logger.exception("Job %s failed.", job_id)
            db.session.rollback()
            error = f"It failed with {type(failure).__name__}. The server's log has the details."
        else:
            error = ""
            break
    with transaction():
        job.state = JobState.FAILED if error else JobState.DONE
        job.error, job.finished_at = error, now()
        if error and hasattr(module, "fail"):
            module.fail(subject_id, error)


def run_waiting_jobs() -> None:
    """Do the worker's work here and now, as the demo does while it is being built."""
    waiting = select(Job.id).filter_by(state=JobState.WAITING).order_by(Job.id)
    while job_id := db.session.scalar(waiting.limit(1)):
        run_job(job_id, retry_seconds=())
