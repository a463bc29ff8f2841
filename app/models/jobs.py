"""Work for the worker, and requests that have been carried out."""

from datetime import datetime
from enum import StrEnum, auto

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from app.models.base import Base, Created, Id


class JobState(StrEnum):
    WAITING = auto()
    DONE = auto()
    FAILED = auto()


class Lane(StrEnum):
    """Separate queues, so that neither a computation nor a silent mail server delays a letter."""

    QUICK = auto()
    MAIL = auto()
    COMPUTATIONS = auto()
    # Jobs that were running at more than one crash. They take turns, which shows the guilty one.
    SUSPECTS = auto()


class Job(Base):
    """What is to be done, and how it went. DBOS only hands each of its turns to a worker."""

    __tablename__ = "jobs"
    __table_args__ = (Index(None, "name", "subject_id"),)

    id: Mapped[Id]
    # A module of `app.jobs`, and the id that its `run` function is given. A periodic job has none.
    name: Mapped[str]
    subject_id: Mapped[int | None]
    lane: Mapped[Lane] = mapped_column(default=Lane.QUICK)
    state: Mapped[JobState] = mapped_column(default=JobState.WAITING, index=True)
    # How often it has been queued. Only the latest turn runs.
    turn: Mapped[int] = mapped_column(default=0)
    # Set while it runs, so whoever finds another's id here knows that they crashed.
    worker_id: Mapped[str | None]
    failures: Mapped[int] = mapped_column(default=0)
    crashes: Mapped[int] = mapped_column(default=0)
    error: Mapped[str] = mapped_column(default="")
    created_at: Mapped[Created]
    due_at: Mapped[Created]
    finished_at: Mapped[datetime | None]


class Worker(Base):
    """A process that runs jobs. The others remove its row once it has stopped renewing it."""

    __tablename__ = "workers"

    id: Mapped[str] = mapped_column(primary_key=True)
    host: Mapped[str]
    seen_at: Mapped[datetime]


class HandledRequest(Base):
    """Lets a request that arrives twice get its first answer, and change nothing more."""

    __tablename__ = "handled_requests"

    key: Mapped[str] = mapped_column(primary_key=True)
    answer: Mapped[str]
    created_at: Mapped[Created]
