"""The tasks of readers, chairs and meetings, and those that the panel sets the team."""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from app.models.proposals import Proposal
from app.models.review.corrections import Correction
from app.models.review.cycles import CYCLE_IS_OPEN, WITH_PANEL, Cycle, CycleState
from app.models.review.discussions import Post, Thread
from app.models.review.meetings import AgendaItem, Meeting
from app.models.review.panel import Requirement, Review, Verdict
from app.models.staffing import Assignment, Duty
from app.workflow.core.access import PERSON, Clause, Right
from app.workflow.core.conflicts import has_conflict
from app.workflow.core.pages import Page, RoundPage
from app.workflow.core.tasks import CAN_WORK, NOW, TaskRule, cycle_is


def panel_rules() -> list[TaskRule]:
    return [*_reader_rules(), *_meeting_rules(), *_exchange_rules(), *_chair_rules()]


def _readers(column: Any) -> sa.Select[Any]:
    """From the cycle's readers, each with any review that they filed of its revision."""
    filed = (Review.revision_id == Cycle.revision_id) & Review.filed_at.is_not(None)
    return (
        sa.select(column)
        .select_from(Assignment)
        .outerjoin(Review, (Review.assignment_id == Assignment.id) & filed)
        .where(Assignment.proposal_id == Proposal.id, Assignment.duty == Duty.READER)
        .where(Assignment.cycle_number == Cycle.number)
        .correlate(Proposal, Cycle)
    )


def _make_a_quorum(counts: Clause) -> Clause:
    discipline = sa.func.nullif(sa.func.lower(Assignment.discipline), "")
    enough = (sa.func.count() >= Cycle.quorum_readers) & (
        sa.func.count(discipline.distinct()) >= Cycle.quorum_disciplines
    )
    return _readers(enough).where(counts).scalar_subquery()


def _reader_rules() -> Iterator[TaskRule]:
    mine = _readers(Review.id).where(Assignment.user_id == PERSON, Assignment.ended_at.is_(None))
    owed = cycle_is(CycleState.IN_REVIEW) & mine.where(Review.id.is_(None)).exists()
    yield TaskRule("Write your review", Page.REVIEW, Right.REVIEW, owed, Cycle.readers_due_at)


def _meeting_rules() -> Iterator[TaskRule]:
    def rule(label: str, when: Clause, **more: Any) -> TaskRule:
        return TaskRule(label, Page.MEETING, Right.ATTEND, when, **more)

    is_open = (AgendaItem.cycle_id == Cycle.id, AgendaItem.closed_at.is_(None))
    voting = sa.exists().where(*is_open, AgendaItem.sealed_ballots.is_not(None)).correlate(Cycle)
    meetings = sa.select(sa.func.min(Meeting.starts_at)).join_from(AgendaItem, Meeting)
    starts_at = meetings.where(*is_open).correlate(Cycle).scalar_subquery()
    agenda = RoundPage.MEETINGS
    yield rule("Vote at the meeting", voting)
    yield rule("Join the meeting", ~voting & (starts_at <= NOW), round_page=agenda)
    yield rule(
        "Prepare for the meeting", ~voting & (starts_at > NOW), due_at=starts_at, round_page=agenda
    )


def _exchange_rules() -> Iterator[TaskRule]:
    """What passes between the team and the chair while the panel has the proposal."""
    with_panel = cycle_is(*WITH_PANEL)
    offered = sa.exists().where(
        Correction.cycle_id == Cycle.id,
        Correction.revision_id == Cycle.revision_id,
        Correction.answer.is_(None),
    )
    waits = offered.correlate(Cycle)
    yield TaskRule("Answer the PI's correction", Page.CORRECTION, Right.CHAIR, with_panel & waits)

    lacking = sa.exists().where(
        Requirement.cycle_id == Cycle.id, Requirement.revision_id == Cycle.revision_id
    )
    owed = with_panel & lacking.correlate(Cycle) & ~waits
    yield TaskRule("Supply the evidence that the panel asked for", Page.REPLIES, Right.EDIT, owed)

    answered = sa.exists().where(Post.thread_id == Thread.id, ~Post.is_from_team)
    unanswered = Cycle.id.in_(sa.select(Thread.cycle_id).where(~answered))
    asked = CYCLE_IS_OPEN & unanswered
    yield TaskRule("Answer the team's question", Page.DISCUSSION, Right.CHAIR, asked)


def _chair_rules() -> Iterator[TaskRule]:
    in_review, due = cycle_is(CycleState.IN_REVIEW), Cycle.readers_due_at
    given = (Review.verdict != Verdict.OUTSIDE_COMPETENCE) & ~has_conflict(Assignment.user_id)
    awaited = Review.id.is_(None) & Assignment.ended_at.is_(None) & CAN_WORK
    too_few = in_review & ~_make_a_quorum(given | awaited)
    matching = RoundPage.READER_MATCHING
    yield TaskRule("Assign readers", Page.READERS, Right.CHAIR, too_few, due, round_page=matching)
    all_in = in_review & _make_a_quorum(given)
    yield TaskRule("Send feedback, or recommend", Page.PANEL, Right.CHAIR, all_in, due)
