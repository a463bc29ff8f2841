"""The work that a person holds, and that an officer must pass on when they leave."""

from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.orm import joinedload

from app.models.accounts import Office, User
from app.models.proposals import Proposal, ProposalState
from app.models.review.merit import MeritReview
from app.models.rounds import Member
from app.models.staffing import Assignment, Duty
from app.services.database import db
from app.workflow.core.access import Clause, Right, require_office, visible
from app.workflow.staffing.assignments import awaits_reviews

# Of drafts, an officer sees only those that were returned.
LIVE_STATES = (
    ProposalState.DRAFT,
    ProposalState.SUBMITTED,
    ProposalState.SELECTED,
    ProposalState.AWARDED,
)


@dataclass(frozen=True)
class Handover:
    """Who reads which proposal is the chair's to know, and so is not here."""

    seats: list[Member]
    led: list[Proposal]
    unscored: list[Proposal]
    stood_in_for: list[Proposal]

    @property
    def is_empty(self) -> bool:
        return not any(vars(self).values())


def handover_from(actor: User, user: User) -> Handover:
    require_office(actor, Office.OFFICER)

    def proposals(*conditions: Clause) -> list[Proposal]:
        query = sa.select(Proposal).where(
            visible(actor, Right.DECIDE), Proposal.state.in_(LIVE_STATES)
        )
        return list(db.session.scalars(query.where(*conditions).order_by(Proposal.id)))

    def assigned(*conditions: Clause) -> Clause:
        held = sa.select(Assignment.proposal_id).filter_by(user_id=user.id, ended_at=None)
        return Proposal.id.in_(held.where(*conditions))

    scored = sa.exists().where(
        MeritReview.assignment_id == Assignment.id, MeritReview.filed_at.is_not(None)
    )
    seats = sa.select(Member).filter_by(user_id=user.id).options(joinedload(Member.round))
    return Handover(
        seats=list(db.session.scalars(seats.order_by(Member.round_id.desc(), Member.seat))),
        led=proposals(Proposal.pi_id == user.id),
        unscored=proposals(
            awaits_reviews(Duty.MERIT_REVIEWER),
            assigned(Assignment.duty == Duty.MERIT_REVIEWER, ~scored),
        ),
        stood_in_for=proposals(assigned(Assignment.duty.in_((Duty.CHAIR, Duty.OFFICER)))),
    )
