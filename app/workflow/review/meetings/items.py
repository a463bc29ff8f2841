"""One proposal at a meeting: who sits it out, its minutes, and closing it."""

from app.errors import Forbidden, Refusal
from app.models.accounts import User
from app.models.base import now
from app.models.review.meetings import AgendaItem, Recusal
from app.services.database import operation
from app.workflow.core.access import Access, Right, authorize
from app.workflow.core.history import record, record_writing
from app.workflow.core.tags import Tag
from app.workflow.core.validation import require_reason
from app.workflow.gate.panel import panelists_on
from app.workflow.review.meetings.lookup import item_in_session, item_of
from app.workflow.review.meetings.votes import count_vote
from app.workflow.review.panel.reviews import owes_review


def sees_record(access: Access, item: AgendaItem) -> bool:
    """The minutes and votes of an item stay open to the panel after it is closed."""
    if access.can(Right.SEE_PANEL_WORK):
        return True
    was_present = access.actor.id in panelists_on(item.cycle).keys() - item.recused_ids
    return was_present and access.has_declared and not owes_review(access)


@operation
def recuse(actor: User, number: int, meeting_id: int, reason: str) -> None:
    """People recuse only themselves, so that nobody can choose who votes."""
    access = authorize(actor, number, Right.SEE_AGENDA)
    item = item_in_session(access, meeting_id)
    if actor.id not in panelists_on(item.cycle):
        raise Forbidden("Only a member of the panel can do this.")
    if access.can(Right.CHAIR):
        raise Refusal(
            "A chair keeps the minutes, and cannot sit out. Abstain, or declare a conflict."
        )
    require_reason(reason)
    if actor.id not in item.recused_ids:
        item.recusals.append(Recusal(user_id=actor.id, reason=reason))
        summary = f"Sat out the item at “{item.meeting.title}”: {reason}"
        record(access, Tag.PANEL_RECUSED, summary, meeting_id=meeting_id)


@operation
def rejoin(actor: User, number: int, meeting_id: int) -> None:
    access = authorize(actor, number, Right.SEE_AGENDA)
    item = item_in_session(access, meeting_id)
    if actor.id in item.recused_ids:
        item.recusals = [each for each in item.recusals if each.user_id != actor.id]
        summary = f"Rejoined the item at “{item.meeting.title}”"
        record(access, Tag.PANEL_REJOINED, summary, meeting_id=meeting_id)


@operation
def save_minutes(actor: User, number: int, meeting_id: int, minutes: str) -> None:
    """Minutes are often finished afterwards, so closing the item does not close them."""
    access = authorize(actor, number, Right.CHAIR)
    item = item_of(access, meeting_id)
    if minutes != item.minutes:
        item.minutes = minutes
        summary = f"Worked on the minutes of “{item.meeting.title}”"
        record_writing(access, Tag.PANEL_MINUTES_SAVED, summary)


@operation
def close_item(actor: User, number: int, meeting_id: int) -> None:
    """Count any open vote, and end the access that the meeting gave."""
    access = authorize(actor, number, Right.CHAIR)
    item = item_of(access, meeting_id)
    if item.closed_at:
        return
    if item.is_voting:
        count_vote(actor, number, meeting_id)
    item.closed_at = now()
    summary = f"Closed the item at “{item.meeting.title}”"
    record(access, Tag.PANEL_AGENDA_ITEM_CLOSED, summary, meeting_id=meeting_id)
