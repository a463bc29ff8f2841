"""Tokens with which a program uses the API in a person's name."""

from datetime import datetime
from enum import StrEnum, auto

from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.models.accounts import User
from app.models.base import Base, Created, Id, UserId, now


class Scope(StrEnum):
    """A part of its owner's rights that a token may use. It never adds to them."""

    READ = auto()
    EVIDENCE = auto()
    PAYMENTS = auto()
    RELEASES = auto()


class Token(Base):
    __tablename__ = "tokens"

    id: Mapped[Id]
    user_id: Mapped[UserId] = mapped_column(index=True)
    name: Mapped[str]
    digest: Mapped[str] = mapped_column(unique=True)
    scopes: Mapped[list[str]]
    created_at: Mapped[Created]
    expires_at: Mapped[datetime]
    used_at: Mapped[datetime | None]
    revoked_at: Mapped[datetime | None]

    user: Mapped[User] = relationship()

    @property
    def is_valid(self) -> bool:
        return self.revoked_at is None and self.expires_at > now()
