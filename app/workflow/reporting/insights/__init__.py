"""How a round is going. Each figure is over the proposals, and the work, that the actor may see."""

from dataclasses import dataclass
from decimal import Decimal

import sqlalchemy as sa

from app.models.accounts import User
from app.models.proposals import Proposal
from app.models.rounds import Round
from app.models.staffing import Duty
from app.services.database import db
from app.workflow.awards.record import GO_STANDS
from app.workflow.core.access import Right, authorize_round, identity_of, visible
from app.workflow.decisions.budget import Budget, budget_of
from app.workflow.reporting.insights.answers import answers_in, share_iterated
from app.workflow.reporting.insights.pipeline import Pipeline, pipeline_of
from app.workflow.reporting.insights.shares import Share
from app.workflow.reporting.insights.themes import Themes, themes_in
from app.workflow.reporting.insights.turnaround import Turnaround, turnaround_in
from app.workflow.staffing.assignments import STAFFING, duties_given_by, members_for
from app.workflow.staffing.workload import Load, holdings_in, loads_of


@dataclass(frozen=True)
class Insights:
    round: Round
    pipeline: Pipeline
    # In the awards that stand.
    awarded: Decimal
    # Only for those who see the round's ranking.
    budget: Budget | None
    workload: dict[Duty, list[Load]]
    # The duties that the actor gives out.
    staffs: set[Duty]
    turnaround: list[Turnaround]
    iterated: Share | None
    themes: Themes
    answers: dict[str, Share]


def insights_for(actor: User, round_id: int, page: int = 1) -> Insights:
    round_ = authorize_round(actor, round_id, Right.SEE_GATE)
    seen = (Proposal.round_id == round_id) & visible(actor, Right.SEE_GATE)
    holdings = {
        duty: holdings_in(identity_of(actor), round_id, duty, staffing.seen_with)
        for duty, staffing in STAFFING.items()
    }
    staffs = duties_given_by(actor, round_)
    workload = {duty: loads_of(members_for(round_, duty), held) for duty, held in holdings.items()}
    return Insights(
        round_,
        pipeline_of(actor, round_, seen, page),
        db.session.scalar(sa.select(sa.func.sum(Proposal.amount)).where(seen, GO_STANDS))
        or Decimal(0),
        budget_of(actor, round_) if actor.is_officer or actor.is_auditor else None,
        {
            duty: loads
            for duty, loads in workload.items()
            if any(each.held for each in loads) or duty in staffs or actor.is_auditor
        },
        staffs,
        turnaround_in(seen),
        share_iterated(seen),
        themes_in(actor, seen),
        answers_in(seen),
    )
