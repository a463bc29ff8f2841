"""Turning a transaction's events into notices, just before it commits.

No operation calls this. It watches the history, and takes all of a rule's events together.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Session

from app.services.database import pending
from app.workflow.core.access import Right
from app.workflow.core.history.events import NewEvent
from app.workflow.core.notices import Group, NoticeRule
from app.workflow.core.pages import Page
from app.workflow.inbox.notices import deliver, mark_superseded
from app.workflow.inbox.owing import owing
from app.workflow.inbox.recipients import Pair, candidates, holders, members_of
from app.workflow.inbox.rules import NOTICE_RULES

_TAGS = frozenset(rule.tag for rule in NOTICE_RULES)

# By its position in the transaction.
Events = dict[int, NewEvent]
# An event's position, and the id of a person who is told of it.
Telling = tuple[int, int]


def listen() -> None:
    sa.event.listen(Session, "before_commit", _announce)


def _announce(session: Session) -> None:
    if events := [each for each in pending(session).pop("events", ()) if each.tag in _TAGS]:
        session.flush()
        deliver(_notices_of(events))


def _notices_of(events: list[NewEvent]) -> list[dict[str, Any]]:
    by_tag: dict[str, Events] = defaultdict(dict)
    for position, event in enumerate(events):
        by_tag[event.tag][position] = event
    told: dict[Telling, NoticeRule] = {}
    for rule in (each for each in NOTICE_RULES if each.tag in by_tag):
        its = {at: event for at, event in by_tag[rule.tag].items() if rule.applies_to(event)}
        for position, user_id in _reached(rule, its) if its else ():
            if rule.provided is None or rule.provided(events[position], user_id):
                told.setdefault((position, user_id), rule)
    pages = _task_pages(told, events)
    mark_superseded(
        [
            (user_id, _number(events[at]), told[at, user_id].words)
            for at, user_id in pages
            if told[at, user_id].supersedes
        ]
    )
    notices: list[dict[str, Any]] = []
    for at, user_id in sorted(told):
        notice = _notice(told[at, user_id], events[at], user_id)
        tasks = (
            {"endpoint": page, "arguments": {}, "is_task": True}
            for page in pages.get((at, user_id), ())
        )
        notices += [notice | task for task in tasks] or [notice]
    # One step can be several events, such as a ruling on four exceptions.
    return list({_gist(notice): notice for notice in notices}.values())


def _task_pages(
    told: dict[Telling, NoticeRule], events: list[NewEvent]
) -> dict[Telling, list[Page]]:
    """Where each person is left with a task that their notice would only repeat."""
    pairs_of: dict[NoticeRule, dict[Telling, Pair]] = defaultdict(dict)
    for (at, user_id), rule in told.items():
        if rule.tasks:
            pairs_of[rule][at, user_id] = _number(events[at]), user_id
    pages = defaultdict(list)
    for rule, pairs in pairs_of.items():
        for page in rule.tasks:
            owed = owing(Right(rule.recipients), page, set(pairs.values()))
            for telling in (each for each, pair in pairs.items() if pair in owed):
                pages[telling].append(page)
    return pages


def _gist(notice: dict[str, Any]) -> tuple[object, ...]:
    return tuple((notice | {"arguments": tuple(notice["arguments"].items())}).values())


def _reached(rule: NoticeRule, events: Events) -> list[Telling]:
    asked = [
        (position, user_id)
        for position, user_id in _candidates(rule, events)
        if rule.is_receipt or user_id != events[position].actor_id
    ]
    if isinstance(rule.recipients, Group):
        return asked
    pairs = {each: (_number(events[each[0]]), each[1]) for each in asked}
    held = holders(rule.recipients, set(pairs.values()), rule.where)
    return [each for each, pair in pairs.items() if pair in held]


def _candidates(rule: NoticeRule, events: Events) -> Iterator[Telling]:
    if rule.only:
        yield from ((at, user_id) for at, event in events.items() if (user_id := rule.only(event)))
    elif isinstance(rule.recipients, Group):
        for at, event in events.items():
            yield from (
                (at, each) for each in members_of(rule.recipients, event.facts.get("round_id"))
            )
    else:
        people = defaultdict(list)
        for number, user_id in candidates(rule.recipients, set(map(_number, events.values()))):
            people[number].append(user_id)
        yield from ((at, each) for at, event in events.items() for each in people[_number(event)])


def _number(event: NewEvent) -> int:
    assert event.proposal_id is not None
    return event.proposal_id


def _notice(rule: NoticeRule, event: NewEvent, user_id: int) -> dict[str, Any]:
    detail, instant = rule.detail(event)
    is_of_proposal = isinstance(rule.recipients, Right)
    return {
        "user_id": user_id,
        "proposal_id": event.proposal_id if is_of_proposal else None,
        "round_id": None if is_of_proposal else event.facts.get("round_id"),
        "recipients": rule.recipients,
        "words": rule.words,
        "detail": detail,
        "instant": instant,
        "endpoint": rule.page,
        "arguments": {name: event.facts[fact] for name, fact in rule.arguments.items()},
        "is_task": rule.is_on_home,
    }
