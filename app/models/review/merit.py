"""Merit reviews."""

from datetime import datetime
from typing import Annotated

from pydantic import Field
from sqlalchemy import CheckConstraint, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.models.base import Base, Document, Id
from app.models.content import Text, Value
from app.models.rounds import Criterion
from app.models.staffing import Assignment


class Scoring(Value):
    # By the key of the criterion.
    scores: dict[str, Annotated[int, Field(ge=1, le=5)]] = {}
    comment: Text = ""


class MeritReview(Base):
    __tablename__ = "merit_reviews"
    __table_args__ = (
        CheckConstraint("(filed_at IS NULL) = (revision_id IS NULL)", name="filed_on_revision"),
        Index(None, "revision_id", "assignment_id"),
    )

    id: Mapped[Id]
    assignment_id: Mapped[int] = mapped_column(ForeignKey("assignments.id"), unique=True)
    # What the reviewer is writing. Others see only what was filed.
    draft: Mapped[Scoring] = mapped_column(Document(Scoring))
    filed: Mapped[Scoring | None] = mapped_column(Document(Scoring))
    # The criteria as they read at filing, so that a later change alters no score's meaning.
    criteria: Mapped[list[Criterion]] = mapped_column(Document(list[Criterion]), default=list)
    # The weighted mean of the filed scores.
    overall: Mapped[float | None]
    revision_id: Mapped[int | None] = mapped_column(ForeignKey("revisions.id"))
    filed_at: Mapped[datetime | None]

    assignment: Mapped[Assignment] = relationship()
