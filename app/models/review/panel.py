"""The panel's work in a cycle."""

from datetime import date, datetime
from enum import StrEnum, auto
from typing import Any

from sqlalchemy import JSON, CheckConstraint, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.models.accounts import User
from app.models.base import Base, Created, CycleId, Document, Id, RevisionId, UserId
from app.models.content import EvidenceStatus, Text, Value
from app.models.proposals import Revision
from app.models.staffing import Assignment


class Verdict(StrEnum):
    GO = auto()
    GO_WITH_CONDITIONS = auto()
    NOT_YET = auto()
    NO_GO = auto()
    # A respectable answer, but not one that makes a quorum.
    OUTSIDE_COMPETENCE = auto()


class NewConcern(Value):
    # Tells it from the others while it is being written, whatever is added or removed around it.
    key: str = ""
    text: Text = ""
    required: bool = True
    # "risk:<key>", "evidence:<artifact id>", or "" for the proposal as a whole.
    subject: str = ""
    # A key of the themes. Left empty, a concern about a risk takes that risk's theme.
    theme: str = ""
    # Something for the panel to look at beside it, such as another jury.
    attachment: dict[str, Any] | None = None


class Assessment(Value):
    """What a reader writes."""

    # By part of the review. A part named in `outside_competence` needs no answer.
    answers: dict[str, Text] = {}
    outside_competence: list[str] = []
    # These become concerns, and settle earlier ones, when the review is filed.
    new_concerns: list[NewConcern] = []
    resolved_ids: list[int] = []
    verdict: Verdict | None = None


class Review(Base):
    __tablename__ = "reviews"
    __table_args__ = (
        UniqueConstraint("assignment_id", "revision_id"),
        CheckConstraint("(filed_at IS NULL) = (verdict IS NULL)", name="filed_with_verdict"),
    )

    id: Mapped[Id]
    cycle_id: Mapped[CycleId]
    assignment_id: Mapped[int] = mapped_column(ForeignKey("assignments.id"))
    revision_id: Mapped[RevisionId]
    # What the reader is writing. Others see only what was filed.
    draft: Mapped[Assessment] = mapped_column(Document(Assessment))
    filed: Mapped[Assessment | None] = mapped_column(Document(Assessment))
    verdict: Mapped[Verdict | None]
    filed_at: Mapped[datetime | None]
    # On a copy that an editorial correction carried over: the chair who marked it so.
    carried_by_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))

    assignment: Mapped[Assignment] = relationship()
    revision: Mapped[Revision] = relationship()


class Settlement(StrEnum):
    RESOLVED = auto()
    CONDITION = auto()
    SET_ASIDE = auto()


class Concern(Base):
    __tablename__ = "concerns"
    __table_args__ = (
        CheckConstraint("(settlement IS NULL) = (settled_by_id IS NULL)", name="settled_by"),
    )

    id: Mapped[Id]
    cycle_id: Mapped[CycleId]
    assignment_id: Mapped[int] = mapped_column(ForeignKey("assignments.id"))
    revision_id: Mapped[RevisionId]
    text: Mapped[str]
    required: Mapped[bool]
    subject: Mapped[str]
    theme: Mapped[str] = mapped_column(default="")
    attachment: Mapped[dict[str, Any] | None]
    # The point of feedback that carried it to the team. Merged concerns share one.
    point_id: Mapped[int | None] = mapped_column(ForeignKey("points.id"))
    settlement: Mapped[Settlement | None]
    # The chair's reason for setting it aside, or the wording of the condition.
    settlement_text: Mapped[str] = mapped_column(default="")
    due_on: Mapped[date | None]
    settled_by_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    created_at: Mapped[Created]

    assignment: Mapped[Assignment] = relationship()
    point: Mapped[Point | None] = relationship()


class Feedback(Base):
    """What the team is told. It never names a reader, and holds none of their records."""

    __tablename__ = "feedback"

    id: Mapped[Id]
    cycle_id: Mapped[CycleId]
    revision_id: Mapped[RevisionId]
    message: Mapped[str]
    created_by_id: Mapped[UserId]
    created_at: Mapped[Created]

    points: Mapped[list[Point]] = relationship(order_by="Point.id", lazy="selectin")


class Point(Base):
    """One or more concerns, as the chair put them to the team."""

    __tablename__ = "points"

    id: Mapped[Id]
    feedback_id: Mapped[int] = mapped_column(ForeignKey("feedback.id"), index=True)
    text: Mapped[str]
    required: Mapped[bool]
    subject: Mapped[str]
    attachments: Mapped[list[dict[str, Any]]] = mapped_column(JSON, default=list)


class Requirement(Base):
    """Evidence that the chair required beyond the round's policy, and why."""

    __tablename__ = "requirements"

    id: Mapped[Id]
    cycle_id: Mapped[CycleId]
    # The latest revision before the panel that lacked it, with no exception asked for.
    revision_id: Mapped[int | None] = mapped_column(ForeignKey("revisions.id"))
    kind: Mapped[str]
    reason: Mapped[str]
    created_by_id: Mapped[UserId]
    created_at: Mapped[Created]


class Ruling(Base):
    """The chair's answer to a request for an exception."""

    __tablename__ = "rulings"

    id: Mapped[Id]
    cycle_id: Mapped[CycleId]
    kind: Mapped[str]
    accepted: Mapped[bool]
    # The request as it read when the chair ruled.
    status: Mapped[EvidenceStatus]
    reason: Mapped[str]
    due_on: Mapped[date | None]
    # A digest of the facts that it rests on. It stops counting when they change.
    basis: Mapped[str]
    note: Mapped[str] = mapped_column(default="")
    created_by_id: Mapped[UserId]
    created_at: Mapped[Created]


class Vote(Base):
    """A vote of the whole panel on whether a revision should go ahead."""

    __tablename__ = "votes"

    id: Mapped[Id]
    cycle_id: Mapped[CycleId]
    revision_id: Mapped[RevisionId]
    # Whether each voter was in favour, by user id.
    ballots: Mapped[dict[int, bool]] = mapped_column(Document(dict[int, bool]))
    # Each voter's discipline at the count, so that a later edit of the panel moves no quorum.
    disciplines: Mapped[dict[int, str] | None] = mapped_column(Document(dict[int, str]))
    # The same for a vote of release 0.1.0. It was added after the row was sealed, and is unsealed.
    disciplines_at_upgrade: Mapped[dict[int, str] | None] = mapped_column(Document(dict[int, str]))
    abstained_ids: Mapped[list[int]] = mapped_column(JSON, default=list)
    item_id: Mapped[int | None] = mapped_column(ForeignKey("agenda_items.id"))
    # As on a review.
    carried_by_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    created_by_id: Mapped[UserId]
    created_at: Mapped[Created]

    revision: Mapped[Revision] = relationship()

    @property
    def voter_disciplines(self) -> dict[int, str]:
        return self.disciplines or self.disciplines_at_upgrade or {}


class Dissent(Base):
    """A panelist's disagreement in their own words, which the chair cannot edit or hold back."""

    __tablename__ = "dissents"
    __table_args__ = (UniqueConstraint("cycle_id", "user_id"),)

    id: Mapped[Id]
    cycle_id: Mapped[int] = mapped_column(ForeignKey("cycles.id"))
    revision_id: Mapped[RevisionId]
    user_id: Mapped[UserId]
    # Empty once it is withdrawn.
    text: Mapped[str]
    created_at: Mapped[Created]

    user: Mapped[User] = relationship(lazy="joined", innerjoin=True)
    revision: Mapped[Revision] = relationship()


class Outcome(StrEnum):
    SELECTED = auto()
    DECLINED = auto()
    GO = auto()
    GO_WITH_CONDITIONS = auto()
    NO_GO = auto()
    LAPSED = auto()

    @property
    def is_go(self) -> bool:
        return self in (Outcome.GO, Outcome.GO_WITH_CONDITIONS)


class Terms(Value):
    """A condition as it is proposed, before a decision makes it one."""

    text: Text
    due_on: date
    holds_payment: bool = True
    # The kind of evidence, where the condition is a deferred artifact.
    deferred_kind: str | None = None


class Recommendation(Base):
    __tablename__ = "recommendations"
    __table_args__ = (
        CheckConstraint("outcome IN ('go', 'go_with_conditions', 'no_go')", name="panel_outcome"),
    )

    id: Mapped[Id]
    cycle_id: Mapped[CycleId]
    revision_id: Mapped[RevisionId]
    outcome: Mapped[Outcome]
    reasons: Mapped[str]
    dissent: Mapped[str] = mapped_column(default="")
    conditions: Mapped[list[Terms]] = mapped_column(Document(list[Terms]))
    # How much of the award may be paid while a condition that holds payment is open.
    percent_before_conditions: Mapped[int] = mapped_column(default=50)
    created_by_id: Mapped[UserId]
    created_at: Mapped[Created]

    created_by: Mapped[User] = relationship()
