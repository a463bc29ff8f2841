"""An award's records, and how they stood at any moment.

Every record has its time and none is edited. So the rule that clears a payment today can be run
again for the moment of any earlier release. What tasks need of the present follows as SQL.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from functools import cache, cached_property
from typing import Any
from zoneinfo import ZoneInfo

import sqlalchemy as sa
from sqlalchemy import Select, select
from sqlalchemy.orm import joinedload, selectinload

from app.models.awards import (
    Acceptance,
    ConflictFinding,
    Fulfilment,
    LedgerEntry,
    Payment,
    Postponement,
)
from app.models.base import now
from app.models.decisions import Condition, Decision, Disposition
from app.models.proposals import Proposal, ProposalState
from app.models.review.cycles import Cycle, CycleKind, CycleState
from app.models.review.panel import Outcome
from app.models.staffing import Conflict
from app.services.database import db
from app.workflow.awards.obligations import SUPERSEDED_AT, Obligation, has_obligation, of_goes
from app.workflow.core.conflicts import conflicted_ids


@dataclass
class Records:
    decisions: list[Decision] = field(default_factory=list)
    reopenings: list[Cycle] = field(default_factory=list)
    findings: list[ConflictFinding] = field(default_factory=list)
    acceptances: list[Acceptance] = field(default_factory=list)
    postponements: list[Postponement] = field(default_factory=list)
    fulfilments: list[Fulfilment] = field(default_factory=list)
    payments: list[Payment] = field(default_factory=list)
    # By the id of each condition that a later go has superseded, when that was released.
    superseded: dict[int, datetime] = field(default_factory=dict)


@dataclass(frozen=True)
class Award:
    """A proposal's award as it stood at the moment `at`."""

    proposal: Proposal
    records: Records
    at: datetime
    # Where its days are reckoned.
    zone: ZoneInfo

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
        binding = {each.condition.decision_id for each in self.obligations}
        return [go for go in self.goes if go.id in binding - accepted]

    @cached_property
    def all_obligations(self) -> list[Obligation]:
        return [self._obligation(condition) for go in self.goes for condition in go.conditions]

    @property
    def obligations(self) -> list[Obligation]:
        """Those that bind."""
        return [each for each in self.all_obligations if not each.is_superseded]

    def _obligation(self, condition: Condition) -> Obligation:
        def its(rows: Iterable[Postponement | Fulfilment]) -> list[Any]:
            return self._by_then(row for row in rows if row.condition_id == condition.id)

        fulfilments = its(self.records.fulfilments)
        answers = self._by_then(fulfilments[-1].sign_offs if fulfilments else ())
        conflicted = conflicted_ids(self.proposal, self.at)
        superseded_at = self.records.superseded.get(condition.id)
        return Obligation(
            condition,
            today=self.at.astimezone(self.zone).date(),
            is_superseded=superseded_at is not None and superseded_at <= self.at,
            due_on=max(each.due_on for each in (condition, *its(self.records.postponements))),
            fulfilments=fulfilments,
            sign_off=next((each for each in answers if each.created_by_id not in conflicted), None),
        )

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

    @property
    def unreleased(self) -> list[Payment]:
        return [payment for payment in self.payments if payment.release is None]

    @cached_property
    def entries(self) -> list[LedgerEntry]:
        every = (entry for payment in self.records.payments for entry in payment.entries)
        return sorted(self._by_then(every), key=lambda entry: entry.id)

    @property
    def paid(self) -> Decimal:
        return sum((entry.amount for entry in self.entries), Decimal(0))

    @property
    def unpaid(self) -> Decimal:
        return max(self.amount - self.paid, Decimal(0))

    @property
    def overpaid(self) -> Decimal:
        """After an amendment that lowered the award, or a revocation."""
        return max(self.paid - self.amount, Decimal(0))

    @property
    def needs_split(self) -> bool:
        return sum(payment.amount for payment in self.unreleased) != self.unpaid

    def was_decided_by(self, user_id: int) -> bool:
        return any(go.created_by_id == user_id for go in self.goes)


def _total(amounts: Select[Decimal]) -> sa.ScalarSelect[Decimal]:
    total = sa.func.coalesce(sa.func.sum(amounts.selected_columns[0]), Decimal(0))
    own = amounts.with_only_columns(total).where(Payment.proposal_id == Proposal.id)
    return own.correlate(Proposal).scalar_subquery()


# These are for a query of proposals, joined to their rounds and current cycles.
GO_STANDS = (Proposal.state == ProposalState.AWARDED) | (Proposal.state == ProposalState.CLOSED)
AMOUNT = sa.case((GO_STANDS, Proposal.amount), else_=sa.literal_column("0"))
IS_UNACCEPTED = has_obligation(~sa.exists().where(Acceptance.decision_id == Decision.id))
IS_REOPENED = (Cycle.kind == CycleKind.REOPENING) & (Cycle.state != CycleState.RELEASED)
HAS_LATE_CONFLICT = sa.exists().where(
    Conflict.proposal_id == Proposal.id,
    Conflict.is_late,
    Conflict.created_at > of_goes(sa.func.max(Disposition.created_at)).scalar_subquery(),
    Conflict.id.not_in(select(ConflictFinding.conflict_id)),
)
_entered = select(sa.func.sum(LedgerEntry.amount)).where(LedgerEntry.payment_id == Payment.id)
# Of a payment.
IS_RELEASED = sa.func.coalesce(_entered.correlate(Payment).scalar_subquery(), 0) > Decimal(0)
IS_UNRELEASED = Payment.replaced_at.is_(None) & ~IS_RELEASED
PAID = _total(select(LedgerEntry.amount).join(Payment))
IS_OVERPAID = PAID > AMOUNT
NEEDS_SPLIT = _total(select(Payment.amount).where(IS_UNRELEASED)) != sa.case(
    (IS_OVERPAID, sa.literal_column("0")), else_=AMOUNT - PAID
)


def was_decided_by(user_id: int) -> sa.Exists:
    return of_goes(Decision.id).where(Decision.created_by_id == user_id).exists()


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
    superseded = select(Decision.proposal_id, Condition.id, SUPERSEDED_AT).join(Decision.conditions)
    superseded = superseded.where(Decision.proposal_id.in_(numbers), SUPERSEDED_AT.is_not(None))
    for proposal_id, condition_id, superseded_at in db.session.execute(superseded):
        records[proposal_id].superseded[condition_id] = superseded_at
    with_conflicts = select(Proposal).where(Proposal.id.in_(numbers))
    db.session.scalars(with_conflicts.options(selectinload(Proposal.conflicts))).all()
    at = now()
    return [Award(each, records[each.id], at, each.round.zone) for each in proposals]


@cache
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
