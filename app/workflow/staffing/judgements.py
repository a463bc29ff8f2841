"""What a person has judged in a proposal, which a conflict sets aside."""

from dataclasses import dataclass

import sqlalchemy as sa

from app.models.awards import Fulfilment, SignOff
from app.models.decisions import Condition, Decision
from app.models.proposals import Proposal
from app.models.review.corrections import Correction, CorrectionAnswer
from app.models.review.cycles import Cycle
from app.models.review.merit import MeritReview
from app.models.review.panel import Concern, Recommendation, Review, Ruling, Vote
from app.models.staffing import Assignment
from app.services.database import db
from app.workflow.core.access import Right


@dataclass(frozen=True)
class Judgement:
    description: str
    seen_with: Right


def judgements_of(proposal: Proposal, user_id: int) -> list[Judgement]:
    duties = sa.select(Assignment.id).filter_by(proposal_id=proposal.id, user_id=user_id)
    cycles = sa.select(Cycle.id).filter_by(proposal_id=proposal.id)
    sent = sa.select(Fulfilment.id).join(Condition).join(Decision)
    sent = sent.where(Decision.proposal_id == proposal.id)
    panel = Right.SEE_PANEL_WORK
    conditions = {
        Judgement("their merit review", Right.SEE_MERIT_WORK): (
            MeritReview.assignment_id.in_(duties) & MeritReview.filed_at.is_not(None)
        ),
        Judgement("their review", panel): (
            Review.assignment_id.in_(duties) & Review.filed_at.is_not(None)
        ),
        Judgement("the concerns that they raised", panel): Concern.assignment_id.in_(duties),
        Judgement("their settling of concerns", panel): (
            Concern.cycle_id.in_(cycles) & (Concern.settled_by_id == user_id)
        ),
        Judgement("their rulings on exceptions", panel): (
            Ruling.cycle_id.in_(cycles) & (Ruling.created_by_id == user_id)
        ),
        Judgement("their marking of a correction as editorial", panel): (
            Correction.cycle_id.in_(cycles)
            & (Correction.answered_by_id == user_id)
            & (Correction.answer == CorrectionAnswer.EDITORIAL)
        ),
        Judgement("their recommendation", Right.SEE_GATE): (
            Recommendation.cycle_id.in_(cycles) & (Recommendation.created_by_id == user_id)
        ),
        Judgement("their answers on conditions", Right.SEE_GATE): (
            SignOff.fulfilment_id.in_(sent) & (SignOff.created_by_id == user_id)
        ),
        Judgement("their decision", Right.SEE_PENDING_DECISION): (
            (Decision.proposal_id == proposal.id) & (Decision.created_by_id == user_id)
        ),
    }
    found = db.session.execute(sa.select(*map(sa.exists().where, conditions.values()))).one()
    judgements = [judgement for judgement, exists in zip(conditions, found, strict=True) if exists]
    votes = db.session.scalars(sa.select(Vote.ballots).where(Vote.cycle_id.in_(cycles))).all()
    if any(user_id in ballots for ballots in votes):
        judgements.append(Judgement("their vote", panel))
    return judgements
