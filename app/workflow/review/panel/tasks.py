"""The tasks of readers, chairs and meetings, and those that the panel sets the team."""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import aliased

from app.models.proposals import Proposal, Revision
from app.models.review.corrections import Correction
from app.models.review.cycles import CYCLE_IS_OPEN, WITH_PANEL, Cycle, CycleState
from app.models.review.discussions import Post, Thread
from app.models.review.meetings import AgendaItem, Meeting
from app.models.review.panel import Requirement, Review, Ruling
from app.models.staffing import Assignment, Duty
from app.workflow.core.access import PERSON, Clause, Right
from app.workflow.core.pages import Page, RoundPage
from app.workflow.core.tasks import NOW, TaskRule, cycle_is
from app.workflow.gate.independence import has_ballot
from app.workflow.staffing.workload import has_quorum, is_awaited, is_short, reviewers

_IS_OPEN_ITEM = (AgendaItem.cycle_id == Cycle.id, AgendaItem.closed_at.is_(None))
_VOTE = sa.exists().where(*_IS_OPEN_ITEM, AgendaItem.sealed_ballots.is_not(None)).correlate(Cycle)
# While this holds, the chair can neither send feedback nor recommend.
IS_VOTING = CYCLE_IS_OPEN & _VOTE

# Release 0.1.0 kept no mark, so there it is enough that the team asked and nothing was ruled.
_NEVER_RULED = (
    sa.exists()
    .where(Revision.id == Cycle.revision_id, ~Revision.text.contains('"exceptions":{}'))
    .where(~sa.exists().where(Ruling.cycle_id == Cycle.id).correlate(Cycle))
    .correlate(Cycle)
)
AWAITS_RULING = cycle_is(CycleState.IN_REVIEW) & sa.func.coalesce(Cycle.awaits_ruling, _NEVER_RULED)


def panel_rules() -> list[TaskRule]:
    return [*_reader_rules(), *_meeting_rules(), *_exchange_rules(), *_chair_rules()]


def _reader_rules() -> Iterator[TaskRule]:
    mine = reviewers(Duty.READER, Assignment.id).where(Assignment.user_id == PERSON)
    owed = cycle_is(CycleState.IN_REVIEW) & mine.where(is_awaited(Duty.READER)).exists()
    written = (
        sa.select(Review.id)
        .join(Review.assignment)
        .where(Review.cycle_id == Cycle.id, Assignment.user_id == PERSON)
        .correlate(Cycle)
    )
    has_draft = written.where(Review.revision_id == Cycle.revision_id).exists()
    is_revised = written.where(
        Review.revision_id != Cycle.revision_id, Review.filed_at.is_not(None)
    )
    note = sa.case(
        (is_revised.exists() & has_draft, "Revised since your last review. Your draft is saved."),
        (is_revised.exists(), "Revised since your last review."),
        (has_draft, "Your draft is saved, but not filed."),
        (Cycle.number == 1, "First review, not started."),
        else_="Not started.",
    )
    due = Cycle.readers_due_at
    yield TaskRule("Write your review", Page.REVIEW, Right.REVIEW, owed, due, note=note)


def _meeting_rules() -> Iterator[TaskRule]:
    def rule(label: str, when: Clause, **more: Any) -> TaskRule:
        return TaskRule(label, Page.MEETING, Right.ATTEND, when, **more)

    has_voted = _VOTE.where(has_ballot(AgendaItem.sealed_ballots, PERSON))
    yield rule("Vote at the meeting", IS_VOTING & ~has_voted)
    yield TaskRule("Count the vote", Page.MEETING, Right.CHAIR, IS_VOTING)

    meetings = sa.select(sa.func.min(Meeting.starts_at)).join_from(AgendaItem, Meeting)
    meetings = meetings.where(*_IS_OPEN_ITEM, Meeting.closed_at.is_(None))
    starts_at = meetings.correlate(Cycle).scalar_subquery()
    tabled, agenda = CYCLE_IS_OPEN & ~_VOTE, RoundPage.MEETINGS
    yield rule("Join the meeting", tabled & (starts_at <= NOW), round_page=agenda)
    yield rule(
        "Prepare for the meeting", tabled & (starts_at > NOW), due_at=starts_at, round_page=agenda
    )

    left_open = (
        sa.select(Cycle.proposal_id)
        .join_from(AgendaItem, Cycle)
        .join(AgendaItem.meeting)
        .where(AgendaItem.closed_at.is_(None), Meeting.closed_at.is_not(None))
    )
    is_left = Proposal.id.in_(left_open.correlate(None)) & ~IS_VOTING
    yield TaskRule("Close its item at the meeting", Page.MEETING, Right.CHAIR, is_left)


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

    later = aliased(Post)
    is_last = ~sa.exists().where(later.thread_id == Post.thread_id, later.id > Post.id)
    unanswered = sa.select(Thread.cycle_id).join(Thread.posts).where(Post.is_from_team, is_last)
    asked = CYCLE_IS_OPEN & Cycle.id.in_(unanswered)
    yield TaskRule("Answer the team's question", Page.DISCUSSION, Right.CHAIR, asked)


def _chair_rules() -> Iterator[TaskRule]:
    in_review, due = cycle_is(CycleState.IN_REVIEW), Cycle.readers_due_at
    too_few = in_review & is_short(Duty.READER)
    all_in = in_review & ~IS_VOTING & has_quorum(Duty.READER)
    for label, page, when, round_page in (
        ("Rule on exceptions", Page.RULINGS, AWAITS_RULING, RoundPage.BOARD),
        ("Assign readers", Page.READERS, too_few, RoundPage.READER_MATCHING),
        ("Send feedback, or recommend", Page.PANEL, all_in, RoundPage.BOARD),
    ):
        yield TaskRule(label, page, Right.CHAIR, when, due, round_page=round_page)
