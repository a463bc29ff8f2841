"""Letters. Each is rendered once, and its bytes are kept."""

from datetime import date

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.models.base import Base, Created, Id, UserId
from app.models.decisions import Decision


class Letter(Base):
    __tablename__ = "letters"

    id: Mapped[Id]
    decision_id: Mapped[int] = mapped_column(ForeignKey("decisions.id"), index=True)
    digest: Mapped[str] = mapped_column(index=True)
    # Whoever holds this can check the letter without an account.
    code: Mapped[str] = mapped_column(unique=True)
    dated_on: Mapped[date]
    is_signed: Mapped[bool]
    created_at: Mapped[Created]

    decision: Mapped[Decision] = relationship(back_populates="letters")
    supersession: Mapped["Supersession | None"] = relationship()

    @property
    def was_released(self) -> bool:
        """A letter that was replaced before its decision's release never reached the team."""
        fate = self.decision.disposition
        if fate is None or not fate.released:
            return False
        later = (each for each in self.decision.letters if each.id > self.id)
        return all(each.created_at > fate.created_at for each in later)


class Supersession(Base):
    """An officer's order to replace a wrong letter. The decision itself stays."""

    __tablename__ = "supersessions"

    letter_id: Mapped[int] = mapped_column(ForeignKey("letters.id"), primary_key=True)
    reason: Mapped[str]
    created_by_id: Mapped[UserId]
    created_at: Mapped[Created]
