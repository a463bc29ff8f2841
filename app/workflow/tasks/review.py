"""The tasks of a proposal, from its draft to its release."""

from collections.abc import Iterator
from functools import cache

import sqlalchemy as sa
from sqlalchemy.orm import aliased

from app.models.assignments import Assignment, Conflict, Duty
from app.models.cycles import Cycle, CycleKind, CycleState
from app.models.decisions import Decision, Disposition
from app.models.jobs import Job, JobState
from app.models.merit import MeritReview
from app.models.proposals import Collaborator, Proposal, ProposalState, Revision
from app.models.rounds import Round
from app.workflow.access import PERSON, Clause, Right
from app.workflow.lists.filters import TEAM_IS_OVERDUE
from app.workflow.officers.deadlines import TEAMS_TURN
from app.workflow.places import Place, RoundPlace
from app.workflow.staffing.stand_ins import lacks_chair
from app.workflow.surveys import is_newly_asked
from app.workflow.tasks.panel import panel_rules
from app.workflow.tasks.rule import CAN_WORK, NOW, Rule, cycle_is


@cache
def review_rules() -> list[Rule]:
    return [*_team_rules(), *_merit_rules(), *panel_rules(), *_officer_rules()]


def _team_rules() -> Iterator[Rule]:
    deadline = sa.func.coalesce(Proposal.extended_until, Round.proposals_due_at)
    in_time = deadline > NOW
    is_draft = Proposal.state == ProposalState.DRAFT
    yield Rule("Finish and submit", Place.SENDING, Right.EDIT, is_draft & in_time, deadline)
    preparing, revising = cycle_is(CycleState.PREPARING), cycle_is(CycleState.REVISING)
    yield Rule("Prepare the evidence", Place.EVIDENCE, Right.EDIT, preparing, Cycle.team_due_at)
    yield Rule("Answer the panel", Place.REPLIES, Right.EDIT, revising, Cycle.team_due_at)
    asked = is_newly_asked()
    yield Rule(
        "Answer two questions about the review", Place.SURVEY, Right.LEAD, asked, can_wait=True
    )


def _merit_rules() -> Iterator[Rule]:
    submitted, due = Proposal.state == ProposalState.SUBMITTED, Round.merit_due_at
    mine = MeritReview.assignment.has(user_id=PERSON, ended_at=None)
    unscored = submitted & (_merit_reviews(mine) == 0)
    yield Rule("Score it on merit", Place.SCORING, Right.SCORE, unscored, due)

    def for_officers(label: str, when: Clause, page: RoundPlace) -> Rule:
        return Rule(label, Place.MERIT, Right.DECIDE, submitted & when, due, round_place=page)

    needed = Round.merit_reviews_needed
    yield for_officers(
        "Assign merit reviewers", _merit_reviewers() < needed, RoundPlace.MERIT_MATCHING
    )
    conflicts = sa.select(Conflict.proposal_id, Conflict.user_id).correlate(None)
    in_conflict = sa.tuple_(Assignment.proposal_id, Assignment.user_id).in_(conflicts)
    set_aside = sa.select(Assignment.id).where(in_conflict).correlate(None)
    ready = (_merit_reviews(MeritReview.assignment_id.not_in(set_aside)) >= needed) & ~_is_pending()
    yield for_officers("Select or decline it", ready, RoundPlace.RANKING)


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


def _officer_rules() -> Iterator[Rule]:
    recommended = cycle_is(CycleState.RECOMMENDED)
    yield Rule("Decide", Place.DECISION, Right.DECIDE, recommended)
    yield Rule("Write the failed letter again", Place.LETTERS, Right.DECIDE, _letter_failed())
    yield Rule(
        "Release the outcome",
        Place.DECISION,
        Right.DECIDE,
        _is_pending(),
        round_place=RoundPlace.RELEASE,
    )
    yield Rule("Name a stand-in for the chair", Place.CONFLICTS, Right.DECIDE, lacks_chair())
    overdue = TEAM_IS_OVERDUE & Cycle.kind.is_distinct_from(CycleKind.REOPENING) & ~_is_pending()
    due = sa.func.coalesce(Cycle.team_due_at, Proposal.extended_until, Round.proposals_due_at)
    # Apart, each state is found by its index.
    for turn in (Proposal.state == ProposalState.DRAFT, cycle_is(*TEAMS_TURN)):
        label = "Follow up with the overdue team"
        yield Rule(label, Place.OVERVIEW, Right.DECIDE, turn & overdue, due)
    waiting = sa.select(Collaborator.proposal_id).where(
        Collaborator.user_id.is_not(None), Collaborator.joined_at.is_(None)
    )
    joining = Proposal.id.in_(waiting)
    yield Rule("Answer a request to join the team", Place.TEAM, Right.DECIDE, joining)


def _letter_failed() -> Clause:
    later = aliased(Job)
    retried = sa.exists().where(
        later.name == Job.name, later.subject_id == Job.subject_id, later.id > Job.id
    )
    taken_back = sa.exists().where(Disposition.decision_id == Decision.id, ~Disposition.released)
    failed = (Job.name == "letters", Job.state == JobState.FAILED, ~retried, ~taken_back)
    decisions = sa.select(Decision.proposal_id).join(Job, Job.subject_id == Decision.id)
    return Proposal.id.in_(decisions.where(*failed))


def _is_pending() -> Clause:
    undisposed = Decision.id.not_in(sa.select(Disposition.decision_id))
    return Proposal.id.in_(sa.select(Decision.proposal_id).where(undisposed))
