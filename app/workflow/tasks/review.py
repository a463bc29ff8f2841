"""The tasks of a proposal, from its draft to its release."""

from collections.abc import Iterator

import sqlalchemy as sa

from app.models.assignments import Assignment, Duty
from app.models.base import Instant
from app.models.cycles import Cycle, CycleKind, CycleState
from app.models.decisions import Decision, Disposition
from app.models.merit import MeritReview
from app.models.panel import Review
from app.models.proposals import Collaborator, Proposal, ProposalState, Revision
from app.models.rounds import Round
from app.workflow.access import Clause, Right
from app.workflow.filters import TEAM_IS_OVERDUE
from app.workflow.places import Place
from app.workflow.tasks.rule import Rule


def review_rules(user_id: int) -> list[Rule]:
    return [*_team_rules(), *_merit_rules(user_id), *_panel_rules(user_id), *_officer_rules()]


def _cycle_is(state: CycleState) -> Clause:
    return (Cycle.state == state) & ~Cycle.halted


def _team_rules() -> Iterator[Rule]:
    deadline = sa.func.coalesce(Proposal.extended_until, Round.proposals_due_at)
    in_time = deadline > sa.bindparam("now", type_=Instant)
    is_draft = Proposal.state == ProposalState.DRAFT
    yield Rule("Finish and submit", Place.SENDING, Right.EDIT, is_draft & in_time, deadline)
    preparing, revising = _cycle_is(CycleState.PREPARING), _cycle_is(CycleState.REVISING)
    yield Rule("Prepare the evidence", Place.EVIDENCE, Right.EDIT, preparing, Cycle.team_due_at)
    yield Rule("Answer the panel", Place.REPLIES, Right.EDIT, revising, Cycle.team_due_at)


def _assigned(duty: Duty, *conditions: Clause) -> sa.Select[int]:
    held = (Assignment.duty == duty, Assignment.ended_at.is_(None), *conditions)
    counted = sa.select(sa.func.count()).select_from(Assignment)
    return counted.where(Assignment.proposal_id == Proposal.id, *held).correlate(Proposal, Cycle)


def _merit_rules(user_id: int) -> Iterator[Rule]:
    submitted, due = Proposal.state == ProposalState.SUBMITTED, Round.merit_due_at
    scored = (
        _assigned(Duty.MERIT_REVIEWER)
        .join(MeritReview, MeritReview.assignment_id == Assignment.id)
        .join(Revision, Revision.id == MeritReview.revision_id)
        .where(Revision.number == Proposal.revision_number)
    )
    mine = scored.where(Assignment.user_id == user_id).scalar_subquery()
    yield Rule("Score it on merit", Place.SCORING, Right.SCORE, submitted & (mine == 0), due)
    too_few = _assigned(Duty.MERIT_REVIEWER).scalar_subquery() < Round.merit_reviews_needed
    yield Rule("Assign merit reviewers", Place.MERIT, Right.DECIDE, submitted & too_few, due)
    ready = submitted & (scored.scalar_subquery() >= Round.merit_reviews_needed) & ~_is_pending()
    yield Rule("Select or decline it", Place.MERIT, Right.DECIDE, ready, due)


def _panel_rules(user_id: int) -> Iterator[Rule]:
    in_review, due = _cycle_is(CycleState.IN_REVIEW), Cycle.readers_due_at
    readers = _assigned(Duty.READER, Assignment.cycle_number == Cycle.number)
    filed = readers.join(Review, Review.assignment_id == Assignment.id).where(
        Review.revision_id == Cycle.revision_id, Review.filed_at.is_not(None)
    )
    mine = filed.where(Assignment.user_id == user_id).scalar_subquery()
    yield Rule("Write your review", Place.REVIEW, Right.REVIEW, in_review & (mine == 0), due)
    too_few = in_review & (readers.scalar_subquery() < Cycle.quorum_readers)
    yield Rule("Assign readers", Place.READERS, Right.CHAIR, too_few, due)
    all_in = in_review & (filed.scalar_subquery() >= Cycle.quorum_readers)
    yield Rule("Send feedback, or recommend", Place.PANEL, Right.CHAIR, all_in, due)


def _officer_rules() -> Iterator[Rule]:
    recommended = _cycle_is(CycleState.RECOMMENDED)
    yield Rule("Decide", Place.DECISION, Right.DECIDE, recommended)
    yield Rule("Release the outcome", Place.DECISION, Right.DECIDE, _is_pending())
    overdue = TEAM_IS_OVERDUE & Cycle.kind.is_distinct_from(CycleKind.REOPENING) & ~_is_pending()
    due = sa.func.coalesce(Cycle.team_due_at, Proposal.extended_until, Round.proposals_due_at)
    yield Rule("Follow up with the overdue team", Place.OVERVIEW, Right.DECIDE, overdue, due)
    waiting = sa.select(Collaborator.proposal_id).where(
        Collaborator.user_id.is_not(None), Collaborator.joined_at.is_(None)
    )
    joining = Proposal.id.in_(waiting)
    yield Rule("Answer a request to join the team", Place.TEAM, Right.DECIDE, joining)


def _is_pending() -> Clause:
    undisposed = Decision.id.not_in(sa.select(Disposition.decision_id))
    return Proposal.id.in_(sa.select(Decision.proposal_id).where(undisposed))
