"""Saying, before the full text is shown, that one has no conflict."""

from app.models.accounts import User
from app.models.base import now
from app.models.declarations import Declaration
from app.services.database import db, operation
from app.workflow.access import Right, authorize


@operation
def declare_no_conflict(actor: User, number: int) -> None:
    if not authorize(actor, number, Right.DECLARE_NO_CONFLICT).has_declared:
        db.session.merge(Declaration(user_id=actor.id, proposal_id=number, declared_at=now()))
