"""What a meeting takes up, and in what order."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import contains_eager, joinedload

from app.errors import InputError, NotFound, Refusal
from app.models.accounts import User
from app.models.proposals import Proposal
from app.models.review.cycles import Cycle, CycleState
from app.models.review.meetings import AgendaItem, Meeting
from app.services.among import among
from app.services.database import db, operation
from app.workflow.core.access import Right, authorize, visible
from app.workflow.core.history import record
from app.workflow.core.tags import Tag
from app.workflow.review.meetings.lookup import Panel, item_in_session, items_of, panel_of
from app.workflow.review.meetings.scheduling import open_meeting
from app.workflow.review.meetings.votes import void_votes_at, votes_at

READY = (CycleState.IN_REVIEW, CycleState.REVISING, CycleState.RECOMMENDED)


@dataclass(frozen=True)
class Entry:
    item: AgendaItem
    is_chaired: bool
    is_attended: bool


def agenda_of(panel: Panel, meeting: Meeting) -> list[Entry]:
    """An item with which the actor is in conflict is left out, and leaves no gap."""
    chaired = items_of(panel.actor, meeting, Right.CHAIR)
    attended = items_of(panel.actor, meeting, Right.ATTEND)
    items = items_of(panel.actor, meeting, Right.SEE_AGENDA)
    return [Entry(item, item in chaired, item in attended) for item in items]


def candidates_for(panel: Panel, meeting: Meeting) -> list[Proposal]:
    """What the actor chairs and the panel has, unless it is on this agenda or another open one."""
    is_taken = AgendaItem.closed_at.is_(None) | (AgendaItem.meeting_id == meeting.id)
    taken = select(Cycle.proposal_id).join_from(AgendaItem, Cycle).where(is_taken).correlate(None)
    ready = (
        select(Proposal)
        .join(Proposal.cycle)
        .where(Proposal.round_id == panel.round.id, Cycle.state.in_(READY), ~Cycle.halted)
        .where(Proposal.id.not_in(taken), visible(panel.actor, Right.CHAIR))
        .options(contains_eager(Proposal.cycle))
    )
    return [] if meeting.closed_at else list(db.session.scalars(ready.order_by(Proposal.id)))


def open_items(numbers: Collection[int]) -> dict[int, AgendaItem]:
    """By proposal, its item on any agenda that has yet to close it."""
    items = select(Cycle.proposal_id, AgendaItem).join_from(AgendaItem, Cycle)
    items = items.where(among(Cycle.proposal_id, numbers), AgendaItem.closed_at.is_(None))
    return dict(db.session.execute(items.options(joinedload(AgendaItem.meeting))).all())


@operation
def add_items(actor: User, round_id: int, meeting_id: int, numbers: Collection[int]) -> None:
    panel = panel_of(actor, round_id)
    meeting = open_meeting(panel, meeting_id)
    accesses = [authorize(actor, number, Right.CHAIR) for number in sorted(set(numbers))]
    if not accesses:
        raise InputError("Choose at least one proposal.", field="numbers")
    ready = candidates_for(panel, meeting)
    last = db.session.scalar(select(func.max(AgendaItem.position)).filter_by(meeting_id=meeting_id))
    for position, access in enumerate(accesses, start=(last or 0) + 1):
        if access.proposal not in ready:
            message = f"{access.proposal.reference} is not with the panel, or is on an agenda."
            raise InputError(message, field="numbers")
        db.session.add(AgendaItem(meeting=meeting, cycle=access.proposal.cycle, position=position))
        summary = f"Put it on the agenda of “{meeting.title}”"
        record(access, Tag.PANEL_AGENDA_ITEM_ADDED, summary, meeting_id=meeting_id)


@operation
def move_item_up(actor: User, round_id: int, meeting_id: int, number: int) -> None:
    meeting = open_meeting(panel_of(actor, round_id), meeting_id)
    authorize(actor, number, Right.CHAIR)
    items = items_of(actor, meeting, Right.SEE_AGENDA)
    numbers = [item.cycle.proposal_id for item in items]
    if number not in numbers:
        raise NotFound
    if place := numbers.index(number):
        above, item = items[place - 1], items[place]
        above.position, item.position = item.position, above.position


@operation
def remove_item(actor: User, number: int, meeting_id: int) -> None:
    access = authorize(actor, number, Right.CHAIR)
    item = item_in_session(access, meeting_id)
    if item.minutes or item.is_voting or votes_at(item) or void_votes_at(item):
        raise Refusal("This item has minutes or a vote, so it stays on record. Close it instead.")
    db.session.delete(item)
    summary = f"Took it off the agenda of “{item.meeting.title}”"
    record(access, Tag.PANEL_AGENDA_ITEM_REMOVED, summary, meeting_id=meeting_id)
