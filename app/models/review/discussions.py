"""Threads of discussion about a proposal."""

from datetime import date
from enum import StrEnum, auto

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.models.accounts import User
from app.models.base import Base, Created, Id, UserId


class ThreadAudience(StrEnum):
    """Who reads a thread besides the chair, the readers who have filed, and the auditor."""

    READERS = auto()
    OFFICERS = auto()
    TEAM = auto()


class Thread(Base):
    __tablename__ = "threads"
    __table_args__ = (UniqueConstraint("proposal_id", "audience", "number"),)

    id: Mapped[Id]
    proposal_id: Mapped[int] = mapped_column(ForeignKey("proposals.id"))
    cycle_id: Mapped[int] = mapped_column(ForeignKey("cycles.id"))
    audience: Mapped[ThreadAudience]
    # Counted within its audience, so that no gap in the numbers betrays a hidden thread.
    number: Mapped[int]
    subject: Mapped[str]
    # Set where the thread opens with the chair's note of a conversation with the PI.
    conversation_on: Mapped[date | None]

    posts: Mapped[list[Post]] = relationship(order_by="Post.id", lazy="selectin")


class Post(Base):
    __tablename__ = "posts"

    id: Mapped[Id]
    thread_id: Mapped[int] = mapped_column(ForeignKey("threads.id"), index=True)
    text: Mapped[str]
    # As it was then, since people join and leave teams.
    is_from_team: Mapped[bool]
    created_by_id: Mapped[UserId]
    created_at: Mapped[Created]

    created_by: Mapped[User] = relationship(lazy="joined", innerjoin=True)
