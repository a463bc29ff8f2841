"""What follows a go: conditions met, payments made, and reports on the commitments."""

from datetime import date, datetime
from decimal import Decimal

from sqlalchemy import CheckConstraint, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.models.accounts import User
from app.models.base import Base, Created, Document, Id, ProposalId, UserId
from app.models.content import EvidenceEntry, Text, Value


class Acceptance(Base):
    """The PI's acceptance of a decision's conditions."""

    __tablename__ = "acceptances"

    decision_id: Mapped[int] = mapped_column(ForeignKey("decisions.id"), primary_key=True)
    created_by_id: Mapped[UserId]
    created_at: Mapped[Created]


class Postponement(Base):
    """A later due date for a condition. The letter's own date stays as it was written."""

    __tablename__ = "postponements"

    id: Mapped[Id]
    condition_id: Mapped[int] = mapped_column(ForeignKey("conditions.id"), index=True)
    due_on: Mapped[date]
    reason: Mapped[str]
    created_by_id: Mapped[UserId]
    created_at: Mapped[Created]


class Fulfilment(Base):
    """The team's evidence that it has met a condition."""

    __tablename__ = "fulfilments"

    id: Mapped[Id]
    condition_id: Mapped[int] = mapped_column(ForeignKey("conditions.id"), index=True)
    text: Mapped[str]
    upload_id: Mapped[int | None] = mapped_column(ForeignKey("uploads.id"))
    # For a deferred artifact, frozen as in a revision.
    evidence: Mapped[list[EvidenceEntry]] = mapped_column(Document(list[EvidenceEntry]))
    created_by_id: Mapped[UserId]
    created_at: Mapped[Created]

    readings: Mapped[list[Reading]] = relationship(order_by="Reading.id", lazy="selectin")
    sign_offs: Mapped[list[SignOff]] = relationship(order_by="SignOff.id", lazy="selectin")


class Reading(Base):
    """A reader's view of a deferred artifact."""

    __tablename__ = "readings"
    __table_args__ = (UniqueConstraint("fulfilment_id", "created_by_id"),)

    id: Mapped[Id]
    fulfilment_id: Mapped[int] = mapped_column(ForeignKey("fulfilments.id"))
    note: Mapped[str]
    asks_for_reopening: Mapped[bool]
    created_by_id: Mapped[UserId]
    created_at: Mapped[Created]

    created_by: Mapped[User] = relationship()


class SignOff(Base):
    """The chair's answer to a fulfilment."""

    __tablename__ = "sign_offs"

    id: Mapped[Id]
    fulfilment_id: Mapped[int] = mapped_column(ForeignKey("fulfilments.id"), index=True)
    accepted: Mapped[bool]
    note: Mapped[str]
    created_by_id: Mapped[UserId]
    created_at: Mapped[Created]


class ConflictFinding(Base):
    """An officer's finding that a go stands without the person whose conflict came late."""

    __tablename__ = "conflict_findings"

    conflict_id: Mapped[int] = mapped_column(ForeignKey("conflicts.id"), primary_key=True)
    reason: Mapped[str]
    created_by_id: Mapped[UserId]
    created_at: Mapped[Created]


class Payment(Base):
    """A part of an award. It is never edited: a new split replaces those not yet released."""

    __tablename__ = "payments"
    __table_args__ = (CheckConstraint("amount > 0", name="positive"),)

    id: Mapped[Id]
    proposal_id: Mapped[ProposalId]
    amount: Mapped[Decimal]
    due_on: Mapped[date]
    created_by_id: Mapped[UserId]
    created_at: Mapped[Created]
    replaced_at: Mapped[datetime | None]

    entries: Mapped[list[LedgerEntry]] = relationship(
        back_populates="payment", order_by="LedgerEntry.id", lazy="selectin"
    )

    @property
    def release(self) -> LedgerEntry | None:
        """The entry that released it, unless that was reversed."""
        return self.entries[-1] if self.entries and self.entries[-1].amount > 0 else None


class LedgerEntry(Base):
    """A payment's release or, with a negative amount, its reversal. Rows are only ever added."""

    __tablename__ = "ledger_entries"
    __table_args__ = (
        # Releases and reversals alternate, so a payment cannot be released twice over.
        UniqueConstraint("payment_id", "position"),
        CheckConstraint("(amount > 0) = (position % 2 = 1)", name="alternates"),
    )

    id: Mapped[Id]
    payment_id: Mapped[int] = mapped_column(ForeignKey("payments.id"))
    position: Mapped[int]
    amount: Mapped[Decimal]
    reference: Mapped[str]
    reason: Mapped[str] = mapped_column(default="")
    created_by_id: Mapped[UserId]
    created_at: Mapped[Created]

    payment: Mapped[Payment] = relationship(back_populates="entries")
    created_by: Mapped[User] = relationship()


class Progress(Value):
    """What the team did about one commitment."""

    commitment: Text
    text: Text = ""


class ProgressReport(Base):
    __tablename__ = "progress_reports"

    id: Mapped[Id]
    proposal_id: Mapped[ProposalId]
    due_on: Mapped[date]
    is_closing: Mapped[bool]
    # By the key of the risk. Until it is filed, only the team sees this.
    answers: Mapped[dict[str, Progress]] = mapped_column(Document(dict[str, Progress]))
    filed_at: Mapped[datetime | None]
