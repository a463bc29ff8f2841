"""Artifacts and audits, their computations, and the snapshots that revisions keep."""

from datetime import datetime
from enum import StrEnum, auto
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.evidence.report import Flaw, Provenance
from app.models.base import Base, Created, Document, Id, ProposalId, UserId
from app.models.proposals import Proposal


class ComputationState(StrEnum):
    QUEUED = auto()
    RUNNING = auto()
    SUCCEEDED = auto()
    FAILED = auto()
    CANCELLED = auto()


class Computation(Base):
    __tablename__ = "computations"
    # What still runs for a deleted draft must never find another's row under its id.
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[Id]
    proposal_id: Mapped[ProposalId]
    kind: Mapped[str]
    # None for a run from before teams were told that the panel sees earlier runs. It has no
    # foreign key, since artifacts refer to this table.
    artifact_id: Mapped[int | None]
    state: Mapped[ComputationState] = mapped_column(default=ComputationState.QUEUED)
    provenance: Mapped[Provenance] = mapped_column(Document(Provenance))
    progress: Mapped[float] = mapped_column(default=0.0)
    # What it is doing, or why it failed.
    message: Mapped[str] = mapped_column(default="")
    result: Mapped[dict[str, Any] | None] = mapped_column(deferred=True)
    team_result: Mapped[dict[str, Any] | None] = mapped_column(deferred=True)
    # What the panel sees of it once it is an earlier run.
    headline: Mapped[str | None]
    size: Mapped[str | None]
    outputs: Mapped[dict[str, Any]] = mapped_column(default=dict)
    created_by_id: Mapped[UserId]
    created_at: Mapped[Created]
    finished_at: Mapped[datetime | None]
    # The team's result and the output files are gone from then on. Their digests remain.
    purged_at: Mapped[datetime | None]

    @property
    def is_underway(self) -> bool:
        return self.state in (ComputationState.QUEUED, ComputationState.RUNNING)


class Artifact(Base):
    """The team's working copy of an artifact or audit."""

    __tablename__ = "artifacts"

    id: Mapped[Id]
    proposal_id: Mapped[ProposalId]
    # A key of the registry. It has no CHECK, so that a new audit needs no migration.
    kind: Mapped[str]
    title: Mapped[str]
    # What the team wrote for the panel, and figures that it claims.
    content: Mapped[dict[str, Any]] = mapped_column(default=dict, deferred=True)
    claimed_result: Mapped[dict[str, Any] | None] = mapped_column(deferred=True)
    # Work in progress that stays with the team, such as the files and columns chosen so far.
    workings: Mapped[dict[str, Any]] = mapped_column(default=dict, deferred=True)
    # The latest run, however it went, and the last that gave a result.
    computation_id: Mapped[int | None] = mapped_column(ForeignKey("computations.id"), index=True)
    measured_id: Mapped[int | None] = mapped_column(ForeignKey("computations.id"), index=True)
    # These four follow from the rest. They let a checklist be drawn without loading it.
    supplied: Mapped[bool] = mapped_column(default=False)
    flaw: Mapped[Flaw | None]
    summary: Mapped[str] = mapped_column(default="")
    digest: Mapped[str] = mapped_column(default="")
    removed_at: Mapped[datetime | None]

    proposal: Mapped[Proposal] = relationship(back_populates="artifacts")
    computation: Mapped[Computation | None] = relationship(foreign_keys=computation_id)
    measured: Mapped[Computation | None] = relationship(foreign_keys=measured_id)

    @property
    def is_being_computed(self) -> bool:
        return self.computation is not None and self.computation.is_underway

    @property
    def current(self) -> Computation | None:
        """The run whose result may be sent."""
        return None if self.flaw == Flaw.OUT_OF_DATE or self.is_being_computed else self.measured


class Snapshot(Base):
    """An `Evidence` as JSON. Revisions name it by digest, and share it while it is unchanged."""

    __tablename__ = "snapshots"

    proposal_id: Mapped[int] = mapped_column(ForeignKey("proposals.id"), primary_key=True)
    digest: Mapped[str] = mapped_column(primary_key=True)
    text: Mapped[str]
