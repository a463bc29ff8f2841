"""Who has answered on conflicts, for the person who assigns them."""

import sqlalchemy as sa

from app.models.accounts import User
from app.models.proposals import Collaborator, Proposal
from app.models.rounds import Round, Seat
from app.models.staffing import Conflict, Declaration, Duty
from app.services.database import db
from app.workflow.core.access import visible
from app.workflow.staffing.assignments import STAFFING, awaits_reviews, members_for


def unanswered_in(actor: User, round_: Round, duty: Duty) -> dict[int, set[int]]:
    """By person, the proposals on which they have yet to say whether they have a conflict.

    Nobody is asked about their own. Only those count that the actor can staff now.
    """
    numbers = sa.select(Proposal.id).where(Proposal.round_id == round_.id, awaits_reviews(duty))
    numbers = numbers.where(visible(actor, STAFFING[duty].right))
    if not (every := set(db.session.scalars(numbers))):
        return {}
    # A chair reads every proposal without being asked.
    found = {
        each.user_id: every.copy() for each in members_for(round_, duty) if each.seat != Seat.CHAIR
    }
    settled = sa.union_all(
        sa.select(Declaration.user_id, Declaration.proposal_id).where(
            Declaration.declared_at.is_not(None)
        ),
        sa.select(Conflict.user_id, Conflict.proposal_id),
        sa.select(Proposal.pi_id, Proposal.id),
        sa.select(Collaborator.user_id, Collaborator.proposal_id).where(
            Collaborator.joined_at.is_not(None)
        ),
    ).subquery()
    person, number = settled.c
    pairs = sa.select(settled).where(person.in_(found), number.in_(numbers))
    for user_id, proposal_id in db.session.connection().execute(pairs):
        found[user_id].discard(proposal_id)
    return found
