"""Passes through the panel."""

from datetime import datetime
from decimal import Decimal
from enum import StrEnum, auto
from typing import TYPE_CHECKING

from sqlalchemy import CheckConstraint, ForeignKey, UniqueConstraint, or_
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.models.base import Base, Created, Id
from app.models.content import Content
from app.models.proposals import Proposal, Revision

if TYPE_CHECKING:
    from app.models.review.corrections import Correction
    from app.models.review.panel import (
        Concern,
        Dissent,
        Feedback,
        Point,
        Recommendation,
        Requirement,
        Review,
        Ruling,
        Vote,
    )


class CycleKind(StrEnum):
    FIRST = auto()
    AMENDMENT = auto()
    APPEAL = auto()
    REOPENING = auto()


class CycleState(StrEnum):
    PREPARING = auto()
    IN_REVIEW = auto()
    REVISING = auto()
    RECOMMENDED = auto()
    DECIDED = auto()
    RELEASED = auto()


OPEN_STATES = tuple(state for state in CycleState if state != CycleState.RELEASED)
# The team cannot tell these apart, so whatever it can do in one it can do in each.
WITH_PANEL = (CycleState.IN_REVIEW, CycleState.RECOMMENDED, CycleState.DECIDED)


class RiskLevel(StrEnum):
    LOW = auto()
    MEDIUM = auto()
    HIGH = auto()


class Cycle(Base):
    __tablename__ = "cycles"
    __table_args__ = (
        UniqueConstraint("proposal_id", "number"),
        CheckConstraint("state = 'preparing' OR revision_id IS NOT NULL", name="has_revision"),
    )

    id: Mapped[Id]
    proposal_id: Mapped[int] = mapped_column(ForeignKey("proposals.id"))
    number: Mapped[int]
    kind: Mapped[CycleKind]
    # Why an amendment, an appeal or a reopening was opened.
    reason: Mapped[str] = mapped_column(default="")
    state: Mapped[CycleState] = mapped_column(default=CycleState.PREPARING, index=True)
    state_since: Mapped[Created]
    # Withdrawn or lapsed. The state is kept, so that this can be undone.
    halted: Mapped[bool] = mapped_column(default=False)
    # The revision before the panel.
    revision_id: Mapped[int | None] = mapped_column(ForeignKey("revisions.id"))
    # When the team's evidence or revision is due, and when the readers' reviews are.
    team_due_at: Mapped[datetime]
    readers_due_at: Mapped[datetime]
    # The round's policy when the cycle opened, with whatever the chair has added.
    required_kinds: Mapped[list[str]]
    quorum_readers: Mapped[int]
    quorum_disciplines: Mapped[int]
    # Kept by `mark_unruled` for the chair's task, since SQL cannot tell which rulings still count.
    awaits_ruling: Mapped[bool | None] = mapped_column(default=False)
    # The chair's triage, which the team never sees.
    risk_level: Mapped[RiskLevel | None]
    created_at: Mapped[Created]

    proposal: Mapped[Proposal] = relationship()
    revision: Mapped[Revision | None] = relationship()
    reviews: Mapped[list[Review]] = relationship(order_by="Review.id")
    concerns: Mapped[list[Concern]] = relationship(order_by="Concern.id")
    feedback: Mapped[list[Feedback]] = relationship(order_by="Feedback.id")
    rulings: Mapped[list[Ruling]] = relationship(order_by="Ruling.id")
    votes: Mapped[list[Vote]] = relationship(order_by="Vote.id")
    dissents: Mapped[list[Dissent]] = relationship(order_by="Dissent.id")
    requirements: Mapped[list[Requirement]] = relationship(order_by="Requirement.id")
    corrections: Mapped[list[Correction]] = relationship(order_by="Correction.id")
    recommendations: Mapped[list[Recommendation]] = relationship(order_by="Recommendation.id")

    @property
    def is_open(self) -> bool:
        return not self.halted and self.state != CycleState.RELEASED

    @property
    def is_with_panel(self) -> bool:
        return not self.halted and self.state in WITH_PANEL

    @property
    def content(self) -> Content:
        """What the panel has, which is nothing until the team sends it."""
        return self.revision.content if self.revision else Content()

    @property
    def amount(self) -> Decimal:
        """What a go would award. Until its release, the proposal's own amount stays as it was."""
        details = self.revision.content.details if self.revision else self.proposal
        return details.amount or Decimal(0)

    @property
    def points_to_answer(self) -> list[Point]:
        return self.feedback[-1].points if self.state == CycleState.REVISING else []

    @property
    def recommendation(self) -> Recommendation | None:
        """The one that stands. Those sent back stay on record."""
        if self.state in (CycleState.RECOMMENDED, CycleState.DECIDED, CycleState.RELEASED):
            return self.recommendations[-1]
        return None


# `Cycle.is_open`, for a query. Naming each state lets the index find the few that are open.
CYCLE_IS_OPEN = or_(*(Cycle.state == state for state in OPEN_STATES)) & ~Cycle.halted
