"""Letters. Each is rendered once, and its bytes are kept."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.models.base import Base, Created, Id
from app.models.decisions import Decision


class Letter(Base):
    __tablename__ = "letters"

    id: Mapped[Id]
    decision_id: Mapped[int] = mapped_column(ForeignKey("decisions.id"), index=True)
    digest: Mapped[str] = mapped_column(index=True)
    created_at: Mapped[Created]

    decision: Mapped[Decision] = relationship(back_populates="letters")
