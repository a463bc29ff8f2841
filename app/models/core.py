"""What every subject writes to: the history and its chains, jobs, and the mail outbox."""

from datetime import datetime
from enum import IntEnum, StrEnum, auto
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.models.accounts import User
from app.models.base import Base, Created, Id


class Audience(StrEnum):
    """Who may know of an event, besides the auditor."""

    # Work on the draft, which not even the auditor sees.
    TEAM = auto()
    # A released fact: the team, the chair and the officers.
    EVERYONE = auto()
    OFFICERS = auto()
    CHAIR = auto()
    CHAIR_AND_OFFICERS = auto()


class Event(Base):
    __tablename__ = "events"

    id: Mapped[Id]
    # None for an event of the institution, such as a change of roles.
    proposal_id: Mapped[int | None] = mapped_column(ForeignKey("proposals.id"), index=True)
    # For an event outside any chain, such as a download: the proposal that it concerns.
    about_number: Mapped[int | None]
    # None for what the app does by itself, or a command run on the server.
    actor_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    tag: Mapped[str]
    summary: Mapped[str]
    audience: Mapped[Audience]
    facts: Mapped[dict[str, Any]]
    created_at: Mapped[Created]

    actor: Mapped[User | None] = relationship()


class Link(Base):
    """What one transaction did to one proposal's records, sealed to the link before it."""

    __tablename__ = "chain_links"

    # The proposal's number. It is no foreign key, since the register is a chain too.
    chain: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    position: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    changes: Mapped[str]
    seal: Mapped[str]


class Head(Base):
    """Where a chain ends."""

    __tablename__ = "chain_heads"

    chain: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    position: Mapped[int]
    proof: Mapped[str]


class JobState(StrEnum):
    WAITING = auto()
    DONE = auto()
    FAILED = auto()


class Lane(StrEnum):
    """Separate queues, so that neither a computation nor a silent mail server delays a letter."""

    QUICK = auto()
    MAIL = auto()
    COMPUTATIONS = auto()
    # Jobs that were running at more than one crash. They run singly, to show which is at fault.
    QUARANTINE = "suspects"


class Job(Base):
    """What is to be done, and how it went. DBOS only hands each of its attempts to a worker."""

    __tablename__ = "jobs"
    __table_args__ = (Index(None, "name", "subject_id"),)

    id: Mapped[Id]
    # A module of `app.jobs`, and the id that its `run` function is given. A periodic job has none.
    name: Mapped[str]
    subject_id: Mapped[int | None]
    lane: Mapped[Lane] = mapped_column(default=Lane.QUICK)
    state: Mapped[JobState] = mapped_column(default=JobState.WAITING, index=True)
    # Where accounts take turns: whose turn it takes, and which. The lowest runs first.
    account_id: Mapped[int | None]
    turn: Mapped[int | None] = mapped_column(index=True)
    # How often it has been queued. Only the latest attempt runs.
    attempt: Mapped[int] = mapped_column(default=0)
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


class MailPurpose(StrEnum):
    NOTICES = auto()
    INVITATION = auto()
    TEAM_INVITATION = auto()
    REGISTRATION = auto()
    PASSWORD_RESET = auto()


class MailState(StrEnum):
    WAITING = auto()
    SENDING = auto()
    SENT = auto()
    # It had nothing left to say, a later mail took its place, or an admin dismissed its failure.
    DROPPED = auto()
    FAILED = auto()


class MailPriority(IntEnum):
    """The lowest leaves first."""

    AWAITED = 0
    USUAL = 1
    BULK = 2


class Mail(Base):
    """It holds no text and no link. Those are made as it is sent, from what is true then."""

    __tablename__ = "mail"
    __table_args__ = (
        Index(None, "address", "created_at"),
        Index(None, "state", "priority", "due_at"),
    )

    id: Mapped[Id]
    purpose: Mapped[MailPurpose]
    address: Mapped[str]
    # Whose notices it carries. Any other mail is for whoever has the address.
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"), index=True)
    created_at: Mapped[Created] = mapped_column(index=True)
    # When it is next tried.
    due_at: Mapped[Created]
    state: Mapped[MailState] = mapped_column(default=MailState.WAITING)
    priority: Mapped[int] = mapped_column(default=MailPriority.USUAL)
    failures: Mapped[int] = mapped_column(default=0)
    error: Mapped[str] = mapped_column(default="")
    # The job that last took it. It is no foreign key, since old jobs are deleted.
    job_id: Mapped[int | None]
    sent_at: Mapped[datetime | None] = mapped_column(index=True)
