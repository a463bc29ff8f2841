"""What has become of a condition.

Pages and the check of a release need it in Python, for any moment. Tasks need it as SQL, for now.
The two forms stand side by side, under the same names.
"""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import sqlalchemy as sa
from sqlalchemy.orm import aliased

from app.models.awards import Fulfilment, Postponement, Reading, SignOff
from app.models.base import now
from app.models.decisions import Condition, Decision, Disposition
from app.models.proposals import Proposal
from app.models.rounds import Round
from app.services.database import db
from app.workflow.core.conflicts import Clause, conflicted_ids, has_conflict
from app.workflow.gate.independence import chair_ids_of, chairs

_later, _release = aliased(Decision), aliased(Disposition)
# The one rule of which conditions bind. A later go keeps them all, except for deferred evidence
# of a kind that its own grounds name, since it has judged that afresh.
SUPERSEDED_AT = (
    sa.select(sa.func.min(_release.created_at))
    .join_from(_later, _release)
    .where(_later.proposal_id == Decision.proposal_id, _later.id > Decision.id)
    .where(_later.amount.is_not(None), _release.released)
    .where(sa.cast(_later.grounds, sa.Text).contains('"kind":"' + Condition.deferred_kind + '"'))
    .correlate(Decision, Condition)
    .scalar_subquery()
)


def of_goes(column: Any) -> sa.Select[Any]:
    """Select from the proposal's released goes."""
    query = sa.select(column).select_from(Decision).join(Disposition).correlate(Proposal, Round)
    is_go = Decision.amount.is_not(None)
    return query.where(Decision.proposal_id == Proposal.id, Disposition.released, is_go)


def of_obligations(column: Any, *where: Clause) -> sa.Select[Any]:
    """Select from the conditions that bind the proposal. `where` takes the clauses below."""
    binds = Condition.deferred_kind.is_(None) | SUPERSEDED_AT.is_(None)
    return of_goes(column).join(Decision.conditions).where(binds, *where)


def has_obligation(*where: Clause) -> Clause:
    return of_obligations(Condition.id, *where).exists()


@dataclass(frozen=True)
class Obligation:
    """A condition, as it stood on the day `today` of its round."""

    condition: Condition
    today: date
    is_superseded: bool
    due_on: date
    # All that the team has sent, oldest first.
    fulfilments: list[Fulfilment]
    # The chair's answer to the latest of them, unless that chair has a conflict.
    sign_off: SignOff | None

    @property
    def fulfilment(self) -> Fulfilment | None:
        return self.fulfilments[-1] if self.fulfilments else None

    @property
    def is_met(self) -> bool:
        return self.sign_off is not None and self.sign_off.accepted

    @property
    def is_open(self) -> bool:
        return not (self.is_met or self.is_superseded)

    @property
    def is_overdue(self) -> bool:
        return self.is_open and self.due_on < self.today

    @property
    def awaits_panel(self) -> bool:
        return self.is_open and self.fulfilment is not None and self.sign_off is None

    @property
    def readings(self) -> list[Reading]:
        """Those of the latest fulfilment that count. A chair's own is no second opinion."""
        proposal = self.condition.decision.proposal
        left_out = conflicted_ids(proposal) | chair_ids_of(proposal)
        every = self.fulfilment.readings if self.fulfilment else []
        return [each for each in every if each.created_by_id not in left_out]

    @property
    def awaits_reader(self) -> bool:
        return self.awaits_panel and bool(self.condition.deferred_kind) and not self.readings


def _yesterday() -> date:
    return now().date() - timedelta(days=1)


def _days_just_past() -> list[tuple[str, date]]:
    """Each round's zone, with those of UTC's yesterday and today that have ended in it."""
    zones = db.session.connection().scalars(sa.select(Round.time_zone).distinct())
    return [
        (zone, day)
        for zone in zones
        for day in (_yesterday(), now().date())
        if day < now().astimezone(ZoneInfo(zone)).date()
    ]


def _has_passed(day: sa.SQLColumnExpression[date]) -> Clause:
    """SQLite knows no time zones, so the days that depend on one are bound as the query runs."""
    everywhere = day < sa.bindparam("yesterday", callable_=_yesterday, type_=sa.Date)
    in_zone = sa.tuple_(Round.time_zone, day)
    return everywhere | in_zone.in_(sa.bindparam("past", callable_=_days_just_past, expanding=True))


def _of_condition(column: Any, model: type[Postponement | Fulfilment]) -> sa.ScalarSelect[Any]:
    latest = sa.select(sa.func.max(column)).where(model.condition_id == Condition.id)
    return latest.correlate(Condition).scalar_subquery()


def _on_fulfilment(model: type[SignOff | Reading]) -> sa.Exists:
    counts = ~has_conflict(model.created_by_id, Decision.proposal_id)
    return sa.exists().where(model.fulfilment_id == _FULFILMENT, counts).correlate_except(model)


DUE_ON = sa.func.coalesce(_of_condition(Postponement.due_on, Postponement), Condition.due_on)
_FULFILMENT = _of_condition(Fulfilment.id, Fulfilment)
IS_OPEN = ~_on_fulfilment(SignOff).where(SignOff.accepted)
IS_OVERDUE = _has_passed(DUE_ON) & IS_OPEN
AWAITS_PANEL = _FULFILMENT.is_not(None) & ~_on_fulfilment(SignOff)
AWAITS_READER = (
    Condition.deferred_kind.is_not(None)
    & AWAITS_PANEL
    & ~_on_fulfilment(Reading).where(~chairs(Reading.created_by_id))
)
