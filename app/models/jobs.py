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


class Job(Base):
    """DBOS runs it. This row lets pages show how it went without asking DBOS."""

    __tablename__ = "jobs"
    __table_args__ = (Index(None, "name", "subject_id"),)

    id: Mapped[Id]
    # A module of `app.jobs`, and the id that its `run` function is given.
    name: Mapped[str]
    subject_id: Mapped[int]
    state: Mapped[JobState] = mapped_column(default=JobState.WAITING, index=True)
    error: Mapped[str] = mapped_column(default="")
    created_at: Mapped[Created]
    finished_at: Mapped[datetime | None]


class HandledRequest(Base):
    """Lets a request that arrives twice get its first answer, and change nothing more."""

    __tablename__ = "handled_requests"

    key: Mapped[str] = mapped_column(primary_key=True)
    answer: Mapped[str]
    created_at: Mapped[Created]
