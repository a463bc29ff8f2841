"""The tasks of readers, chairs and meetings, and those that the panel sets the team."""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from app.models.assignments import Assignment, Conflict, Duty
from app.models.corrections import Correction
from app.models.cycles import CYCLE_IS_OPEN, WITH_PANEL, Cycle, CycleState
from app.models.discussions import Post, Thread
from app.models.meetings import AgendaItem, Meeting
from app.models.panel import Requirement, Review, Verdict
from app.models.proposals import Proposal
from app.workflow.access import PERSON, Clause, Right
from app.workflow.places import Place, RoundPlace
from app.workflow.tasks.rule import CAN_WORK, NOW, Rule, cycle_is


def panel_rules() -> list[Rule]:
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


def _reader_rules() -> Iterator[Rule]:
    mine = _readers(Review.id).where(Assignment.user_id == PERSON, Assignment.ended_at.is_(None))
    owed = cycle_is(CycleState.IN_REVIEW) & mine.where(Review.id.is_(None)).exists()
    yield Rule("Write your review", Place.REVIEW, Right.REVIEW, owed, Cycle.readers_due_at)


def _meeting_rules() -> Iterator[Rule]:
    def rule(label: str, when: Clause, **more: Any) -> Rule:
        return Rule(label, Place.MEETING, Right.ATTEND, when, **more)

    is_open = (AgendaItem.cycle_id == Cycle.id, AgendaItem.closed_at.is_(None))
    voting = sa.exists().where(*is_open, AgendaItem.sealed_ballots.is_not(None)).correlate(Cycle)
    meetings = sa.select(sa.func.min(Meeting.starts_at)).join_from(AgendaItem, Meeting)
    starts_at = meetings.where(*is_open).correlate(Cycle).scalar_subquery()
    agenda = RoundPlace.MEETINGS
    yield rule("Vote at the meeting", voting)
    yield rule("Join the meeting", ~voting & (starts_at <= NOW), round_place=agenda)
    yield rule(
        "Prepare for the meeting", ~voting & (starts_at > NOW), due_at=starts_at, round_place=agenda
    )


def _exchange_rules() -> Iterator[Rule]:
    """What passes between the team and the chair while the panel has the proposal."""
    with_panel = cycle_is(*WITH_PANEL)
    offered = sa.exists().where(
        Correction.cycle_id == Cycle.id,
        Correction.revision_id == Cycle.revision_id,
        Correction.answer.is_(None),
    )
    waits = offered.correlate(Cycle)
    yield Rule("Answer the PI's correction", Place.CORRECTION, Right.CHAIR, with_panel & waits)

    lacking = sa.exists().where(
        Requirement.cycle_id == Cycle.id, Requirement.revision_id == Cycle.revision_id
    )
    owed = with_panel & lacking.correlate(Cycle) & ~waits
    yield Rule("Supply the evidence that the panel asked for", Place.REPLIES, Right.EDIT, owed)

    answered = sa.exists().where(Post.thread_id == Thread.id, ~Post.is_from_team)
    unanswered = Cycle.id.in_(sa.select(Thread.cycle_id).where(~answered))
    asked = CYCLE_IS_OPEN & unanswered
    yield Rule("Answer the team's question", Place.DISCUSSION, Right.CHAIR, asked)


def _chair_rules() -> Iterator[Rule]:
    in_review, due = cycle_is(CycleState.IN_REVIEW), Cycle.readers_due_at
    conflicted = sa.select(Conflict.user_id).filter_by(proposal_id=Proposal.id).correlate(Proposal)
    given = (Review.verdict != Verdict.OUTSIDE_COMPETENCE) & Assignment.user_id.not_in(conflicted)
    awaited = Review.id.is_(None) & Assignment.ended_at.is_(None) & CAN_WORK
    too_few = in_review & ~_make_a_quorum(given | awaited)
    matching = RoundPlace.READER_MATCHING
    yield Rule("Assign readers", Place.READERS, Right.CHAIR, too_few, due, round_place=matching)
    all_in = in_review & _make_a_quorum(given)
    yield Rule("Send feedback, or recommend", Place.PANEL, Right.CHAIR, all_in, due)
