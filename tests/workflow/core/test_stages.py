"""Lists work out a stage in SQL, and a proposal's page in Python. They must agree."""

from datetime import timedelta
from itertools import product

import sqlalchemy as sa

from app.models.base import now
from app.models.proposals import Proposal, ProposalState
from app.models.review.cycles import CycleState
from app.services.database import db, transaction
from app.workflow.core.access import identity_of
from app.workflow.core.stages import Stage, stage_of, stage_seen_by
from app.workflow.rounds.deadlines import TEAM_IS_OVERDUE, is_overdue
from tests.support.panel import access_of


def in_sql(proposal, column):
    query = sa.select(column).select_from(Proposal).outerjoin(Proposal.cycle)
    return db.session.scalar(query.where(Proposal.id == proposal.id), {"now": now()})


def test_every_state_has_one_stage_for_each_person(desk):
    unselected, selected = desk.proposal_at("submitted"), desk.proposal_at("in_review")
    stages = set()

    def compare(proposal, *people):
        db.session.flush()
        for person in people:
            stage = stage_of(access_of(person, proposal))
            assert in_sql(proposal, stage_seen_by(identity_of(person))) == stage
            stages.add(stage)

    with transaction():
        for unselected.state in ProposalState:
            if unselected.state != ProposalState.SELECTED:
                compare(unselected, desk.pi, desk.officer)
        cycle = selected.cycle
        selected.state = ProposalState.AWARDED
        for cycle.state, cycle.halted in product(CycleState, (False, True)):
            compare(selected, desk.pi, desk.panelists[0], desk.chair, desk.officer, desk.finance)
    assert stages == set(Stage)


def test_a_team_is_overdue_in_a_list_when_it_is_on_its_page(desk):
    proposal = desk.proposal_at("in_review")
    cycle, answers = proposal.cycle, set()
    with transaction():
        for cycle.state, cycle.halted, days in product(CycleState, (False, True), (-1, 1)):
            cycle.team_due_at = now() + timedelta(days=days)
            db.session.flush()
            assert bool(in_sql(proposal, TEAM_IS_OVERDUE)) == is_overdue(proposal)
            answers.add(is_overdue(proposal))
    assert answers == {True, False}
