"""Rewording or withdrawing a filed concern. The history keeps what it said."""

from app.errors import InputError, NotFound, Refusal
from app.models.accounts import User
from app.models.review.cycles import Cycle
from app.models.review.panel import Concern
from app.services.database import db, operation
from app.workflow.core.access import Access, Right, authorize
from app.workflow.core.history import record
from app.workflow.core.tags import Tag
from app.workflow.review.panel.reviews import own_concerns, takes_reviews


def changeable_concerns(access: Access, cycle: Cycle) -> list[Concern]:
    """The actor's own, until they are put to the team or settled."""
    if not (access.can(Right.REVIEW) and takes_reviews(cycle)):
        return []
    return [each for each in own_concerns(access, cycle) if not (each.point_id or each.settlement)]


def own_concern(access: Access, concern_id: int) -> Concern:
    cycle = access.proposal.cycle
    for concern in own_concerns(access, cycle) if cycle else []:
        if concern.id == concern_id:
            return concern
    raise NotFound


def require_changeable(access: Access, concern: Concern) -> Cycle:
    cycle = access.proposal.cycle
    if cycle and concern in changeable_concerns(access, cycle):
        return cycle
    if concern.point_id:
        raise Refusal("The chair has put this concern to the team, so it stays as it is.")
    if concern.settlement:
        raise Refusal("This concern is settled, so it stays as it is.")
    raise Refusal("The chair has gone on, so this concern stays as it is.")


@operation
def reword_concern(actor: User, number: int, concern_id: int, text: str, required: bool) -> None:
    access = authorize(actor, number, Right.REVIEW)
    concern = own_concern(access, concern_id)
    require_changeable(access, concern)
    if not text.strip():
        raise InputError("Write your concern, or withdraw it.", field="text")
    if (text, required) != (concern.text, concern.required):
        before = _quoted(concern)
        concern.text, concern.required = text, required
        summary = f"Changed a concern from {before} to {_quoted(concern)}"
        record(access, Tag.PANEL_CONCERN_REWORDED, summary, concern_id=concern_id)


@operation
def withdraw_concern(actor: User, number: int, concern_id: int) -> None:
    access = authorize(actor, number, Right.REVIEW)
    concern = own_concern(access, concern_id)
    cycle = require_changeable(access, concern)
    record(access, Tag.PANEL_CONCERN_WITHDRAWN, f"Withdrew a concern: {_quoted(concern)}")
    cycle.concerns.remove(concern)
    db.session.delete(concern)
    # SQLite may give the id to the next concern, which must not come already ticked as resolved.
    for review in cycle.reviews:
        if concern_id in review.draft.resolved_ids:
            others = [each for each in review.draft.resolved_ids if each != concern_id]
            review.draft = review.draft.model_copy(update={"resolved_ids": others})


def _quoted(concern: Concern) -> str:
    return f"“{concern.text}” ({'required' if concern.required else 'advice'})"
