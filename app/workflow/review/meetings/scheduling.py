"""Calling a meeting, and closing it."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select

from app.errors import Forbidden, InputError, NotFound, Refusal
from app.models.accounts import User
from app.models.base import now
from app.models.core import Audience
from app.models.review.meetings import AgendaItem, Meeting
from app.services.database import db, operation
from app.workflow.core.access import Right
from app.workflow.core.history import record_event
from app.workflow.core.tags import Tag
from app.workflow.review.meetings.items import close_item
from app.workflow.review.meetings.lookup import Panel, items_of, panel_of


@dataclass(frozen=True)
class Plan:
    title: str
    starts_at: datetime
    place: str = ""


def meetings_of(panel: Panel) -> list[Meeting]:
    """Those still open first, each group by date."""
    meetings = select(Meeting).filter_by(round_id=panel.round.id)
    order = (Meeting.closed_at.is_not(None), Meeting.starts_at, Meeting.id)
    return list(db.session.scalars(meetings.order_by(*order)))


def meeting_of(panel: Panel, meeting_id: int) -> Meeting:
    meeting = db.session.get(Meeting, meeting_id)
    if meeting is None or meeting.round_id != panel.round.id:
        raise NotFound
    return meeting


def open_meeting(panel: Panel, meeting_id: int) -> Meeting:
    meeting = meeting_of(panel, meeting_id)
    if meeting.closed_at:
        raise Refusal("This meeting is closed.")
    return meeting


def meeting_to_run(panel: Panel, meeting_id: int) -> Meeting:
    if not panel.runs(meeting_of(panel, meeting_id)):
        raise Forbidden("Only the chair of this meeting can do this.")
    return open_meeting(panel, meeting_id)


@operation
def call_meeting(actor: User, round_id: int, plan: Plan) -> Meeting:
    if not panel_of(actor, round_id).can_call:
        raise Forbidden("Only the chair, or a stand-in chair, can call a meeting.")
    _check(plan)
    meeting = Meeting(round_id=round_id, created_by_id=actor.id, **vars(plan))
    db.session.add(meeting)
    db.session.flush()
    _record(actor, meeting, Tag.MEETING_CALLED, "Called")
    return meeting


@operation
def change_meeting(actor: User, round_id: int, meeting_id: int, plan: Plan) -> None:
    meeting = meeting_to_run(panel_of(actor, round_id), meeting_id)
    _check(plan)
    saved = Plan(meeting.title, meeting.starts_at, meeting.place)
    if plan != saved:
        meeting.title, meeting.starts_at, meeting.place = plan.title, plan.starts_at, plan.place
        _record(actor, meeting, Tag.MEETING_CHANGED, "Changed")


@operation
def close_meeting(actor: User, round_id: int, meeting_id: int) -> None:
    meeting = meeting_to_run(panel_of(actor, round_id), meeting_id)
    for number in sorted(item.cycle.proposal_id for item in items_of(actor, meeting, Right.CHAIR)):
        close_item(actor, number, meeting_id)
    left_open = select(AgendaItem).filter_by(meeting_id=meeting_id, closed_at=None)
    for item in db.session.scalars(left_open).all():
        _close_for_other_chair(item)
    meeting.closed_at = now()
    _record(actor, meeting, Tag.MEETING_CLOSED, "Closed")


def _close_for_other_chair(item: AgendaItem) -> None:
    """The actor may not know of this item, so it raises no warning, and its own chair is told."""

    def note(tag: Tag, summary: str) -> None:
        facts = {"meeting_id": item.meeting_id}
        record_event(None, item.cycle.proposal, tag, summary, Audience.CHAIR, **facts)

    if item.is_voting and item.cycle.is_open:
        note(Tag.MEETING_CLOSED, "The meeting closed. The item stays open for its vote")
        return
    if item.is_voting:
        note(Tag.PANEL_VOTE_VOID, "Closed a vote uncounted, because the review had stopped")
    item.sealed_ballots, item.closed_at = None, now()
    note(Tag.MEETING_CLOSED, "The meeting closed, and the item with it")


def _check(plan: Plan) -> None:
    if not plan.title.strip():
        raise InputError("Give the meeting a name.", field="title")


def _record(actor: User, meeting: Meeting, tag: Tag, verb: str) -> None:
    summary = f"{verb} the meeting “{meeting.title}”"
    record_event(actor, None, tag, summary, round_id=meeting.round_id, meeting_id=meeting.id)
