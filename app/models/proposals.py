"""Proposals, with their teams, drafts, revisions and files."""

from datetime import datetime
from decimal import Decimal
from enum import StrEnum, auto
from functools import cached_property
from typing import TYPE_CHECKING

from sqlalchemy import CheckConstraint, ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.models.accounts import User
from app.models.base import Base, Created, Document, Id, ProposalId, UserId
from app.models.content import Content, FileReference, Writing
from app.models.rounds import Round

if TYPE_CHECKING:
    from app.models.decisions import Decision
    from app.models.evidence import Artifact
    from app.models.review.cycles import Cycle
    from app.models.staffing import Assignment, Conflict


class ProposalState(StrEnum):
    DRAFT = auto()
    SUBMITTED = auto()
    DECLINED = auto()
    SELECTED = auto()
    REFUSED = auto()
    WITHDRAWN = auto()
    LAPSED = auto()
    AWARDED = auto()
    CLOSED = auto()


class Proposal(Base):
    __tablename__ = "proposals"
    __table_args__ = (
        CheckConstraint("state = 'draft' OR submitted_at IS NOT NULL", name="receipt"),
        UniqueConstraint("round_id", "external_id"),
        # All that a list counts and sorts by, so that it never has to page through abstracts.
        Index(
            "ix_proposals_listing",
            *("round_id", "state", "cycle_number", "pi_id", "submitted_at"),
            *("amount", "title_key", "pi_key"),
        ),
        # A deleted draft's number is never given to another proposal.
        {"sqlite_autoincrement": True},
    )

    id: Mapped[Id]
    round_id: Mapped[int] = mapped_column(ForeignKey("rounds.id"), index=True)
    pi_id: Mapped[UserId] = mapped_column(index=True)
    state: Mapped[ProposalState] = mapped_column(default=ProposalState.DRAFT, index=True)
    # Where undoing a withdrawal or a lapse leads.
    earlier_state: Mapped[str | None]
    # As they stand, with the amount: see `restate_proposal`. Before any revision, as in the draft.
    title: Mapped[str]
    abstract: Mapped[str] = mapped_column(default="")
    # What lists sort by. The search module keeps them.
    title_key: Mapped[str] = mapped_column(default="", deferred=True)
    pi_key: Mapped[str] = mapped_column(default="", deferred=True)
    # For an imported proposal, its id in the funder's own table.
    external_id: Mapped[str | None]
    amount: Mapped[Decimal | None]
    # The receipt: when it was first submitted.
    submitted_at: Mapped[datetime | None]
    # A deadline of its own, always later than the round's.
    extended_until: Mapped[datetime | None]
    # When the team was warned that it would lapse. A new date cancels the warning.
    warned_at: Mapped[datetime | None]
    revision_number: Mapped[int | None]
    cycle_number: Mapped[int | None]
    created_at: Mapped[Created]

    round: Mapped[Round] = relationship()
    pi: Mapped[User] = relationship()
    draft: Mapped[Draft] = relationship()
    revision: Mapped[Revision | None] = relationship(
        primaryjoin="and_(foreign(Proposal.id) == Revision.proposal_id,"
        " foreign(Proposal.revision_number) == Revision.number)",
        viewonly=True,
    )
    cycle: Mapped[Cycle | None] = relationship(
        primaryjoin="and_(foreign(Proposal.id) == Cycle.proposal_id,"
        " foreign(Proposal.cycle_number) == Cycle.number)",
        viewonly=True,
    )
    collaborators: Mapped[list[Collaborator]] = relationship(
        back_populates="proposal", order_by="Collaborator.id", cascade="all, delete-orphan"
    )
    artifacts: Mapped[list[Artifact]] = relationship(
        back_populates="proposal", order_by="Artifact.id"
    )
    assignments: Mapped[list[Assignment]] = relationship(
        back_populates="proposal", order_by="Assignment.id"
    )
    conflicts: Mapped[list[Conflict]] = relationship(order_by="Conflict.id")
    decisions: Mapped[list[Decision]] = relationship(
        back_populates="proposal", order_by="Decision.id"
    )

    @property
    def reference(self) -> str:
        return reference_of(self.id)

    @property
    def due_at(self) -> datetime:
        return self.extended_until or self.round.proposals_due_at

    @property
    def team_ids(self) -> set[int]:
        joined = (member for member in self.collaborators if member.joined_at)
        return {self.pi_id, *(member.user_id for member in joined if member.user_id)}

    @property
    def pending_decision(self) -> Decision | None:
        return next((each for each in self.decisions if each.disposition is None), None)


def reference_of(number: int) -> str:
    return f"ESR-{number:04d}"


class Collaborator(Base):
    """Named by address, so that a PI learns nothing of who has an account."""

    __tablename__ = "collaborators"
    __table_args__ = (
        UniqueConstraint("email", "proposal_id"),
        CheckConstraint("joined_at IS NULL OR user_id IS NOT NULL", name="accepted_first"),
    )

    id: Mapped[Id]
    proposal_id: Mapped[ProposalId]
    name: Mapped[str]
    email: Mapped[str]
    # Set when they accept. After submission they join only once an officer consents.
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"), index=True)
    joined_at: Mapped[datetime | None]

    proposal: Mapped[Proposal] = relationship(back_populates="collaborators")


class Draft(Base):
    """The team's working copy, which nobody else sees."""

    __tablename__ = "drafts"

    proposal_id: Mapped[int] = mapped_column(ForeignKey("proposals.id"), primary_key=True)
    writing: Mapped[Writing] = mapped_column(Document(Writing))


class DraftState(Base):
    """A part of a draft as it stood before it was written over, for the team to go back to."""

    __tablename__ = "draft_states"
    __table_args__ = (Index(None, "proposal_id", "part"), {"sqlite_autoincrement": True})

    id: Mapped[Id]
    proposal_id: Mapped[int] = mapped_column(ForeignKey("proposals.id"))
    # A field of `Writing`, or for a part of an artifact what it is: "card", "composition", "plan".
    part: Mapped[str]
    artifact_id: Mapped[int | None] = mapped_column(ForeignKey("artifacts.id"))
    # As JSON.
    text: Mapped[str] = mapped_column(deferred=True)
    replaced_by_id: Mapped[UserId]
    replaced_at: Mapped[Created]

    replaced_by: Mapped[User] = relationship()


class Revision(Base):
    __tablename__ = "revisions"
    __table_args__ = (
        UniqueConstraint("proposal_id", "number"),
        Index(None, "proposal_id", "cycle_number", "number"),
    )

    id: Mapped[Id]
    proposal_id: Mapped[int] = mapped_column(ForeignKey("proposals.id"))
    number: Mapped[int]
    # None for a revision submitted for merit review.
    cycle_number: Mapped[int | None]
    # Kept as the very text that was digested, so that the digest outlives changes to `Content`.
    text: Mapped[str]
    digest: Mapped[str]
    created_by_id: Mapped[UserId]
    created_at: Mapped[Created]

    @cached_property
    def content(self) -> Content:
        return Content.model_validate_json(self.text)


class Purpose(StrEnum):
    DOCUMENT = auto()
    CARD = auto()
    # Anything that a computation reads. It stays the team's alone.
    TABLE = auto()


class Upload(Base):
    __tablename__ = "uploads"

    id: Mapped[Id]
    proposal_id: Mapped[ProposalId]
    purpose: Mapped[Purpose]
    name: Mapped[str]
    digest: Mapped[str] = mapped_column(index=True)
    size: Mapped[int]
    created_by_id: Mapped[UserId]
    created_at: Mapped[Created]
    # The file is gone from then on, and its digest remains.
    purged_at: Mapped[datetime | None]

    @property
    def reference(self) -> FileReference:
        return FileReference(upload_id=self.id, name=self.name, digest=self.digest)


class FirstRead(Base):
    """The first time that someone outside the team read a revision."""

    __tablename__ = "openings"

    revision_id: Mapped[int] = mapped_column(ForeignKey("revisions.id"), primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    created_at: Mapped[Created]

    revision: Mapped[Revision] = relationship()
