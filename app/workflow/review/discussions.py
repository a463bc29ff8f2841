"""Threads about a proposal, each for one audience. To the team, the panel has one voice."""

from datetime import date

from sqlalchemy import Select, func, select

from app.errors import Forbidden, InputError, NotFound
from app.models.accounts import User
from app.models.core import Audience
from app.models.review.cycles import OPEN_STATES, Cycle
from app.models.review.discussions import Post, Thread, ThreadAudience
from app.services.database import db, operation
from app.services.templating import day
from app.workflow.core import transitions
from app.workflow.core.access import Access, Right, authorize
from app.workflow.core.anonymity import require_no_reader_named
from app.workflow.core.history import record
from app.workflow.core.tags import Tag
from app.workflow.core.validation import today_in
from app.workflow.review.panel.reviews import has_ever_filed

_IN_HISTORY = {
    ThreadAudience.READERS: Audience.CHAIR,
    ThreadAudience.OFFICERS: Audience.CHAIR_AND_OFFICERS,
    ThreadAudience.TEAM: Audience.EVERYONE,
}


def audiences_read(access: Access) -> list[ThreadAudience]:
    """The audiences that this person belongs to."""
    access.require(Right.SEE_FEEDBACK)
    if access.on_team:
        return [ThreadAudience.TEAM]
    if access.can(Right.SEE_PANEL_WORK) or has_ever_filed(access):
        return list(ThreadAudience)
    if access.can(Right.REVIEW):
        # Whatever else they are, a reader's first review is made alone.
        return []
    return [ThreadAudience.OFFICERS, ThreadAudience.TEAM]


def audiences_addressed(access: Access) -> list[ThreadAudience]:
    """Those to which they may write. Only the chair and the readers speak for the panel."""
    read, cycle = audiences_read(access), access.proposal.cycle
    if cycle is None or not cycle.is_open:
        return []
    if access.on_team or access.can(Right.CHAIR) or has_ever_filed(access):
        return read
    may_write = access.can(Right.ATTEND) or access.can(Right.DECIDE)
    return [each for each in read if each == ThreadAudience.OFFICERS and may_write]


def threads_for(access: Access) -> list[Thread]:
    """The one with the latest post first."""
    threads = db.session.scalars(_readable(access))
    return sorted(threads, key=lambda thread: thread.posts[-1].id, reverse=True)


def thread_of(access: Access, audience: ThreadAudience, thread_number: int) -> Thread:
    found = db.session.scalar(_readable(access).filter_by(audience=audience, number=thread_number))
    if found is None:
        raise NotFound
    return found


def _readable(access: Access) -> Select[Thread]:
    query = select(Thread).filter_by(proposal_id=access.proposal.id)
    if not access.can(Right.SEE_HISTORY):
        # Each cycle has readers of its own.
        assert access.proposal.cycle is not None
        query = query.filter_by(cycle_id=access.proposal.cycle.id)
    return query.where(Thread.audience.in_(audiences_read(access)))


def author_of(access: Access, post: Post) -> str:
    return "The panel" if access.on_team and not post.is_from_team else post.created_by.name


def awaits_answer(access: Access, thread: Thread) -> bool:
    """Whether the team has the last word, for someone who can answer for the panel."""
    return thread.posts[-1].is_from_team and not access.on_team and can_reply(access, thread)


def can_reply(access: Access, thread: Thread) -> bool:
    cycle = access.proposal.cycle
    is_current = cycle is not None and thread.cycle_id == cycle.id
    return is_current and thread.audience in audiences_addressed(access)


@operation
def start_thread(
    actor: User, number: int, audience: ThreadAudience, subject: str, text: str
) -> Thread:
    access = authorize(actor, number, Right.SEE_FEEDBACK)
    cycle = transitions.cycle_in(access, *OPEN_STATES)
    if audience not in audiences_addressed(access):
        raise Forbidden("You cannot write to that audience.")
    thread = _new_thread(access, cycle, audience, subject)
    tag = Tag.DISCUSSION_THREAD_STARTED if access.on_team else Tag.PANEL_THREAD_STARTED
    _post(access, thread, text, tag, f"Started the thread “{subject}”")
    return thread


@operation
def reply(
    actor: User, number: int, audience: ThreadAudience, thread_number: int, text: str
) -> None:
    access = authorize(actor, number, Right.SEE_FEEDBACK)
    thread = thread_of(access, audience, thread_number)
    if not can_reply(access, thread):
        raise Forbidden("You can read this thread, but not write in it.")
    tag = Tag.DISCUSSION_THREAD_REPLIED if access.on_team else Tag.PANEL_THREAD_REPLIED
    _post(access, thread, text, tag, f"Wrote in the thread “{thread.subject}”")


@operation
def note_conversation(actor: User, number: int, held_on: date, text: str, *, share: bool) -> Thread:
    """A note is a thread, so that a PI with whom it is shared can put the record right."""
    access = authorize(actor, number, Right.CHAIR)
    cycle = transitions.cycle_in(access, *OPEN_STATES)
    if held_on > today_in(access.proposal.round):
        raise InputError("That day has not come yet.", field="held_on")
    audience = ThreadAudience.TEAM if share else ThreadAudience.OFFICERS
    thread = _new_thread(access, cycle, audience, f"Conversation with the PI, {day(held_on)}")
    thread.conversation_on = held_on
    _post(access, thread, text, Tag.PANEL_CONVERSATION_NOTED, "Noted a conversation with the PI")
    return thread


def _new_thread(access: Access, cycle: Cycle, audience: ThreadAudience, subject: str) -> Thread:
    _check(access, audience, subject, field="subject")
    place = {"proposal_id": access.proposal.id, "audience": audience}
    last = db.session.scalar(select(func.max(Thread.number)).filter_by(**place))
    thread = Thread(**place, cycle_id=cycle.id, number=(last or 0) + 1, subject=subject)
    db.session.add(thread)
    return thread


def _post(access: Access, thread: Thread, text: str, tag: Tag, summary: str) -> None:
    _check(access, thread.audience, text, field="text")
    thread.posts.append(Post(text=text, is_from_team=access.on_team, created_by_id=access.actor.id))
    facts = {"thread_audience": thread.audience, "thread_number": thread.number}
    record(access, tag, summary, _IN_HISTORY[thread.audience], **facts)


def _check(access: Access, audience: ThreadAudience, text: str, field: str) -> None:
    if not text.strip():
        raise InputError("This is needed.", field=field)
    # Never for the team's own words: a refusal would tell it that its guess was right.
    if audience == ThreadAudience.TEAM and not access.on_team:
        require_no_reader_named(access.proposal, text, field=field)
