"""The date that a team works to, and extending it, for one proposal or for a whole round."""

from datetime import UTC, datetime, time, timedelta

import sqlalchemy as sa
from sqlalchemy import select
from sqlalchemy.orm import contains_eager, selectinload

from app.errors import InputError, Refusal
from app.models.accounts import User
from app.models.base import Instant, now
from app.models.proposals import Proposal, ProposalState
from app.models.review.cycles import Cycle, CycleKind, CycleState
from app.models.review.panel import Outcome
from app.models.rounds import Round
from app.services.database import db, operation
from app.services.templating import moment
from app.workflow.accounts.people import normal_email
from app.workflow.core.access import Right, authorize
from app.workflow.core.conflicts import conflicted_ids
from app.workflow.core.history import record_event
from app.workflow.core.tags import Tag
from app.workflow.core.transitions import void_pending_decision
from app.workflow.core.validation import require_reason, today_in

WITH_TEAM = (CycleState.PREPARING, CycleState.REVISING)
SUBMITTING = (ProposalState.DRAFT, ProposalState.SUBMITTED)


_NOW = sa.bindparam("now", type_=Instant)


_ROUNDS_DATE = sa.select(Round.proposals_due_at).where(Round.id == Proposal.round_id)


_DUE_AT = sa.func.coalesce(
    Proposal.extended_until, _ROUNDS_DATE.correlate(Proposal).scalar_subquery()
)


# What `deadlines.is_overdue` says, in SQL.
TEAM_IS_OVERDUE = sa.or_(
    (Proposal.state == ProposalState.DRAFT) & (_DUE_AT < _NOW),
    Cycle.state.in_(WITH_TEAM) & ~Cycle.halted & (Cycle.team_due_at < _NOW),
)


def team_date(proposal: Proposal) -> datetime | None:
    """When the team must submit, or send to the panel. None while it can do neither."""
    if cycle := proposal.cycle:
        return cycle.team_due_at if cycle.is_open and cycle.state in WITH_TEAM else None
    return proposal.due_at if proposal.state in SUBMITTING else None


def is_overdue(proposal: Proposal) -> bool:
    due_at = team_date(proposal)
    return due_at is not None and due_at < now() and proposal.state != ProposalState.SUBMITTED


def stands_warned(proposal: Proposal) -> bool:
    """A warning lasts until the team sends something, or is given another date."""
    warned_at, cycle = proposal.warned_at, proposal.cycle
    return warned_at is not None and (cycle is None or cycle.state_since <= warned_at)


def end_of_day(round_: Round, days_ahead: int) -> datetime:
    day = today_in(round_) + timedelta(days=days_ahead)
    return datetime.combine(day, time(23, 59), round_.zone).astimezone(UTC)


def require_later(round_: Round, until: datetime, due_at: datetime) -> None:
    if until <= now():
        raise InputError("Give a time that has not passed.", field="until")
    if until <= due_at:
        message = f"Give a time after the present deadline, {moment(due_at, round_.zone)}."
        raise InputError(message, field="until")


def move_team_date(proposal: Proposal, until: datetime) -> None:
    """A warning, or a lapse not yet released, rested on the old date and goes with it."""
    if proposal.cycle:
        proposal.cycle.team_due_at = until
    else:
        proposal.extended_until = until if until > proposal.round.proposals_due_at else None
    proposal.warned_at = None
    void_pending_lapse(proposal, "the team was given more time")


def void_pending_lapse(proposal: Proposal, because: str) -> None:
    decision = proposal.pending_decision
    if decision and decision.outcome == Outcome.LAPSED:
        void_pending_decision(proposal, because)


def extension_obstacle(proposal: Proposal) -> str | None:
    return None if team_date(proposal) else "The team has nothing to send at this stage."


@operation
def extend_deadline(actor: User, number: int, until: datetime, reason: str) -> None:
    _extend(actor, authorize(actor, number, Right.DECIDE).proposal, until, reason)


@operation
def extend_for_draft(
    actor: User, round_: Round, number: int, pi_email: str, until: datetime, reason: str
) -> None:
    """No officer sees a draft, so its PI must have told them its reference."""
    proposal = db.session.scalar(
        select(Proposal)
        .join(Proposal.pi)
        .where(Proposal.id == number, Proposal.round_id == round_.id)
        .where(User.email == normal_email(pi_email))
    )
    if not actor.is_officer or proposal is None or actor.id in conflicted_ids(proposal):
        message = "This round has no proposal with that reference and PI that you may extend."
        raise InputError(message, field="reference")
    _extend(actor, proposal, until, reason)


def _extend(actor: User, proposal: Proposal, until: datetime, reason: str) -> None:
    if (due_at := team_date(proposal)) is None:
        raise Refusal(str(extension_obstacle(proposal)))
    require_reason(reason)
    require_later(proposal.round, until, due_at)
    _give_until(actor, proposal, until, reason)


def _give_until(actor: User, proposal: Proposal, until: datetime, reason: str) -> None:
    move_team_date(proposal, until)
    summary = f"Extended the deadline to {moment(until, proposal.round.zone)}: {reason}"
    facts = {"due_at": until.astimezone(UTC).isoformat(), "reason": reason}
    record_event(actor, proposal, Tag.DEADLINE_EXTENDED, summary, **facts)


def follow_round(actor: User, round_: Round, postponed: set[str], reason: str) -> None:
    """Bring proposals up to those of their round's dates that moved later. None loses time."""
    in_round = (
        select(Proposal)
        .outerjoin(Proposal.cycle)
        .where(Proposal.round_id == round_.id)
        .options(contains_eager(Proposal.cycle), selectinload(Proposal.decisions))
        .order_by(Proposal.id)
    )
    in_first_cycle = in_round.where(Cycle.kind == CycleKind.FIRST, ~Cycle.halted)
    if "proposals_due_at" in postponed:
        until = round_.proposals_due_at
        earlier = Proposal.extended_until.is_(None) | (Proposal.extended_until <= until)
        for proposal in db.session.scalars(in_round.where(earlier)).all():
            proposal.extended_until = None
            if proposal.state in SUBMITTING:
                _give_until(actor, proposal, until, reason)
    if "evidence_due_at" in postponed:
        until = round_.evidence_due_at
        preparing = (Cycle.state == CycleState.PREPARING, Cycle.team_due_at < until)
        for proposal in db.session.scalars(in_first_cycle.where(*preparing)).all():
            _give_until(actor, proposal, until, reason)
    if "reviews_due_at" in postponed:
        unfinished = (
            Cycle.state != CycleState.RELEASED,
            Cycle.readers_due_at < round_.reviews_due_at,
        )
        for proposal in db.session.scalars(in_first_cycle.where(*unfinished)).all():
            assert proposal.cycle is not None
            proposal.cycle.readers_due_at = round_.reviews_due_at
