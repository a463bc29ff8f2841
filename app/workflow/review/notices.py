"""Who is told what about a review."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from app.errors import Forbidden, NotFound
from app.models.accounts import User
from app.models.proposals import Proposal
from app.models.review.cycles import WITH_PANEL
from app.models.review.discussions import ThreadAudience
from app.models.review.meetings import Meeting
from app.services.database import db
from app.workflow.core.access import Right, authorize
from app.workflow.core.history.events import NewEvent
from app.workflow.core.notices import (
    ATTENDEES,
    CHAIR,
    MERIT_REVIEWERS,
    OFFICERS,
    READERS,
    TEAM,
    Detail,
    Group,
    NoticeRule,
    due_detail,
    named_in,
    notify,
    receipt_detail,
)
from app.workflow.core.pages import Page
from app.workflow.core.tags import Tag
from app.workflow.core.tasks import cycle_is
from app.workflow.gate.panel import awaited_readers
from app.workflow.review.discussions import audiences_read
from app.workflow.review.panel.tasks import IS_VOTING


def _start(event: NewEvent) -> Detail:
    return "Starts", db.session.get_one(Meeting, event.facts["meeting_id"]).starts_at


def _reads_thread(event: NewEvent, user_id: int) -> bool:
    assert event.proposal_id is not None
    try:
        access = authorize(db.session.get_one(User, user_id), event.proposal_id, Right.SEE_FEEDBACK)
    except Forbidden, NotFound:
        return False
    return event.facts["thread_audience"] in audiences_read(access)


def _has_not_filed(event: NewEvent, user_id: int) -> bool:
    cycle = db.session.get_one(Proposal, event.proposal_id).cycle
    return cycle is not None and any(each.id == user_id for each in awaited_readers(cycle))


def _submissions() -> Iterator[NoticeRule]:
    yield NoticeRule(
        Tag.PROPOSAL_SUBMITTED,
        TEAM,
        "Your proposal was received",
        Page.OVERVIEW,
        detail=receipt_detail,
        is_receipt=True,
    )
    yield NoticeRule(
        Tag.PROPOSAL_SUBMITTED,
        MERIT_REVIEWERS,
        "It was submitted again",
        Page.SCORING,
        tasks=(Page.SCORING,),
    )
    yield NoticeRule(
        Tag.PROPOSAL_IMPORTED, TEAM, "Your proposal is entered for review", Page.OVERVIEW
    )
    yield NoticeRule(
        Tag.PROPOSAL_RETURNED, TEAM, "It was returned to you", Page.OVERVIEW, detail=due_detail
    )
    at_work = (TEAM, OFFICERS, CHAIR, READERS, MERIT_REVIEWERS)
    steps = {Tag.PROPOSAL_WITHDRAWN: "withdrawn", Tag.PROPOSAL_REINSTATED: "reinstated"}
    for tag, what, recipients in product(steps, ("proposal", "amendment", "appeal"), at_work):
        words = f"The {what} was {steps[tag]}"
        yield NoticeRule(tag, recipients, words, Page.OVERVIEW, facts={"what": what})


def _panel() -> Iterator[NoticeRule]:
    yield NoticeRule(
        Tag.CYCLE_SENT,
        TEAM,
        "The panel has received your revision",
        Page.OVERVIEW,
        detail=receipt_detail,
        is_receipt=True,
    )
    words = "The team has sent a revision"
    yield NoticeRule(Tag.CYCLE_SENT, CHAIR, words, Page.PANEL, tasks=(Page.RULINGS, Page.READERS))
    yield NoticeRule(Tag.CYCLE_SENT, READERS, words, Page.REVIEW, tasks=(Page.REVIEW,))
    words, reminded = "The chair reminded you to file your review", Tag.PANEL_READER_REMINDED
    yield NoticeRule(reminded, READERS, words, Page.REVIEW, only=named_in(), detail=due_detail)
    words = "The chair has gone on without your review. What you wrote is kept"
    for tag in (Tag.PANEL_FEEDBACK_SENT, Tag.PANEL_RECOMMENDED):
        yield NoticeRule(tag, READERS, words, Page.REVIEW, provided=_has_not_filed)
    words = "The chair has made a recommendation, from which you may dissent"
    yield NoticeRule(Tag.PANEL_RECOMMENDED, READERS, words, Page.PANEL)
    yield NoticeRule(
        Tag.PANEL_REVIEW_FILED,
        CHAIR,
        "A review was filed",
        Page.PANEL,
        tasks=(Page.PANEL,),
        supersedes=True,
    )
    words, replies = "The panel has sent feedback", (Page.REPLIES,)
    yield NoticeRule(Tag.PANEL_FEEDBACK_SENT, TEAM, words, Page.REPLIES, tasks=replies)
    yield NoticeRule(Tag.PANEL_RULED, TEAM, "The chair has ruled on your exceptions", Page.EVIDENCE)
    asked = NoticeRule(
        Tag.PANEL_EVIDENCE_REQUIRED, TEAM, "The panel asked for more evidence", Page.EVIDENCE
    )
    # While the team revises, its task on that page is another one.
    yield from (replace(asked, where=cycle_is(*WITH_PANEL), tasks=replies), asked)
    words = "The PI offered a correction"
    yield NoticeRule(Tag.CORRECTION_OFFERED, CHAIR, words, Page.OVERVIEW, tasks=(Page.CORRECTION,))
    yield NoticeRule(Tag.CORRECTION_WITHDRAWN, CHAIR, "The PI took a correction back", Page.HISTORY)
    for tag in (Tag.PANEL_CORRECTION_ACCEPTED, Tag.PANEL_CORRECTION_DECLINED):
        yield NoticeRule(tag, TEAM, "The chair has answered your correction", Page.HISTORY)
    yield NoticeRule(
        Tag.PANEL_CORRECTION_ACCEPTED, READERS, "The revision was corrected", Page.REVIEW
    )
    words = "The chair has made a recommendation"
    yield NoticeRule(Tag.PANEL_RECOMMENDED, OFFICERS, words, Page.DECISION, tasks=(Page.DECISION,))
    yield NoticeRule(Tag.PANEL_DISSENT_RECORDED, CHAIR, "A dissent was recorded", Page.PANEL)
    yield NoticeRule(Tag.PANEL_DISSENT_RECORDED, OFFICERS, "A dissent was recorded", Page.DECISION)
    yield from notify(
        (CHAIR, OFFICERS), Tag.PANEL_SENT_BACK, "It was sent back to review", Page.HISTORY
    )


def _discussions() -> Iterator[NoticeRule]:
    arguments = {"audience": "thread_audience", "thread_number": "thread_number"}
    for tag in (Tag.DISCUSSION_THREAD_STARTED, Tag.DISCUSSION_THREAD_REPLIED):
        words, tasks = "The team has written", (Page.DISCUSSION,)
        yield NoticeRule(tag, CHAIR, words, "discussions.thread", arguments=arguments, tasks=tasks)
    for tag in (
        Tag.DISCUSSION_THREAD_STARTED,
        Tag.DISCUSSION_THREAD_REPLIED,
        Tag.PANEL_THREAD_STARTED,
        Tag.PANEL_THREAD_REPLIED,
        Tag.PANEL_CONVERSATION_NOTED,
    ):
        for recipients in (TEAM, CHAIR, READERS, OFFICERS):
            # Officers can read the team's threads, but are not addressed in them.
            facts = {"thread_audience": ThreadAudience.OFFICERS} if recipients == OFFICERS else {}
            yield NoticeRule(
                tag,
                recipients,
                "There is a new message in the discussion",
                "discussions.thread",
                facts=facts,
                provided=_reads_thread,
                arguments=arguments,
            )


def _meetings() -> Iterator[NoticeRule]:
    meeting, tasks = {"meeting_id": "meeting_id"}, (Page.MEETING,)
    for tag, words in (
        (Tag.MEETING_CALLED, "A meeting of the panel is called"),
        (Tag.MEETING_CHANGED, "A meeting of the panel has changed"),
    ):
        arguments = meeting | {"round_id": "round_id"}
        yield NoticeRule(
            tag, Group.PANEL, words, "meetings.show", detail=_start, arguments=arguments
        )
    yield NoticeRule(
        Tag.PANEL_AGENDA_ITEM_ADDED,
        ATTENDEES,
        "It is on a meeting's agenda",
        "meetings.item",
        detail=_start,
        arguments=meeting,
        tasks=tasks,
    )
    yield NoticeRule(
        Tag.PANEL_VOTE_OPENED,
        ATTENDEES,
        "A vote was opened",
        "meetings.item",
        arguments=meeting,
        tasks=tasks,
    )
    words = "The meeting that had it on its agenda is closed"
    closed = NoticeRule(Tag.MEETING_CLOSED, CHAIR, words, "meetings.item", arguments=meeting)
    # During a vote, the chair's task on that page is another one.
    yield from (replace(closed, where=~IS_VOTING, tasks=tasks), closed)


NOTICES = [*_submissions(), *_panel(), *_discussions(), *_meetings()]
