"""Decisions, and what became of each. These rows are only ever added."""

from datetime import date
from decimal import Decimal

from sqlalchemy import ForeignKey, exists
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.models.accounts import User
from app.models.base import Base, Created, Document, Id, ProposalId, RevisionId, UserId
from app.models.content import EvidenceStatus, Value
from app.models.proposals import Proposal, Revision
from app.models.review.cycles import Cycle
from app.models.review.panel import Outcome, Recommendation


class KindStatus(Value):
    """Where one required kind of evidence stands. With no status, it is still owed."""

    kind: str
    status: EvidenceStatus | None = None
    # The reason for an exception, and the date of a deferral.
    reason: str = ""
    due_on: date | None = None


class Grounds(Value):
    """What the gate found when the decision was made, for the letter to state."""

    evidence: list[KindStatus] = []
    readers: int = 0
    disciplines: int = 0
    # What a lapsed proposal still owed.
    missing: list[str] = []


class Decision(Base):
    __tablename__ = "decisions"

    id: Mapped[Id]
    proposal_id: Mapped[ProposalId]
    revision_id: Mapped[RevisionId]
    # None for a decision on merit.
    cycle_id: Mapped[int | None] = mapped_column(ForeignKey("cycles.id"))
    recommendation_id: Mapped[int | None] = mapped_column(ForeignKey("recommendations.id"))
    outcome: Mapped[Outcome]
    reasons: Mapped[str]
    # Set for a go.
    amount: Mapped[Decimal | None]
    grounds: Mapped[Grounds] = mapped_column(Document(Grounds), default=Grounds())
    created_by_id: Mapped[UserId]
    created_at: Mapped[Created]

    proposal: Mapped[Proposal] = relationship(back_populates="decisions")
    revision: Mapped[Revision] = relationship()
    cycle: Mapped[Cycle | None] = relationship()
    recommendation: Mapped[Recommendation | None] = relationship()
    created_by: Mapped[User] = relationship()
    disposition: Mapped[Disposition | None] = relationship(lazy="joined")
    conditions: Mapped[list[Condition]] = relationship(
        back_populates="decision", order_by="Condition.id"
    )
    letters: Mapped[list[Letter]] = relationship(back_populates="decision", order_by="Letter.id")

    @property
    def is_released(self) -> bool:
        return self.disposition is not None and self.disposition.released

    @property
    def needs_letter(self) -> bool:
        return self.outcome != Outcome.SELECTED

    @property
    def letter(self) -> Letter | None:
        return self.letters[-1] if self.letters else None

    @property
    def is_ready(self) -> bool:
        """Whether it has any letter that it needs. `IS_READY` says the same in a query."""
        return not self.needs_letter or (self.letter is not None and not self.letter.supersession)


class Disposition(Base):
    """A decision's release, or its taking back. The key allows only one of them, once."""

    __tablename__ = "dispositions"

    decision_id: Mapped[int] = mapped_column(ForeignKey("decisions.id"), primary_key=True)
    released: Mapped[bool]
    # None where the rules took it back, because its grounds fell away.
    created_by_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    created_at: Mapped[Created]


class Condition(Base):
    """Something owed after a go. It binds once its decision is released."""

    __tablename__ = "conditions"

    id: Mapped[Id]
    decision_id: Mapped[int] = mapped_column(ForeignKey("decisions.id"), index=True)
    text: Mapped[str]
    due_on: Mapped[date]
    holds_payment: Mapped[bool]
    deferred_kind: Mapped[str | None]

    decision: Mapped[Decision] = relationship(back_populates="conditions")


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
    supersession: Mapped[Supersession | None] = relationship()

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


IS_PENDING = ~exists().where(Disposition.decision_id == Decision.id).correlate(Decision)
IS_READY = (Decision.outcome == Outcome.SELECTED) | exists().where(
    Letter.decision_id == Decision.id, ~exists().where(Supersession.letter_id == Letter.id)
).correlate(Decision)


class SurveyAnswer(Base):
    __tablename__ = "survey_answers"

    # The order of answering. The time is not kept.
    id: Mapped[Id]
    proposal_id: Mapped[int] = mapped_column(ForeignKey("proposals.id"), unique=True)
    would_submit_again: Mapped[bool]
    changed_design: Mapped[bool]
