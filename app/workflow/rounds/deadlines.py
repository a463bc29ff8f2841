"""The date that a team works to, and extending it, for one proposal or for a whole round."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, time, timedelta
from typing import Any

import sqlalchemy as sa
from sqlalchemy import select
from sqlalchemy.orm import contains_eager, selectinload

from app.errors import InputError, Refusal
from app.models.accounts import User
from app.models.base import now
from app.models.proposals import Proposal, ProposalState
from app.models.review.cycles import CYCLE_IS_OPEN, Cycle, CycleKind, CycleState
from app.models.review.panel import Outcome
from app.models.rounds import Round
from app.services.arrival import arrived_at
from app.services.database import db, lock_proposals, operation
from app.services.templating import moment
from app.workflow.accounts.people import normal_email
from app.workflow.core.access import Clause, Right, authorize
from app.workflow.core.anonymity import require_no_reader_named
from app.workflow.core.conflicts import conflicted_ids
from app.workflow.core.history import record_event, writing_together
from app.workflow.core.tags import Tag
from app.workflow.core.tasks import NOW
from app.workflow.core.transitions import void_pending_decision
from app.workflow.core.validation import require_reason, today_in
from app.workflow.core.warnings import warn

DEADLINES = {
    "proposals_due_at": "Proposals",
    "merit_due_at": "Merit reviews",
    "evidence_due_at": "Evidence",
    "reviews_due_at": "The panel's reviews",
}
WITH_TEAM = (CycleState.PREPARING, CycleState.REVISING)
SUBMITTING = (ProposalState.DRAFT, ProposalState.SUBMITTED)


_ROUNDS_DATE = sa.select(Round.proposals_due_at).where(Round.id == Proposal.round_id)


DUE_AT = sa.func.coalesce(
    Proposal.extended_until, _ROUNDS_DATE.correlate(Proposal).scalar_subquery()
)


# What `is_overdue` says, in SQL.
TEAM_IS_OVERDUE = sa.or_(
    (Proposal.state == ProposalState.DRAFT) & (DUE_AT < NOW),
    Cycle.state.in_(WITH_TEAM) & ~Cycle.halted & (Cycle.team_due_at < NOW),
)


def team_date(proposal: Proposal) -> datetime | None:
    """When the team must submit, or send to the panel. None while it can do neither."""
    if cycle := proposal.cycle:
        return cycle.team_due_at if cycle.is_open and cycle.state in WITH_TEAM else None
    return proposal.due_at if proposal.state in SUBMITTING else None


def is_overdue(proposal: Proposal) -> bool:
    due_at = team_date(proposal)
    return due_at is not None and due_at < now() and proposal.state != ProposalState.SUBMITTED


def is_past_submitting(proposal: Proposal) -> bool:
    """A late team can still send to the panel. Only a submission is refused after its deadline."""
    is_submitting = proposal.cycle is None and proposal.state in SUBMITTING
    return is_submitting and proposal.due_at < arrived_at()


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
    extend_for(actor, authorize(actor, number, Right.DECIDE).proposal, until, reason)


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
    extend_for(actor, proposal, until, reason)


def extend_for(actor: User, proposal: Proposal, until: datetime, reason: str) -> None:
    if (due_at := team_date(proposal)) is None:
        raise Refusal(str(extension_obstacle(proposal)))
    require_reason(reason)
    require_no_reader_named(proposal, reason, field="reason")
    require_later(proposal.round, until, due_at)
    _give_until(actor, proposal, until, reason)


def _give_until(
    actor: User, proposal: Proposal, until: datetime, reason: str, *, is_earlier: bool = False
) -> None:
    move_team_date(proposal, until)
    tag, verb = (
        (Tag.DEADLINE_SHORTENED, "Brought forward")
        if is_earlier
        else (Tag.DEADLINE_EXTENDED, "Extended")
    )
    summary = f"{verb} the deadline to {moment(until, proposal.round.zone)}: {reason}"
    record_event(
        actor, proposal, tag, summary, due_at=until.astimezone(UTC).isoformat(), reason=reason
    )


def follow_round(actor: User, round_: Round, moved: Mapping[str, datetime], reason: str) -> None:
    """Bring proposals into line with their round. `moved` has each changed date as it was before.

    A date of a proposal's own stays, unless the round's has now passed it.
    """
    # All of them, so that none goes by the round's old settings meanwhile.
    lock_proposals(db.session.scalars(select(Proposal.id).filter_by(round_id=round_.id)).all())
    in_round = (
        select(Proposal)
        .outerjoin(Proposal.cycle)
        .where(Proposal.round_id == round_.id)
        .options(contains_eager(Proposal.cycle), selectinload(Proposal.decisions))
        .order_by(Proposal.id)
    )
    in_first_cycle = (Cycle.kind == CycleKind.FIRST) & CYCLE_IS_OPEN

    def followers(name: str, own_date: Any, among: Clause) -> Sequence[Proposal]:
        if name not in moved:
            return []
        before, until = moved[name], getattr(round_, name)
        follows = own_date == before if until < before else own_date < until
        found = db.session.scalars(in_round.where(among, own_date.is_(None) | follows)).all()
        if until < now() < before:
            warn(f"The new date for {DEADLINES[name].lower()} has passed already.")
        return found

    preparing = in_first_cycle & (Cycle.state == CycleState.PREPARING)
    for name, own_date, among in (
        ("proposals_due_at", Proposal.extended_until, Proposal.state.in_(SUBMITTING)),
        ("evidence_due_at", Cycle.team_due_at, preparing),
    ):
        until = getattr(round_, name)
        following = followers(name, own_date, among)
        with writing_together():
            for proposal in following:
                _give_until(actor, proposal, until, reason, is_earlier=until < moved[name])
    overtaken = (Proposal.round_id == round_.id, Proposal.extended_until <= round_.proposals_due_at)
    db.session.execute(sa.update(Proposal).where(*overtaken).values(extended_until=None))
    until = round_.reviews_due_at
    following = followers("reviews_due_at", Cycle.readers_due_at, in_first_cycle)
    summary = f"Moved the readers' date to {moment(until, round_.zone)}: {reason}"
    with writing_together():
        for proposal in following:
            assert proposal.cycle is not None
            proposal.cycle.readers_due_at = until
            tag = Tag.DEADLINE_OF_READERS_MOVED
            record_event(actor, proposal, tag, summary, due_at=until.isoformat())
