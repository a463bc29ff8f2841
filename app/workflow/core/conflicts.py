"""Who is in conflict with a proposal, and who can still act on it.

Lists need each rule as SQL, and operations need it on rows that are loaded, so the two forms
stand side by side.
"""

from datetime import datetime

import sqlalchemy as sa

from app.models.accounts import User
from app.models.proposals import Collaborator, Proposal
from app.models.staffing import Conflict

Clause = sa.ColumnElement[bool]
# An id, or SQL that gives one.
Person = int | sa.SQLColumnExpression[int]


def conflicted_ids(proposal: Proposal, at: datetime | None = None) -> set[int]:
    """Everyone whose judgement does not count: now, or by the conflicts known at a moment."""
    recorded = {each.user_id for each in proposal.conflicts if at is None or each.created_at <= at}
    return recorded if at else recorded | proposal.team_ids


def in_conflict(user_id: Person) -> Clause:
    return on_team(user_id) | has_conflict(user_id)


def has_conflict(user_id: Person, number: sa.SQLColumnExpression[int] = Proposal.id) -> Clause:
    """Enough for someone who has judged: joining the team later is recorded as a conflict."""
    recorded = sa.select(Conflict.proposal_id).where(Conflict.user_id == user_id)
    return number.in_(recorded.correlate_except(Conflict))


def on_team(user_id: Person) -> Clause:
    return (Proposal.pi_id == user_id) | collaborates(user_id)


def collaborates(user_id: Person) -> Clause:
    joined = sa.select(Collaborator.proposal_id).where(
        Collaborator.user_id == user_id, Collaborator.joined_at.is_not(None)
    )
    return Proposal.id.in_(joined.correlate_except(Collaborator))


def is_eligible(proposal: Proposal, user: User) -> bool:
    """A deactivated account keeps its seats and assignments, but no work will come of them."""
    return user.active and user.id not in conflicted_ids(proposal)


def eligible(user_id: sa.SQLColumnExpression[int]) -> Clause:
    return is_active(user_id) & ~in_conflict(user_id)


def is_active(user_id: sa.SQLColumnExpression[int]) -> Clause:
    return user_id.not_in(sa.select(User.id).where(~User.active).correlate(None))
