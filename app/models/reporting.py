"""An auditor's check that frozen figures follow from their stored inputs."""

from enum import StrEnum, auto

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from app.models.base import Base, Created, Id, ProposalId, UserId


class Agreement(StrEnum):
    SAME = auto()
    DIFFERENT = auto()
    FAILED = auto()
    # The method has changed since, so other figures show nothing about the record.
    OTHER_METHOD = auto()


class Recomputation(Base):
    __tablename__ = "recomputations"

    id: Mapped[Id]
    proposal_id: Mapped[ProposalId]
    snapshot_digest: Mapped[str]
    # The team's own run, which holds the secret options that a snapshot leaves out.
    computation_id: Mapped[int] = mapped_column(ForeignKey("computations.id"))
    # None while it is under way.
    agreement: Mapped[Agreement | None]
    findings: Mapped[list[str]] = mapped_column(default=list)
    created_by_id: Mapped[UserId]
    created_at: Mapped[Created]
