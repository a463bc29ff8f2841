"""Handing jobs to the worker. The web process only ever enqueues, by name."""

from enum import StrEnum, auto
from typing import TYPE_CHECKING

from flask import current_app

from app.models.jobs import Job
from app.services.application import current_settings
from app.services.database import db

if TYPE_CHECKING:
    from dbos import DBOSClient

APPLICATION_NAME = "esr-desk"
# DBOS resumes only jobs of its own version. A job is one step, so any release can run any job.
APPLICATION_VERSION = "1"
WORKFLOW_NAME = "run_job"


class Lane(StrEnum):
    """Separate queues, so that a long computation never delays a letter."""

    QUICK = auto()
    COMPUTATIONS = auto()


def enqueue(name: str, subject_id: int, lane: Lane = Lane.QUICK) -> Job:
    """Queue a job in the current transaction, so that it exists only if the change does."""
    job = Job(name=name, subject_id=subject_id)
    db.session.add(job)
    db.session.flush()
    client().enqueue_in_transaction(
        db.session,
        {
            "workflow_name": WORKFLOW_NAME,
            "queue_name": lane.value,
            "app_version": APPLICATION_VERSION,
        },
        job.id,
    )
    return job


def client() -> "DBOSClient":
    from dbos import DBOSClient

    if "dbos" not in current_app.extensions:
        current_app.extensions["dbos"] = DBOSClient(
            system_database_engine=db.engine, application_name=APPLICATION_NAME, lazy=True
        )
    connected: DBOSClient = current_app.extensions["dbos"]
    return connected


def migrate() -> None:
    from dbos import DBOS

    DBOS.migrate(current_settings().database)
