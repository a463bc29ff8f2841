"""Reminders, before and after the dates of the tasks that Home lists."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from app.models.base import Instant, now
from app.models.inbox import Notice
from app.models.proposals import Proposal, ProposalState
from app.models.rounds import Round
from app.services.among import among
from app.services.database import db, operation
from app.workflow.core.access import Right
from app.workflow.core.pages import Page
from app.workflow.core.tasks import NOW, TaskRule, due_instant
from app.workflow.inbox.notices import deliver
from app.workflow.inbox.owing import Owed
from app.workflow.inbox.recipients import candidates, holders
from app.workflow.inbox.rules import TASK_RULES

# Days from the due date. Only the latest that has come is given, so an outage brings no pile.
STAGES = (-7, -1, 0, 7)
# After this, a task is too old to remind anyone of.
_LAST_DAY = 14
# A review's dates are for other people's work, so chairs and officers get `roundups` instead.
_REMINDED = (Right.EDIT, Right.LEAD, Right.SCORE, Right.REVIEW)

_DEADLINE = sa.func.coalesce(Proposal.extended_until, Round.proposals_due_at)
# No longer a task, but its team may believe that it was sent.
_MISSED = TaskRule(
    "The deadline has passed, and your draft is not submitted",
    Page.OVERVIEW,
    Right.EDIT,
    (Proposal.state == ProposalState.DRAFT) & (_DEADLINE <= NOW),
    _DEADLINE,
)


def remind() -> None:
    """Give the reminders that are due. Running it again gives none twice."""
    # Looking takes the time, and so is done before the write lock is taken.
    if due := [notice for rule in _rules() for notice in _reminders(rule)]:
        give_reminders(due)


@cache
def _rules() -> list[TaskRule]:
    """Everyone is reminded of an award's dates. Those are days, and a review's are instants."""
    reminded = (each for each in TASK_RULES if each.right in _REMINDED or each.due_on is not None)
    dated = (each for each in reminded if each.due_at is not None or each.due_on is not None)
    return [_MISSED, *(each for each in dated if each.page)]


def _reminders(rule: TaskRule) -> Iterator[dict[str, Any]]:
    near = {
        number: (due_at, stage)
        for number, due_at in _dates(rule)
        if (stage := _stage(rule, due_at)) is not None
    }
    for number, user_id in sorted(holders(rule.right, candidates(rule.right, near), rule.when)):
        due_at, stage = near[number]
        # The date is part of it, so a new date brings new reminders.
        occasion = f"{due_at.timestamp():.0f}/{stage}"
        yield reminder_of(Owed(rule, number, due_at), user_id, rule.right, occasion)


def reminder_of(owed: Owed, user_id: int, right: Right, occasion: str) -> dict[str, Any]:
    rule, is_missed = owed.rule, owed.rule is _MISSED
    return {
        "user_id": user_id,
        "proposal_id": owed.number,
        "recipients": right,
        "words": "The deadline passed before your draft was submitted" if is_missed else rule.label,
        "detail": "Was due" if is_missed else "",
        "instant": owed.due_at if is_missed else None,
        "endpoint": rule.page,
        "arguments": {},
        "is_task": not is_missed,
        "occasion": f"{owed.number}/{rule.label}/{occasion}",
    }


def _dates(rule: TaskRule) -> Iterator[tuple[int, datetime]]:
    due_at, due_on = sa.type_coerce(rule.due_at, Instant), sa.type_coerce(rule.due_on, sa.Date)
    # A day wider than is needed, since a date has no zone yet.
    first, last = now() - timedelta(days=_LAST_DAY + 1), now() - timedelta(days=STAGES[0] - 1)
    rows = db.session.execute(
        sa.select(Proposal.id, due_at, due_on, Round.time_zone)
        .join_from(Proposal, Proposal.round)
        .outerjoin(Proposal.cycle)
        .where(
            due_at.between(first, last)
            if rule.due_on is None
            else due_on.between(first.date(), last.date())
        ),
        {"person": None, "now": now()},
    )
    for number, at, on, zone in rows:
        if instant := due_instant(at, on, ZoneInfo(zone)):
            yield number, instant


def _stage(rule: TaskRule, due_at: datetime) -> int | None:
    days = (now() - due_at) / timedelta(days=1)
    stages = (0,) if rule is _MISSED else STAGES
    return max((each for each in stages if each <= days < _LAST_DAY), default=None)


@operation
def give_reminders(due: list[dict[str, Any]]) -> None:
    about = among(Notice.proposal_id, {each["proposal_id"] for each in due})
    earlier = sa.select(Notice.user_id, Notice.occasion).where(about, Notice.occasion.is_not(None))
    given = set(map(tuple, db.session.execute(earlier)))
    once = {(each["user_id"], each["occasion"]): each for each in due}
    deliver([each for key, each in once.items() if key not in given])
