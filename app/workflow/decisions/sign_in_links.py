"""Sign-in links to a reader's or a chair's account that were shown to the deciding officer.

With no mail, whoever invites a person is shown their link, and could have judged in their name.
"""

from datetime import datetime
from typing import Any

import sqlalchemy as sa

from app.models.accounts import User
from app.models.core import Event
from app.models.decisions import Decision
from app.models.review.cycles import Cycle
from app.models.review.panel import Recommendation, Review, Ruling
from app.models.staffing import Assignment
from app.services.database import db
from app.workflow.core.access import Access, Right
from app.workflow.core.conflicts import conflicted_ids
from app.workflow.core.tags import Tag


def _links_to_judges() -> sa.Subquery:
    """A reader who filed nothing has no bearing on the decision, and stays unknown to officers."""
    reader, chair = sa.literal("a reader").label("part"), sa.literal("the chair")
    judges = sa.union_all(
        sa.select(Review.cycle_id, Assignment.user_id, reader)
        .join(Review.assignment)
        .where(Review.filed_at.is_not(None)),
        sa.select(Recommendation.cycle_id, Recommendation.created_by_id, chair),
        sa.select(Ruling.cycle_id, Ruling.created_by_id, chair),
    ).subquery()
    links = (
        sa.select(Event.actor_id, Event.created_at, Event.facts["user_id"].as_integer().label("to"))
        .where(Event.proposal_id.is_(None), Event.tag == Tag.ACCOUNT_LINK_SHOWN)
        .subquery()
    )
    each = (*judges.c, User.name, links.c.actor_id.label("officer_id"))
    return (
        sa.select(*each, sa.func.min(links.c.created_at).label("shown_at"))
        .join_from(links, User, User.id == links.c.to)
        .join(judges, judges.c.user_id == User.id)
        .group_by(*each)
        .subquery()
    )


_LINKS = _links_to_judges()


def links_before_decisions() -> sa.Select[*tuple[Any, ...]]:
    """Each decision's time, officer and outcome, with whose link they had seen, for the auditor."""
    link = _LINKS.c
    return (
        sa.select(Decision.created_at, User.name, Decision.outcome, link.name, link.part)
        .join_from(Decision, _LINKS, link.cycle_id == Decision.cycle_id)
        .join(Decision.created_by)
        .join(Decision.proposal)
        .where(link.officer_id == Decision.created_by_id, link.shown_at < Decision.created_at)
        .where(Decision.recommendation_id.is_not(None))
        .order_by(Decision.id.desc(), link.name)
    )


def links_behind(access: Access, decision: Decision) -> list[str]:
    if decision.cycle is None or decision.recommendation_id is None:
        return []
    return links_shown(access, decision.cycle, decision.created_by, decision.created_at)


def links_shown(access: Access, cycle: Cycle, officer: User, before: datetime) -> list[str]:
    """Whose links the officer was shown. Only those whose work is on the page are named."""
    access.require(Right.SEE_GATE)
    link, conflicted = _LINKS.c, conflicted_ids(access.proposal)
    rows = db.session.execute(
        sa.select(link.user_id, link.name, link.part)
        .where(link.cycle_id == cycle.id, link.officer_id == officer.id, link.shown_at < before)
        .order_by(link.part.desc(), link.name)
    )
    is_current = cycle is access.proposal.cycle
    return [
        f"{name} ({part})" if is_current and user_id not in conflicted else part
        for user_id, name, part in rows
    ]
