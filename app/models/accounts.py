"""People, and the links that let them in."""

from datetime import datetime
from enum import StrEnum, auto
from uuid import uuid4

from flask_security import UserMixin
from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.models.base import Base, Created, Id


class Office(StrEnum):
    """A role of the institution, as opposed to one of a round or a proposal."""

    ADMIN = auto()
    OFFICER = auto()
    FINANCE = auto()
    AUDITOR = auto()


class User(Base, UserMixin):
    __tablename__ = "users"

    id: Mapped[Id]
    email: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]
    department: Mapped[str] = mapped_column(default="")
    expertise: Mapped[str] = mapped_column(default="")
    # None until the person accepts their invitation.
    password: Mapped[str | None]
    active: Mapped[bool] = mapped_column(default=True)
    # Sessions name this and not the id, so changing it ends them all.
    fs_uniquifier: Mapped[str] = mapped_column(unique=True, default=lambda: uuid4().hex)
    is_admin: Mapped[bool] = mapped_column(default=False)
    is_officer: Mapped[bool] = mapped_column(default=False)
    is_finance: Mapped[bool] = mapped_column(default=False)
    is_auditor: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[Created]

    @property
    def offices(self) -> frozenset[Office]:
        return frozenset(office for office in Office if getattr(self, f"is_{office}"))

    @offices.setter
    def offices(self, offices: frozenset[Office]) -> None:
        for office in Office:
            setattr(self, f"is_{office}", office in offices)


class Invitation(Base):
    """A one-time link with which someone chooses a password."""

    __tablename__ = "invitations"

    id: Mapped[Id]
    token_digest: Mapped[str] = mapped_column(unique=True)
    # None for the link that makes the first account.
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"), index=True)
    expires_at: Mapped[datetime]

    user: Mapped[User | None] = relationship()
