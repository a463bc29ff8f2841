"""An award's records, and how they stood at any moment.

Every record has its time and none is edited. So the rule that clears a payment today can be run
again for the moment of any earlier release.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property
from typing import Any, TypeVar

from sqlalchemy import Select, select
from sqlalchemy.orm import joinedload, selectinload

from app.models.awards import (
    Acceptance,
    ConflictFinding,
    Fulfilment,
    LedgerEntry,
    Payment,
    Postponement,
    SignOff,
)
from app.models.base import now
from app.models.decisions import Condition, Decision
from app.models.proposals import Proposal
from app.models.review.cycles import Cycle, CycleKind
from app.models.review.panel import Outcome
from app.models.staffing import Conflict
from app.services.database import db
from app.workflow.core.conflicts import conflicted_ids

T = TypeVar("T")


@dataclass
class Records:
    decisions: list[Decision] = field(default_factory=list)
    reopenings: list[Cycle] = field(default_factory=list)
    findings: list[ConflictFinding] = field(default_factory=list)
    acceptances: list[Acceptance] = field(default_factory=list)
    postponements: list[Postponement] = field(default_factory=list)
    fulfilments: list[Fulfilment] = field(default_factory=list)
    payments: list[Payment] = field(default_factory=list)


@dataclass(frozen=True)
class Obligation:
    """A condition, with what had become of it."""

    condition: Condition
    due_on: date
    # The team's latest evidence, and the chair's answer to it, if that counts.
    fulfilment: Fulfilment | None
    sign_off: SignOff | None
    is_overdue: bool

    @property
    def is_met(self) -> bool:
        return self.sign_off is not None and self.sign_off.accepted

    @property
    def awaits_chair(self) -> bool:
        return self.fulfilment is not None and self.sign_off is None


@dataclass(frozen=True)
class Award:
    """A proposal's award as it stood at the moment `at`."""

    proposal: Proposal
    records: Records
    at: datetime

    def _by_then(self, rows: Iterable[Any]) -> list[Any]:
        return [row for row in rows if row.created_at <= self.at]

    @cached_property
    def released(self) -> list[Decision]:
        return [
            decision
            for decision in self.records.decisions
            if (fate := decision.disposition) and fate.released and fate.created_at <= self.at
        ]

    @cached_property
    def goes(self) -> list[Decision]:
        return [decision for decision in self.released if decision.outcome.is_go]

    @cached_property
    def go(self) -> Decision | None:
        """The go that stands. Only a reopening revokes one."""
        reopenings = {cycle.id for cycle in self.records.reopenings}
        standing = None
        for decision in self.released:
            if decision.outcome.is_go:
                standing = decision
            elif decision.outcome == Outcome.NO_GO and decision.cycle_id in reopenings:
                standing = None
        return standing

    @property
    def amount(self) -> Decimal:
        return (self.go and self.go.amount) or Decimal(0)

    @cached_property
    def unaccepted(self) -> list[Decision]:
        accepted = {each.decision_id for each in self._by_then(self.records.acceptances)}
        return [go for go in self.goes if go.conditions and go.id not in accepted]

    @cached_property
    def obligations(self) -> list[Obligation]:
        """The conditions of every go, since an amendment must not shed those before it."""
        return [
            self._obligation(condition)
            for go in self.goes
            for condition in go.conditions
            if not self._is_superseded(condition)
        ]

    def _is_superseded(self, condition: Condition) -> bool:
        """A later go has judged the deferred evidence afresh."""
        later = (go for go in self.goes if go.id > condition.decision_id)
        return any(
            standing.kind == condition.deferred_kind
            for go in later
            for standing in go.grounds.evidence
        )

    def _obligation(self, condition: Condition) -> Obligation:
        def latest(rows: Sequence[T], counts: Callable[[T], bool]) -> T | None:
            return next(filter(counts, reversed(self._by_then(rows))), None)

        postponed = latest(self.records.postponements, lambda row: row.condition_id == condition.id)
        fulfilment = latest(self.records.fulfilments, lambda row: row.condition_id == condition.id)
        sign_off = latest(
            fulfilment.sign_offs if fulfilment else [],
            lambda row: row.created_by_id not in conflicted_ids(self.proposal, self.at),
        )
        due_on = postponed.due_on if postponed else condition.due_on
        is_late = due_on < self.at.astimezone(self.proposal.round.zone).date()
        is_met = sign_off is not None and sign_off.accepted
        return Obligation(condition, due_on, fulfilment, sign_off, is_late and not is_met)

    @cached_property
    def is_reopened(self) -> bool:
        settled = {each.cycle_id for each in self.released if each.outcome != Outcome.LAPSED}
        return any(cycle.id not in settled for cycle in self._by_then(self.records.reopenings))

    @cached_property
    def late_conflicts(self) -> list[Conflict]:
        """Those that came to light after the go was released, and that nobody has looked into."""
        if self.go is None or self.go.disposition is None:
            return []
        since = self.go.disposition.created_at
        found = {each.conflict_id for each in self._by_then(self.records.findings)}
        return [
            conflict
            for conflict in self._by_then(self.proposal.conflicts)
            if conflict.is_late and conflict.created_at > since and conflict.id not in found
        ]

    @cached_property
    def payments(self) -> list[Payment]:
        return [
            payment
            for payment in self._by_then(self.records.payments)
            if payment.replaced_at is None or payment.replaced_at > self.at
        ]

    @cached_property
    def entries(self) -> list[LedgerEntry]:
        every = (entry for payment in self.records.payments for entry in payment.entries)
        return sorted(self._by_then(every), key=lambda entry: entry.id)

    @property
    def paid(self) -> Decimal:
        return sum((entry.amount for entry in self.entries), Decimal(0))


def award_of(proposal: Proposal) -> Award:
    return awards_of([proposal])[0]


def awards_of(proposals: Sequence[Proposal]) -> list[Award]:
    """As they stand now, in a number of queries that does not depend on how many there are."""
    records: dict[int, Records] = defaultdict(Records)
    numbers = [proposal.id for proposal in proposals]
    for name, query in _queries().items():
        number = query.selected_columns[0]
        for proposal_id, row in db.session.execute(query.where(number.in_(numbers))):
            getattr(records[proposal_id], name).append(row)
    with_conflicts = select(Proposal).where(Proposal.id.in_(numbers))
    db.session.scalars(with_conflicts.options(selectinload(Proposal.conflicts))).all()
    at = now()
    return [Award(proposal, records[proposal.id], at) for proposal in proposals]


def _queries() -> dict[str, Select[int, Any]]:
    def on_conditions(model: type[Postponement | Fulfilment]) -> Select[int, Any]:
        query = select(Decision.proposal_id, model).select_from(model)
        return query.join(Condition).join(Decision).order_by(model.id)

    return {
        "decisions": select(Decision.proposal_id, Decision)
        .options(selectinload(Decision.conditions), joinedload(Decision.recommendation))
        .order_by(Decision.id),
        "reopenings": select(Cycle.proposal_id, Cycle).where(Cycle.kind == CycleKind.REOPENING),
        "findings": select(Conflict.proposal_id, ConflictFinding).join(ConflictFinding),
        "acceptances": select(Decision.proposal_id, Acceptance).join(Acceptance),
        "postponements": on_conditions(Postponement),
        "fulfilments": on_conditions(Fulfilment),
        "payments": select(Payment.proposal_id, Payment).order_by(Payment.due_on, Payment.id),
    }
