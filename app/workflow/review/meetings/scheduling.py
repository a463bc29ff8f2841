"""Calling a meeting, and closing it."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select

from app.errors import InputError, NotFound, Refusal
from app.models.accounts import User
from app.models.base import now
from app.models.review.meetings import Meeting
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


@operation
def call_meeting(actor: User, round_id: int, plan: Plan) -> Meeting:
    panel_of(actor, round_id).require_chair()
    _check(plan)
    meeting = Meeting(round_id=round_id, created_by_id=actor.id, **vars(plan))
    db.session.add(meeting)
    db.session.flush()
    _record(actor, meeting, Tag.MEETING_CALLED, "Called")
    return meeting


@operation
def change_meeting(actor: User, round_id: int, meeting_id: int, plan: Plan) -> None:
    panel = panel_of(actor, round_id)
    panel.require_chair()
    meeting = open_meeting(panel, meeting_id)
    _check(plan)
    saved = Plan(meeting.title, meeting.starts_at, meeting.place)
    if plan != saved:
        meeting.title, meeting.starts_at, meeting.place = plan.title, plan.starts_at, plan.place
        _record(actor, meeting, Tag.MEETING_CHANGED, "Changed")


@operation
def close_meeting(actor: User, round_id: int, meeting_id: int) -> None:
    """Close it with the items that the actor chairs. A stand-in closes their own."""
    panel = panel_of(actor, round_id)
    panel.require_chair()
    meeting = open_meeting(panel, meeting_id)
    for number in sorted(item.cycle.proposal_id for item in items_of(actor, meeting, Right.CHAIR)):
        close_item(actor, number, meeting_id)
    meeting.closed_at = now()
    _record(actor, meeting, Tag.MEETING_CLOSED, "Closed")


def _check(plan: Plan) -> None:
    if not plan.title.strip():
        raise InputError("Give the meeting a name.", field="title")


def _record(actor: User, meeting: Meeting, tag: Tag, verb: str) -> None:
    summary = f"{verb} the meeting “{meeting.title}”"

    record_event(actor, None, tag, summary, round_id=meeting.round_id, meeting_id=meeting.id)
