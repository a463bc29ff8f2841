"""How a kind of notice is declared. A person hears of an event by the first rule to reach them.

The words also go out by mail, so they never hold review text, an outcome or a reader's name.
They say what has happened, and so stay true. What is still owed is for tasks to say.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime
from enum import StrEnum, auto
from functools import cache
from typing import Any

from app.models.base import now
from app.models.core import Audience
from app.workflow.core.access import GRANTS, Clause, Right
from app.workflow.core.history.events import AUDIENCES, NewEvent
from app.workflow.core.pages import Page
from app.workflow.core.tags import Tag

TEAM, PI = Right.EDIT, Right.LEAD


MERIT_REVIEWERS, READERS, ATTENDEES = Right.SCORE, Right.REVIEW, Right.ATTEND


CHAIR, OFFICERS, FINANCE = Right.CHAIR, Right.DECIDE, Right.PAY


HOME = "home.index"


class Group(StrEnum):
    """Who is told of something that belongs to no proposal."""

    PERSON = auto()
    OFFICERS = auto()
    PANEL = auto()
    # One person, for as long as they have a seat in the round.
    SEATED = auto()


# A line under the words, and a time that ends it.
Detail = tuple[str, datetime | None]


@dataclass(frozen=True, eq=False)
class NoticeRule:
    """On an event with this tag, the recipients are told, but for whoever caused it."""

    tag: Tag
    recipients: Right | Group
    words: str
    # A page's endpoint, with any anchor.
    page: str
    _: KW_ONLY
    # What the event's facts must hold, and what must be true of the proposal after it.
    facts: Mapping[str, Any] = field(default_factory=dict)
    where: Clause | None = None
    # Finds the one person to tell, in place of all the recipients.
    only: Callable[[NewEvent], int | None] | None = None
    # A further test of each person, by id.
    provided: Callable[[NewEvent, int], bool] | None = None
    detail: Callable[[NewEvent], Detail] = lambda event: ("", None)
    # By each of the page's arguments, other than the proposal's number, the fact that gives it.
    arguments: Mapping[str, str] = field(default_factory=dict)
    # A receipt goes to the actor too.
    is_receipt: bool = False
    # Whoever is left with a task on one of these pages is mailed that, in place of the notice.
    tasks: tuple[Page, ...] = ()
    # Such a task also takes the place of the same notice from earlier, if that is still unread.
    supersedes: bool = False
    # Home shows it by itself, though it is no proposal's task, and so it is only mailed.
    is_on_home: bool = False

    def applies_to(self, event: NewEvent) -> bool:
        has_facts = all(event.facts.get(name) == value for name, value in self.facts.items())
        return has_facts and event.audience in _may_know(self.recipients)


@cache
def _may_know(recipients: Right | Group) -> set[Audience]:
    """Whatever a rule says, nobody is told of an event that their history would leave out."""
    if isinstance(recipients, Group):
        return set(Audience)
    # Reviewers and finance read no history, and never hear of a draft.
    submitted = set(Audience) - {Audience.TEAM}
    return set().union(*(AUDIENCES.get(role, submitted) for role in GRANTS[recipients]))


def named_in(fact: str = "user_id") -> Callable[[NewEvent], int | None]:
    return lambda event: event.facts.get(fact)


def summary_detail(event: NewEvent) -> Detail:
    return event.summary, None


def receipt_detail(event: NewEvent) -> Detail:
    return "Received", now()


def due_detail(event: NewEvent) -> Detail:
    due_at = event.facts.get("due_at")
    return ("Due", datetime.fromisoformat(due_at)) if due_at else ("", None)


def notify(rights: tuple[Right, ...], tag: Tag, words: str, page: str) -> Iterator[NoticeRule]:
    return (NoticeRule(tag, recipients, words, page) for recipients in rights)
