"""Who is asked to judge a proposal, and who must not. Merit review and the panel share these."""

from datetime import datetime
from enum import StrEnum, auto

from sqlalchemy import CheckConstraint, ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.models.accounts import User
from app.models.base import Base, Created, Id, ProposalId, UserId
from app.models.proposals import Proposal


class Duty(StrEnum):
    MERIT_REVIEWER = auto()
    READER = auto()
    # Stand-ins, for one proposal.
    CHAIR = auto()
    OFFICER = auto()


class Assignment(Base):
    __tablename__ = "assignments"
    __table_args__ = (
        Index(None, "user_id", "duty", "proposal_id"),
        # All that it takes to count who holds a duty.
        Index("ix_assignments_held", "proposal_id", "duty", "ended_at", "user_id", "cycle_number"),
        CheckConstraint("(duty = 'reader') = (cycle_number IS NOT NULL)", name="reader_has_cycle"),
    )

    id: Mapped[Id]
    proposal_id: Mapped[int] = mapped_column(ForeignKey("proposals.id"))
    user_id: Mapped[UserId]
    duty: Mapped[Duty]
    cycle_number: Mapped[int | None]
    # As it was when they were assigned, so that a later edit of the panel moves no quorum.
    discipline: Mapped[str] = mapped_column(default="")
    created_by_id: Mapped[UserId]
    created_at: Mapped[Created]
    ended_at: Mapped[datetime | None]

    proposal: Mapped[Proposal] = relationship(back_populates="assignments")
    user: Mapped[User] = relationship(
        foreign_keys="Assignment.user_id", lazy="joined", innerjoin=True
    )


class Conflict(Base):
    __tablename__ = "conflicts"
    __table_args__ = (UniqueConstraint("user_id", "proposal_id"),)

    id: Mapped[Id]
    proposal_id: Mapped[ProposalId]
    user_id: Mapped[UserId]
    reason: Mapped[str]
    # Whether the person had already judged the proposal.
    is_late: Mapped[bool] = mapped_column(default=False)
    created_by_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    created_at: Mapped[Created]

    user: Mapped[User] = relationship(foreign_keys="Conflict.user_id")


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
