"""The tasks of a proposal, from its draft to its release."""

from collections.abc import Iterator

import sqlalchemy as sa

from app.evidence.report import Flaw
from app.models.evidence import Artifact
from app.models.proposals import Proposal, ProposalState
from app.models.review.cycles import Cycle, CycleState
from app.models.review.merit import MeritReview
from app.models.rounds import Round
from app.models.staffing import Assignment, Duty
from app.workflow.core.access import PERSON, Right
from app.workflow.core.pages import Page, RoundPage
from app.workflow.core.stages import is_decision_pending
from app.workflow.core.tasks import NOW, TaskRule, cycle_is
from app.workflow.review.panel.tasks import panel_rules
from app.workflow.rounds.deadlines import DUE_AT
from app.workflow.staffing.workload import has_quorum, is_awaited, is_short, reviewers


def review_rules() -> list[TaskRule]:
    return [*_team_rules(), *_merit_rules(), *panel_rules()]


def _team_rules() -> Iterator[TaskRule]:
    is_draft = Proposal.state == ProposalState.DRAFT
    yield TaskRule("Finish and submit", Page.SENDING, Right.EDIT, is_draft & (DUE_AT > NOW), DUE_AT)
    preparing, revising = cycle_is(CycleState.PREPARING), cycle_is(CycleState.REVISING)
    outdated = sa.select(Artifact.id).filter_by(
        proposal_id=Proposal.id, flaw=Flaw.OUT_OF_DATE, removed_at=None
    )
    is_held = (preparing | revising) & outdated.correlate(Proposal).exists()
    yield TaskRule("Update out-of-date evidence", Page.EVIDENCE, Right.EDIT, is_held)
    yield TaskRule("Prepare the evidence", Page.EVIDENCE, Right.EDIT, preparing, Cycle.team_due_at)
    yield TaskRule("Answer the panel", Page.REPLIES, Right.EDIT, revising, Cycle.team_due_at)


def _merit_rules() -> Iterator[TaskRule]:
    duty, due = Duty.MERIT_REVIEWER, Round.merit_due_at
    submitted = Proposal.state == ProposalState.SUBMITTED
    mine = reviewers(duty, Assignment.id).where(Assignment.user_id == PERSON, is_awaited(duty))
    owed, note = submitted & mine.exists(), _scoring_note()
    yield TaskRule("Score it on merit", Page.SCORING, Right.SCORE, owed, due, note=note)
    for label, when, page in (
        ("Assign merit reviewers", is_short(duty), RoundPage.MERIT_MATCHING),
        ("Select or decline it", has_quorum(duty), RoundPage.RANKING),
    ):
        undecided = submitted & ~is_decision_pending() & when
        yield TaskRule(label, Page.MERIT, Right.DECIDE, undecided, due, round_page=page)


def _scoring_note() -> sa.ColumnElement[str]:
    begun = sa.case(
        (MeritReview.filed_at.is_(None), "Your draft is saved, but not filed."),
        else_="Submitted again since you scored it.",
    )
    mine = (Assignment.user_id == PERSON, Assignment.ended_at.is_(None))
    stored = sa.select(begun).join_from(MeritReview, MeritReview.assignment).where(*mine)
    stored = stored.where(Assignment.proposal_id == Proposal.id).correlate(Proposal)
    return sa.func.coalesce(stored.scalar_subquery(), "First score, not started.")
