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
from app.workflow.inbox.notices import deliver
from app.workflow.inbox.recipients import candidates, holders, members_of
from app.workflow.inbox.rules import NOTICE_RULES

_TAGS = frozenset(rule.tag for rule in NOTICE_RULES)

# By its position in the transaction.
Events = dict[int, NewEvent]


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
    told: dict[tuple[int, int], NoticeRule] = {}
    for rule in (each for each in NOTICE_RULES if each.tag in by_tag):
        its = {at: event for at, event in by_tag[rule.tag].items() if rule.applies_to(event)}
        for position, user_id in _reached(rule, its) if its else ():
            if rule.provided is None or rule.provided(events[position], user_id):
                told.setdefault((position, user_id), rule)
    notices = (_notice(told[at, user_id], events[at], user_id) for at, user_id in sorted(told))
    # One step can be several events, such as a ruling on four exceptions.
    return list({_gist(notice): notice for notice in notices}.values())


def _gist(notice: dict[str, Any]) -> tuple[object, ...]:
    return tuple((notice | {"arguments": tuple(notice["arguments"].items())}).values())


def _reached(rule: NoticeRule, events: Events) -> list[tuple[int, int]]:
    """Each event's position, with the id of each person whom the rule tells of it."""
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


def _candidates(rule: NoticeRule, events: Events) -> Iterator[tuple[int, int]]:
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
    }
