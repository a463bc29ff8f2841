"""What happened, and who did it."""

from enum import StrEnum, auto
from typing import Any

from sqlalchemy import ForeignKey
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
