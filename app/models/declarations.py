"""What reviewers say of a proposal before they see its full text."""

from datetime import datetime
from enum import StrEnum, auto

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from app.models.base import Base


class Preference(StrEnum):
    KEEN = auto()
    WILLING = auto()
    RELUCTANT = auto()


class Declaration(Base):
    """A person's word that they have no conflict. Merit review and the panel share it."""

    __tablename__ = "declarations"

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    proposal_id: Mapped[int] = mapped_column(
        ForeignKey("proposals.id"), primary_key=True, index=True
    )
    preference: Mapped[Preference] = mapped_column(default=Preference.WILLING)
    # None once the team has gained someone, until the person says it again.
    declared_at: Mapped[datetime | None]
