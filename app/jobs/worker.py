"""The worker: DBOS hands it jobs from the queues, and starts the periodic ones."""

import logging
import sys
import threading
from datetime import datetime

from dbos import DBOS
from flask import Flask

from app.jobs.periodic import schedules
from app.jobs.running import run_job
from app.jobs.watch import BEAT_SECONDS, Watch
from app.models.core import Lane
from app.services import logs, queue
from app.services.database import OUTAGES, reason_for
from app.workflow.inbox.sending import stop_sending

logger = logging.getLogger(__name__)

_CONCURRENCY = {Lane.QUICK: 2, Lane.MAIL: 1, Lane.COMPUTATIONS: 1, Lane.QUARANTINE: 1}
_POLLING_SECONDS = 0.25

# While the database is down, a step is retried without end.
_step = DBOS.step(
    retries_allowed=True,
    should_retry=lambda error: isinstance(error, OUTAGES),
    max_attempts=sys.maxsize,
    backoff_rate=1.0,
    interval_seconds=2.0,
)


def work(app: Flask, stop: threading.Event) -> None:
    """Run jobs until told to stop. Those under way go on until the process ends."""
    watch = Watch()
    with app.app_context():
        watch.report()
        _launch(app, watch.worker_id)
    while not stop.wait(BEAT_SECONDS):
        with app.app_context():
            try:
                watch.beat()
            except OUTAGES as error:
                logger.warning("The worker is waiting for the database: %s", reason_for(error))
    with app.app_context():
        stop_sending()
        watch.leave()


def _launch(app: Flask, worker_id: str) -> None:
    DBOS(
        config={
            "name": queue.APPLICATION_NAME,
            "system_database_url": queue.database_url(),
            "application_version": queue.APPLICATION_VERSION,
            "executor_id": worker_id,
            "run_migrations": False,
            "sys_db_pool_size": 5,
            "log_level": "WARNING",
        }
    )

    @DBOS.workflow(name=queue.WORKFLOW_NAME)
    def attempt_job(job_id: int, attempt: int) -> None:
        run(job_id, attempt)

    @_step
    def run(job_id: int, attempt: int) -> None:
        with app.app_context(), logs.labelled(f"job-{job_id}"):
            run_job(job_id, attempt, worker_id)

    @DBOS.workflow(name="start_periodic_job")
    def on_schedule(_moment: datetime, name: str) -> None:
        start(name)

    @_step
    def start(name: str) -> None:
        with app.app_context():
            queue.enqueue_periodic(name)

    DBOS.launch()
    for lane, concurrency in _CONCURRENCY.items():
        DBOS.register_queue(
            lane.value, worker_concurrency=concurrency, polling_interval_sec=_POLLING_SECONDS
        )
    wanted = schedules()
    for schedule in DBOS.list_schedules():
        if schedule["schedule_name"] not in wanted:
            DBOS.delete_schedule(schedule["schedule_name"])
    DBOS.apply_schedules(
        [
            {"schedule_name": name, "workflow_fn": on_schedule, "schedule": cron, "context": name}
            for name, cron in wanted.items()
        ]
    )
