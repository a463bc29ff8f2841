"""What the chair does with concerns: puts them to the team, or settles them."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, time

from sqlalchemy import select

from app.errors import InputError, NotFound, Refusal
from app.models.accounts import User
from app.models.review.cycles import Cycle, CycleState
from app.models.review.panel import Concern, Feedback, Point, Settlement
from app.services.database import db, operation
from app.workflow.core import transitions
from app.workflow.core.access import Access, Right, authorize
from app.workflow.core.anonymity import require_no_reader_named
from app.workflow.core.history import record
from app.workflow.core.tags import Tag
from app.workflow.core.validation import require_future, require_reason
from app.workflow.gate.panel import counted_concerns, open_concerns
from app.workflow.review.meetings.votes import require_no_open_vote
from app.workflow.review.panel.reviews import warn_of_awaited_readers


@dataclass(frozen=True)
class PointDraft:
    """The chair's wording of one or more concerns."""

    text: str
    concern_ids: tuple[int, ...]


def concerns_to_carry(cycle: Cycle) -> list[Concern]:
    """A required concern is put to the team until it is settled, and advice is given once."""
    return [each for each in open_concerns(cycle) if each.required or each.point_id is None]


def feedback_for(access: Access) -> list[tuple[Feedback, Cycle]]:
    """That of every cycle, the latest first."""
    access.require(Right.SEE_FEEDBACK)
    sent = select(Feedback, Cycle).join(Cycle).filter_by(proposal_id=access.proposal.id)
    rows = db.session.execute(sent.order_by(Feedback.id.desc()))
    return [(feedback, cycle) for feedback, cycle in rows]


@operation
def ask_for_revision(
    actor: User,
    number: int,
    message: str,
    points: list[PointDraft],
    due_on: date,
    set_aside: Mapping[int, str] | None = None,
) -> Feedback:
    """Each open concern is in one point, or in `set_aside` by its id, with the reason.

    A refusal that is about one concern names the field `text_<id>` or `reason_<id>`.
    """
    access = authorize(actor, number, Right.CHAIR)
    round_ = access.proposal.round
    cycle = transitions.cycle_in(access, CycleState.IN_REVIEW)
    if not message.strip():
        raise InputError("Write a message to the team.", field="message")
    require_no_reader_named(access.proposal, message, field="message")
    require_future(round_, due_on)
    require_no_open_vote(cycle)
    for concern_id, reason in (set_aside or {}).items():
        require_reason(reason, field=f"reason_{concern_id}")
        settle_concern(actor, number, concern_id, Settlement.SET_ASIDE, reason)
    concerns = {concern.id: concern for concern in concerns_to_carry(cycle)}
    if sorted(each for point in points for each in point.concern_ids) != sorted(concerns):
        raise InputError("Every open concern must be put to the team once, or set aside first.")
    for point in points:
        _check_point(access, point)
    warn_of_awaited_readers(cycle)
    feedback = Feedback(revision_id=cycle.revision_id, message=message, created_by_id=actor.id)
    cycle.feedback.append(feedback)
    feedback.points = [_carry(each, [concerns[id_] for id_ in each.concern_ids]) for each in points]
    cycle.team_due_at = datetime.combine(due_on, time(23, 59), round_.zone)
    transitions.take(access, transitions.ASK_FOR_REVISION)
    db.session.flush()
    summary = "Sent feedback and asked for a revision"
    record(access, Tag.PANEL_FEEDBACK_SENT, summary, feedback_id=feedback.id)
    return feedback


def _check_point(access: Access, point: PointDraft) -> None:
    if not point.concern_ids:
        raise InputError("Each point must carry a concern.")
    field = f"text_{point.concern_ids[0]}"
    if not point.text.strip():
        raise InputError("Write it as the team will read it.", field=field)
    require_no_reader_named(access.proposal, point.text, field=field)


def _carry(draft: PointDraft, concerns: list[Concern]) -> Point:
    subjects = {concern.subject for concern in concerns}
    point = Point(
        text=draft.text,
        required=any(concern.required for concern in concerns),
        subject=subjects.pop() if len(subjects) == 1 else "",
        attachments=[concern.attachment for concern in concerns if concern.attachment],
    )
    db.session.add(point)
    for concern in concerns:
        concern.point = point
    return point


def concern_of(access: Access, concern_id: int) -> Concern:
    access.require(Right.CHAIR)
    cycle = transitions.cycle_in(access, CycleState.IN_REVIEW)
    for concern in counted_concerns(cycle):
        if concern.id == concern_id:
            return concern
    raise NotFound


@operation
def settle_concern(
    actor: User,
    number: int,
    concern_id: int,
    settlement: Settlement | None,
    text: str = "",
    due_on: date | None = None,
) -> None:
    """Set a concern aside, make it a condition, or with None open it again."""
    access = authorize(actor, number, Right.CHAIR)
    concern = concern_of(access, concern_id)
    if settlement == Settlement.RESOLVED:
        raise InputError("Only the reader who raised a concern can resolve it.")
    if concern.settlement == Settlement.RESOLVED:
        raise Refusal("Its reader has resolved this concern.")
    if settlement:
        require_reason(text, field="text")
    is_condition = settlement == Settlement.CONDITION
    if is_condition:
        require_no_reader_named(access.proposal, text, field="text")
    concern.due_on = require_future(access.proposal.round, due_on) if is_condition else None
    concern.settlement, concern.settlement_text = settlement, text
    concern.settled_by_id = actor.id if settlement else None
    done = {Settlement.CONDITION: "Made a concern a condition", None: "Opened a concern again"}
    summary = done.get(settlement, "Set a concern aside") + (f": {text}" if text else "")
    record(access, Tag.PANEL_CONCERN_SETTLED, summary, concern_id=concern_id)
