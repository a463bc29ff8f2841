"""Turning a transaction's events into notices, just before it commits.

No operation calls this. It watches the history, and takes all of a rule's events together.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapper, Session, SessionTransaction

from app.models.history import Event
from app.services.database import db
from app.workflow.access import Right
from app.workflow.notices.inbox import deliver
from app.workflow.notices.rule import Deed, Tell
from app.workflow.notices.rules import RULES
from app.workflow.notices.standing import Circle, candidates, holders, members_of
from app.workflow.security.registration import invite_to_register

_TAGS = frozenset(rule.tag for rule in RULES)

# By its position in the transaction.
Deeds = dict[int, Deed]


def announce(events: Iterable[Mapping[str, Any]]) -> None:
    """For events inserted as plain rows, which the model does not report."""
    deeds = (Deed(*(event[name] for name in Deed._fields)) for event in events)
    db.session.info.setdefault("deeds", []).extend(each for each in deeds if each.tag in _TAGS)


@sa.event.listens_for(Event, "after_insert")
def _note_event(_mapper: Mapper[Event], _connection: sa.Connection, event: Event) -> None:
    if event.tag in _TAGS:
        announce([{name: getattr(event, name) for name in Deed._fields}])


@sa.event.listens_for(Session, "before_commit")
def _tell_before_commit(session: Session) -> None:
    session.flush()
    if deeds := session.info.pop("deeds", None):
        deliver(_notices_of(deeds))
        for deed in deeds:
            if deed.tag == "team.invited":
                invite_to_register(deed.facts["email"])


@sa.event.listens_for(Session, "after_transaction_end")
def _forget_what_was_undone(session: Session, transaction: SessionTransaction) -> None:
    if transaction.parent is None:
        session.info.pop("deeds", None)


def _notices_of(deeds: list[Deed]) -> list[dict[str, Any]]:
    by_tag: dict[str, Deeds] = defaultdict(dict)
    for position, deed in enumerate(deeds):
        by_tag[deed.tag][position] = deed
    told: dict[tuple[int, int], Tell] = {}
    for rule in (each for each in RULES if each.tag in by_tag):
        its = {at: deed for at, deed in by_tag[rule.tag].items() if rule.applies_to(deed)}
        for position, user_id in _reached(rule, its) if its else ():
            if rule.provided is None or rule.provided(deeds[position], user_id):
                told.setdefault((position, user_id), rule)
    notices = (_notice(told[at, user_id], deeds[at], user_id) for at, user_id in sorted(told))
    # One step can be several events, such as a ruling on four exceptions.
    return list({repr(notice): notice for notice in notices}.values())


def _reached(rule: Tell, deeds: Deeds) -> list[tuple[int, int]]:
    """Each deed's position, with the id of each person whom the rule tells of it."""
    asked = [
        (position, user_id)
        for position, user_id in _candidates(rule, deeds)
        if rule.is_receipt or user_id != deeds[position].actor_id
    ]
    if isinstance(rule.standing, Circle):
        return asked
    pairs = {each: (_number(deeds[each[0]]), each[1]) for each in asked}
    held = holders(rule.standing, set(pairs.values()), rule.where)
    return [each for each, pair in pairs.items() if pair in held]


def _candidates(rule: Tell, deeds: Deeds) -> Iterator[tuple[int, int]]:
    if rule.only:
        yield from ((at, user_id) for at, deed in deeds.items() if (user_id := rule.only(deed)))
    elif isinstance(rule.standing, Circle):
        for at, deed in deeds.items():
            yield from (
                (at, each) for each in members_of(rule.standing, deed.facts.get("round_id"))
            )
    else:
        people = defaultdict(list)
        for number, user_id in candidates(rule.standing, set(map(_number, deeds.values()))):
            people[number].append(user_id)
        yield from ((at, each) for at, deed in deeds.items() for each in people[_number(deed)])


def _number(deed: Deed) -> int:
    assert deed.proposal_id is not None
    return deed.proposal_id


def _notice(rule: Tell, deed: Deed, user_id: int) -> dict[str, Any]:
    detail, instant = rule.detail(deed)
    is_of_proposal = isinstance(rule.standing, Right)
    return {
        "user_id": user_id,
        "proposal_id": deed.proposal_id if is_of_proposal else None,
        "round_id": None if is_of_proposal else deed.facts.get("round_id"),
        "standing": rule.standing,
        "words": rule.words,
        "detail": detail,
        "instant": instant,
        "place": rule.place,
        "arguments": {name: deed.facts[fact] for name, fact in rule.arguments.items()},
    }
