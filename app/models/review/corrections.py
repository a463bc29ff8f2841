"""Corrections that a PI offers during review."""

from enum import StrEnum, auto

from sqlalchemy import CheckConstraint, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.models.accounts import User
from app.models.base import Base, Created, CycleId, Document, Id, RevisionId, UserId
from app.models.content import Content


class CorrectionAnswer(StrEnum):
    EDITORIAL = auto()
    SUBSTANTIVE = auto()
    DECLINED = auto()
    # The PI took it back, or offered another.
    WITHDRAWN = auto()


class Correction(Base):
    """It becomes a revision only when the chair accepts it. Until then nothing rests on it."""

    __tablename__ = "corrections"
    __table_args__ = (
        CheckConstraint("(answer IS NULL) = (answered_by_id IS NULL)", name="answered_by"),
    )

    id: Mapped[Id]
    cycle_id: Mapped[CycleId]
    # The revision that it corrects.
    revision_id: Mapped[RevisionId]
    content: Mapped[Content] = mapped_column(Document(Content), deferred=True)
    note: Mapped[str]
    answer: Mapped[CorrectionAnswer | None]
    answer_note: Mapped[str] = mapped_column(default="")
    answered_by_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    created_by_id: Mapped[UserId]
    created_at: Mapped[Created]

    created_by: Mapped[User] = relationship(foreign_keys="Correction.created_by_id")
