"""Conflicts that shared teams and departments suggest. Only a person makes one a conflict."""

from collections import defaultdict
from collections.abc import Sequence

import sqlalchemy as sa

from app.models.accounts import User
from app.models.proposals import Collaborator, Proposal
from app.models.staffing import Declaration
from app.services.database import db
from app.workflow.core.access import Clause, Right, visible


def suggested_conflicts(
    actor: User, people: Sequence[User], *conditions: Clause
) -> defaultdict[int, dict[int, str]]:
    """The reason for each, by proposal and person, unless they have declared that there is none."""
    known = visible(actor, Right.SEE_ABSTRACT)
    numbers = sa.select(Proposal.id).where(known, *conditions)
    partners = _partners(people, known)
    colleagues = defaultdict(list)
    for person in people:
        if person.department:
            colleagues[_plain(person.department)].append(person.id)
    team = _teams()
    members = db.session.execute(
        sa.select(team.c.number, User.id, User.name, User.department)
        .join_from(team, User, User.id == team.c.user_id)
        .where(team.c.number.in_(numbers))
        .order_by(User.id)
    ).all()
    reasons: defaultdict[int, dict[int, str]] = defaultdict(dict)
    for number, user_id, name, department in members:
        same_department = colleagues.get(_plain(department), ())
        reasons[number] |= dict.fromkeys(same_department, f"In the same department as {name}")
        reasons[number] |= dict.fromkeys(partners[user_id], f"On another team with {name}")
    declared = sa.select(Declaration.proposal_id, Declaration.user_id).where(
        Declaration.proposal_id.in_(numbers), Declaration.declared_at.is_not(None)
    )
    for number, user_id, *_ in (*members, *db.session.execute(declared)):
        reasons[number].pop(user_id, None)
    return reasons


def _partners(people: Sequence[User], known: Clause) -> defaultdict[int, list[int]]:
    """Which of these people each person has been on a team with, as far as the actor may know."""
    theirs, others = _teams(), _teams()
    pairs = (
        sa.select(others.c.user_id, theirs.c.user_id)
        .join_from(theirs, others, theirs.c.number == others.c.number)
        .join(Proposal, Proposal.id == theirs.c.number)
        .where(theirs.c.user_id.in_([person.id for person in people]), known)
        .distinct()
    )
    partners = defaultdict(list)
    for partner_id, user_id in db.session.execute(pairs):
        partners[partner_id].append(user_id)
    return partners


def _teams() -> sa.Subquery:
    leaders = sa.select(Proposal.id.label("number"), Proposal.pi_id.label("user_id"))
    joined = sa.select(Collaborator.proposal_id, Collaborator.user_id).where(
        Collaborator.joined_at.is_not(None)
    )
    return sa.union_all(leaders, joined).subquery()


def _plain(department: str) -> str:
    return " ".join(department.casefold().split())
