"""The worker: DBOS takes jobs from its queues, and resumes them after a crash."""

import socket

from dbos import DBOS
from flask import Flask

from app.jobs.running import run_job
from app.services import queue
from app.services.database import db

_CONCURRENCY = {queue.Lane.QUICK: 2, queue.Lane.COMPUTATIONS: 1}


def launch_worker(app: Flask, polling_seconds: float = 0.25) -> None:
    """Start working in background threads. `DBOS.destroy` stops them."""
    with app.app_context():
        DBOS(
            config={
                "name": queue.APPLICATION_NAME,
                "system_database_url": db.engine.url.render_as_string(hide_password=False),
                "application_version": queue.APPLICATION_VERSION,
                # A restarted worker finds its interrupted jobs under the same id.
                "executor_id": socket.gethostname(),
                "log_level": "WARNING",
            }
        )

    @DBOS.step()
    def run_in_app(job_id: int) -> None:
        with app.app_context():
            run_job(job_id)

    @DBOS.workflow(name=queue.WORKFLOW_NAME)
    def run_queued_job(job_id: int) -> None:
        run_in_app(job_id)

    DBOS.launch()
    for lane, concurrency in _CONCURRENCY.items():
        DBOS.register_queue(
            lane.value, worker_concurrency=concurrency, polling_interval_sec=polling_seconds
        )
