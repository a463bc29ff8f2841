"""The proposals that a person has a part in, which Home lists even when nothing is owed."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from app.models.accounts import Office, User
from app.models.base import now
from app.models.proposals import Proposal, ProposalState, reference_of
from app.models.review.cycles import CYCLE_IS_OPEN
from app.models.rounds import Round
from app.services.database import db, whether
from app.workflow.core.access import GRANTS, PERSON, TEAM, Identity, Right, Role, visible_to
from app.workflow.core.stages import Stage, stage_seen_by
from app.workflow.inbox.rules import TASK_RULES

LIMIT = 10
_ROLES = TEAM | {Role.MERIT_REVIEWER, Role.READER}


@dataclass(frozen=True)
class Followed:
    number: int
    title: str
    round_name: str
    stage: Stage
    is_own: bool

    @property
    def reference(self) -> str:
        return reference_of(self.number)


def followed_by(actor: User, roles: frozenset[Role]) -> tuple[list[Followed], bool]:
    """Their own, newest first, then those that they review; and whether there are more."""
    if roles.isdisjoint(_ROLES):
        return [], False
    query = _query(actor.offices, roles & _ROLES)
    rows = db.session.connection().execute(query, {"person": actor.id, "now": now()}).all()
    found = [Followed(row.id, row.title, row.name, Stage(row.stage), row.is_own) for row in rows]
    return found[:LIMIT], len(found) > LIMIT


@lru_cache
def _query(offices: frozenset[Office], roles: frozenset[Role]) -> sa.Select[*tuple[Any, ...]]:
    identity = Identity(PERSON, offices)
    own = visible_to(identity, Right.EDIT, roles)
    # Naming only the roles that are held lets the database find the rows by an index.
    ways = [own] if roles & TEAM else []
    for right, is_current in (
        (Right.SCORE, Proposal.state == ProposalState.SUBMITTED),
        (Right.REVIEW, CYCLE_IS_OPEN),
    ):
        if roles & GRANTS[right]:
            # An assignment that has a task is on Home already.
            owed = sa.or_(*(rule.when for rule in TASK_RULES if rule.right == right))
            ways.append(visible_to(identity, right, roles) & is_current & ~owed)
    is_own, stage = whether(own).label("is_own"), stage_seen_by(identity).label("stage")
    return (
        sa.select(Proposal.id, Proposal.title, Round.name, stage, is_own)
        .join_from(Proposal, Proposal.round)
        .outerjoin(Proposal.cycle)
        .where(sa.or_(*ways))
        .order_by(is_own.desc(), Proposal.id.desc())
        .limit(LIMIT + 1)
    )
