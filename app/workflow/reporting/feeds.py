"""Decisions and events across all the proposals that a member of staff may see, in pages."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import joinedload, selectinload

from app.models.accounts import Office, User
from app.models.core import Event
from app.models.decisions import Decision, Disposition
from app.models.proposals import Proposal
from app.services.database import db
from app.workflow.core.access import Access, Right, Role, authorize_all, require_office, visible
from app.workflow.core.history.events import AUDIENCES


@dataclass(frozen=True)
class Window:
    # The id of the last row of the page before.
    after: int
    limit: int
    since: datetime | None = None


def decisions_in(actor: User, window: Window) -> list[tuple[Access, Decision]]:
    """By id. With `since`, only those that were made or released from then on."""
    require_office(actor, Office.OFFICER, Office.FINANCE, Office.AUDITOR)
    is_pending = Disposition.decision_id.is_(None) & visible(actor, Right.SEE_PENDING_DECISION)
    query = (
        sa.select(Decision)
        .join(Decision.proposal)
        .outerjoin(Decision.disposition)
        .where(Decision.id > window.after, visible(actor, Right.SEE_OUTCOME))
        .where(Disposition.released | is_pending)
        .options(selectinload(Decision.conditions), selectinload(Decision.letters))
    )
    if window.since:
        changed_at = sa.func.coalesce(Disposition.created_at, Decision.created_at)
        query = query.where(changed_at >= window.since)
    decisions = db.session.scalars(query.order_by(Decision.id).limit(window.limit)).all()
    decided = Proposal.id.in_({each.proposal_id for each in decisions})
    accesses = {each.proposal.id: each for each in authorize_all(actor, Right.SEE_OUTCOME, decided)}
    return [
        (accesses[each.proposal_id], each) for each in decisions if each.proposal_id in accesses
    ]


def events_in(actor: User, window: Window) -> list[Event]:
    """By id. The proposals of the actor's own teams are left out."""
    require_office(actor, Office.OFFICER, Office.AUDITOR)
    heard = sa.or_(
        *(
            Event.audience.in_(AUDIENCES[role]) & visible(actor, right)
            for role, right in ((Role.OFFICER, Right.DECIDE), (Role.AUDITOR, Right.AUDIT))
        )
    )
    query = (
        sa.select(Event)
        .join(Proposal, Event.proposal_id == Proposal.id)
        .where(Event.id > window.after, heard)
        .options(joinedload(Event.actor))
    )
    if window.since:
        query = query.where(Event.created_at >= window.since)
    return list(db.session.scalars(query.order_by(Event.id).limit(window.limit)))
