"""The tasks of a proposal, from its draft to its release."""

from collections.abc import Iterator

import sqlalchemy as sa

from app.models.proposals import Proposal, ProposalState, Revision
from app.models.review.cycles import Cycle, CycleState
from app.models.review.merit import MeritReview
from app.models.rounds import Round
from app.models.staffing import Assignment, Conflict, Duty
from app.workflow.core.access import PERSON, Clause, Right
from app.workflow.core.pages import Page, RoundPage
from app.workflow.core.stages import is_decision_pending
from app.workflow.core.tasks import CAN_WORK, NOW, TaskRule, cycle_is
from app.workflow.review.panel.tasks import panel_rules


def review_rules() -> list[TaskRule]:
    return [*_team_rules(), *_merit_rules(), *panel_rules()]


def _team_rules() -> Iterator[TaskRule]:
    deadline = sa.func.coalesce(Proposal.extended_until, Round.proposals_due_at)
    in_time = deadline > NOW
    is_draft = Proposal.state == ProposalState.DRAFT
    yield TaskRule("Finish and submit", Page.SENDING, Right.EDIT, is_draft & in_time, deadline)
    preparing, revising = cycle_is(CycleState.PREPARING), cycle_is(CycleState.REVISING)
    yield TaskRule("Prepare the evidence", Page.EVIDENCE, Right.EDIT, preparing, Cycle.team_due_at)
    yield TaskRule("Answer the panel", Page.REPLIES, Right.EDIT, revising, Cycle.team_due_at)


def _merit_rules() -> Iterator[TaskRule]:
    submitted, due = Proposal.state == ProposalState.SUBMITTED, Round.merit_due_at
    mine = MeritReview.assignment.has(user_id=PERSON, ended_at=None)
    unscored = submitted & (_merit_reviews(mine) == 0)
    yield TaskRule("Score it on merit", Page.SCORING, Right.SCORE, unscored, due)

    def for_officers(label: str, when: Clause, page: RoundPage) -> TaskRule:
        return TaskRule(label, Page.MERIT, Right.DECIDE, submitted & when, due, round_page=page)

    needed = Round.merit_reviews_needed
    yield for_officers(
        "Assign merit reviewers", _merit_reviewers() < needed, RoundPage.MERIT_MATCHING
    )
    conflicts = sa.select(Conflict.proposal_id, Conflict.user_id).correlate(None)
    in_conflict = sa.tuple_(Assignment.proposal_id, Assignment.user_id).in_(conflicts)
    set_aside = sa.select(Assignment.id).where(in_conflict).correlate(None)
    ready = (
        _merit_reviews(MeritReview.assignment_id.not_in(set_aside)) >= needed
    ) & ~is_decision_pending()
    yield for_officers("Select or decline it", ready, RoundPage.RANKING)


def _merit_reviews(condition: Clause) -> sa.ScalarSelect[int]:
    """How many were filed on the proposal's latest revision."""
    latest = sa.select(Revision.id).filter_by(
        proposal_id=Proposal.id, number=Proposal.revision_number
    )
    filed = MeritReview.revision_id == latest.correlate(Proposal).scalar_subquery()
    return (
        sa.select(sa.func.count())
        .select_from(MeritReview)
        .where(filed, condition)
        .scalar_subquery()
    )


def _merit_reviewers() -> sa.ScalarSelect[int]:
    has_scored = sa.exists().where(
        MeritReview.assignment_id == Assignment.id, MeritReview.filed_at.is_not(None)
    )
    held = sa.select(sa.func.count()).select_from(Assignment)
    held = held.filter_by(proposal_id=Proposal.id, duty=Duty.MERIT_REVIEWER, ended_at=None)
    return held.where(CAN_WORK | has_scored).correlate(Proposal).scalar_subquery()
