"""The records that a proposal's chain vouches for, and how each is read and digested."""

import json
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import sqlalchemy as sa

from app.models import awards
from app.models.base import Base, Document
from app.models.core import Audience, Event
from app.models.decisions import Condition, Decision, Disposition, Letter, Supersession
from app.models.evidence import Snapshot
from app.models.proposals import Proposal, Revision, Upload
from app.models.review import panel
from app.models.review.corrections import Correction
from app.models.review.cycles import Cycle
from app.models.review.discussions import Post, Thread
from app.models.review.meetings import AgendaItem
from app.models.review.merit import MeritReview
from app.models.staffing import Assignment, Conflict
from app.services.among import among
from app.services.digests import digest_of

Key = tuple[Any, ...]

_PROPOSALS = Base.metadata.tables["proposals"]
# Work in progress, which changes with every keystroke and on which nothing rests.
_WORKING_COLUMNS = {"draft"}
# A migration filled these in on rows that were already sealed.
_UNSEALED_COLUMNS = {*_WORKING_COLUMNS, "disciplines_at_upgrade"}
# Well below the number of values that one statement may bind on SQLite.
_AT_ONCE = 2000
_ENCODER = json.JSONEncoder(sort_keys=True, default=str)


class Stored(NamedTuple):
    """One row, as the database holds it."""

    number: int
    key: Key
    values: dict[str, Any]

    @property
    def digest(self) -> str:
        # Leaving out what is null lets a migration add a column without breaking any chain.
        present = {name: value for name, value in self.values.items() if value is not None}
        return digest_of(_ENCODER.encode(present))


@dataclass(frozen=True, eq=False)
class Record:
    model: type[Base]
    noun: str
    # The tables that lead from this one to its proposal.
    through: tuple[type[Base], ...] = ()
    # The column that is set once a row is on record, for rows that start as work in progress.
    since: str | None = None
    only: tuple[str, ...] = ()
    # Whether a row is the team's own work, which is sealed into a chain that nobody is shown.
    is_private: Callable[[Stored], bool] = lambda row: False
    # The id of the upload that a row hands in, if any.
    hands_in: Callable[[Stored], int | None] = lambda row: None

    @cached_property
    def table(self) -> sa.Table:
        return Base.metadata.tables[self.model.__tablename__]

    @cached_property
    def columns(self) -> list[sa.Column[Any]]:
        names = self.only or [name for name in self.table.c.keys() if name not in _UNSEALED_COLUMNS]  # noqa: SIM118
        return [self.table.c[name] for name in names]

    def label(self, key: Key) -> str:
        return f"{self.table.name}/{key[-1]}"

    def with_keys(self, connection: sa.Connection, keys: Collection[Key]) -> Iterator[Stored]:
        for batch in batches(keys):
            parts = {
                f"key{at}": list(set(part)) for at, part in enumerate(zip(*batch, strict=True))
            }
            yield from (
                row for row in self._read(connection, self._by_key, parts) if row.key in keys
            )

    def of_proposals(self, connection: sa.Connection, numbers: Collection[int]) -> Iterator[Stored]:
        for batch in batches(numbers):
            yield from self._read(connection, self._by_proposal, {"numbers": batch})

    def _read(
        self, connection: sa.Connection, query: sa.Select[*Key], parameters: dict[str, Any]
    ) -> Iterator[Stored]:
        names = [column.name for column in self.columns]
        key_names = self.table.primary_key.columns.keys()
        for number, *cells in connection.execute(query, parameters).all():
            values = dict(zip(names, cells, strict=True))
            yield Stored(number, tuple([values[name] for name in key_names]), values)

    @cached_property
    def _by_key(self) -> sa.Select[*Key]:
        parts = enumerate(self.table.primary_key)
        return self._query.where(*(among(part, sa.bindparam(f"key{at}")) for at, part in parts))

    @cached_property
    def _by_proposal(self) -> sa.Select[*Key]:
        chosen = among(_PROPOSALS.c.id, sa.bindparam("numbers"))
        return self._query.where(chosen).order_by(*self.table.primary_key)

    @cached_property
    def _query(self) -> sa.Select[*Key]:
        source: sa.FromClause = self.table
        child = self.table
        path: tuple[type[Base], ...] = () if self.model is Proposal else (*self.through, Proposal)
        for model in path:
            parent = Base.metadata.tables[model.__tablename__]
            source, child = source.join(parent, child.join(parent).onclause), parent
        query: sa.Select[*Key] = (
            sa.select(_PROPOSALS.c.id.label("proposal"), *map(_as_stored, self.columns))
            .select_from(source)
            .where(_PROPOSALS.c.submitted_at.is_not(None))
        )
        return query.where(self.table.c[self.since].is_not(None)) if self.since else query


def holds_json(column: sa.Column[Any]) -> bool:
    return isinstance(column.type, Document | sa.JSON)


def _as_stored(column: sa.Column[Any]) -> sa.ColumnElement[Any]:
    """Text that is not parsed keeps its digest when the class that reads it changes."""
    is_parsed = holds_json(column) or isinstance(column.type, sa.Enum)
    return sa.cast(column, sa.Text) if is_parsed else column


def batches(items: Collection[Any], size: int = _AT_ONCE) -> Iterator[list[Any]]:
    ordered = sorted(items)
    return (ordered[start : start + size] for start in range(0, len(ordered), size))


def _document_in(revision: Stored) -> int | None:
    document = json.loads(revision.values["text"])["details"]["document"]
    return document["upload_id"] if document else None


PROPOSALS = Record(
    Proposal,
    "the proposal",
    only=(
        *("id", "round_id", "pi_id", "state", "title", "abstract", "amount"),
        *("submitted_at", "revision_number", "cycle_number"),
    ),
)
EVENTS = Record(Event, "an event", is_private=lambda row: row.values["audience"] == Audience.TEAM)
UPLOADS = Record(Upload, "an upload", is_private=lambda row: True)
REVISIONS = Record(Revision, "a revision", hands_in=_document_in)
SNAPSHOTS = Record(Snapshot, "a snapshot of evidence")

_FULFILMENT = (awards.Fulfilment, Condition, Decision)

# Change these through their models or `insert_records`. Any other statement reads as tampering.
RECORDS = (
    PROPOSALS,
    EVENTS,
    UPLOADS,
    REVISIONS,
    SNAPSHOTS,
    Record(Assignment, "an assignment"),
    Record(Conflict, "a conflict"),
    Record(MeritReview, "a merit review", (Assignment,), since="filed_at"),
    Record(Cycle, "a cycle"),
    Record(Correction, "a correction", (Cycle,)),
    Record(panel.Review, "a review", (Cycle,), since="filed_at"),
    Record(panel.Concern, "a concern", (Cycle,)),
    Record(panel.Feedback, "feedback", (Cycle,)),
    Record(panel.Point, "a point of feedback", (panel.Feedback, Cycle)),
    Record(panel.Requirement, "a requirement", (Cycle,)),
    Record(panel.Ruling, "a ruling", (Cycle,)),
    Record(panel.Vote, "a vote", (Cycle,)),
    Record(panel.Dissent, "a dissent", (Cycle,)),
    Record(panel.Recommendation, "a recommendation", (Cycle,)),
    Record(AgendaItem, "a meeting's minute", (Cycle,), since="closed_at"),
    Record(Thread, "a thread"),
    Record(Post, "a post", (Thread,)),
    Record(Decision, "a decision"),
    Record(Disposition, "a decision's release or taking back", (Decision,)),
    Record(Condition, "a condition", (Decision,)),
    Record(Letter, "a letter", (Decision,)),
    Record(Supersession, "a letter's supersession", (Letter, Decision)),
    Record(awards.Acceptance, "an acceptance of conditions", (Decision,)),
    Record(awards.Postponement, "a postponement", (Condition, Decision)),
    Record(
        awards.Fulfilment,
        "evidence for a condition",
        (Condition, Decision),
        hands_in=lambda row: row.values["upload_id"],
    ),
    Record(awards.Reading, "a reading of deferred evidence", _FULFILMENT),
    Record(awards.SignOff, "a sign-off", _FULFILMENT),
    Record(awards.ConflictFinding, "a finding on a late conflict", (Conflict,)),
    Record(awards.Payment, "a payment"),
    Record(awards.LedgerEntry, "a payment's ledger entry", (awards.Payment,)),
    Record(awards.ProgressReport, "a report on the commitments", since="filed_at"),
)
