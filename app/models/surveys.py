"""What PIs say of the review, once it is over."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from app.models.base import Base, Id


class SurveyAnswer(Base):
    __tablename__ = "survey_answers"

    # The order of answering. The time is not kept.
    id: Mapped[Id]
    proposal_id: Mapped[int] = mapped_column(ForeignKey("proposals.id"), unique=True)
    would_submit_again: Mapped[bool]
    changed_design: Mapped[bool]
