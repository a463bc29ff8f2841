"""Funding calls, with their policy and their people."""

from datetime import datetime
from decimal import Decimal
from enum import StrEnum, auto
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field
from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.evidence.registry import ARTIFACTS
from app.models.accounts import User
from app.models.base import Base, Created, Document, Id, UserId

SCORES = range(1, 6)
USUAL_SCORE_WORDS = ["Poor", "Fair", "Good", "Very good", "Outstanding"]


class Criterion(BaseModel):
    """One thing that merit reviewers score from 1 to 5."""

    key: str
    name: str
    description: str = ""
    weight: int = Field(default=1, ge=1)
    # What each score means, from the lowest.
    score_words: list[str] = Field(default=USUAL_SCORE_WORDS, min_length=5, max_length=5)


class Question(BaseModel):
    """Something more that the round asks of every team."""

    key: str
    text: str
    required: bool = True


class Policy(BaseModel):
    questions: list[Question] = []
    criteria: list[Criterion] = []
    required_artifacts: list[str] = [kind.key for kind in ARTIFACTS]
    quorum_readers: int = Field(default=2, ge=2)
    quorum_disciplines: int = Field(default=2, ge=2)
    # The least that each deconvolved figure should be, by metric. A shortfall is only flagged.
    minimum_figures: dict[str, float] = {}
    # The round's own paragraphs in a letter, by outcome.
    letter_texts: dict[str, str] = {}


class Round(Base):
    __tablename__ = "rounds"

    id: Mapped[Id]
    name: Mapped[str]
    description: Mapped[str] = mapped_column(default="")
    time_zone: Mapped[str]
    currency: Mapped[str]
    budget: Mapped[Decimal]
    opens_at: Mapped[datetime]
    proposals_due_at: Mapped[datetime]
    merit_due_at: Mapped[datetime]
    evidence_due_at: Mapped[datetime]
    reviews_due_at: Mapped[datetime]
    merit_reviews_needed: Mapped[int]
    policy: Mapped[Policy] = mapped_column(Document(Policy))
    created_at: Mapped[Created]

    members: Mapped[list[Member]] = relationship(
        back_populates="round", order_by="Member.id", cascade="all, delete-orphan"
    )

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)


class Seat(StrEnum):
    MERIT_REVIEWER = auto()
    PANELIST = auto()
    CHAIR = auto()


class Member(Base):
    """A person's role in a round. The chair sits on the panel, and needs no second row for it."""

    __tablename__ = "members"
    __table_args__ = (
        UniqueConstraint("user_id", "round_id", "seat"),
        Index(None, "round_id", "seat"),
    )

    id: Mapped[Id]
    round_id: Mapped[int] = mapped_column(ForeignKey("rounds.id"))
    user_id: Mapped[UserId]
    seat: Mapped[Seat]
    discipline: Mapped[str] = mapped_column(default="")
    # Who gave them this seat, and when. Release 0.1.0 kept neither.
    inviter_id: Mapped[int | None]
    invited_at: Mapped[datetime | None]

    round: Mapped[Round] = relationship(back_populates="members")
    user: Mapped[User] = relationship(lazy="joined", innerjoin=True)
