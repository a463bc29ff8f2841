"""How a mail puts tasks and news: like things together, and nothing that tells an outcome."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from app.models.base import now
from app.services.application import current_settings
from app.services.templating import counted, moment
from app.workflow.accounts.notices import SECURITY_PAGE
from app.workflow.core.access import Right
from app.workflow.core.pages import Page
from app.workflow.inbox.messages import Message, paragraph
from app.workflow.inbox.notices import Entry

_MOST_LISTED = 10
# Only a go leads to an award, a condition or an amendment, and only a no-go to an appeal.
_TELLING = re.compile(r"\b(award|condition|payment|deferred|amend|appeal)", re.IGNORECASE)
_NEUTRAL_NEWS = "There is an update to read"
_NEUTRAL_TASKS: dict[str, str] = {
    Right.REVIEW: "Read what the team has sent",
    Right.CHAIR: "Take the next step as chair",
    Right.DECIDE: "Take the next step as officer",
}
_NEUTRAL_TEAM_TASK = "Send what the review asks of you"
_PHRASES: dict[str, str] = {Page.REVIEW: "Review {}", Page.SCORING: "Score {} on merit"}


@dataclass(frozen=True)
class Item:
    """A piece of news, or with a label a task that is still owed."""

    entry: Entry
    label: str = ""
    due_at: datetime | None = None

    @property
    def names_proposal(self) -> bool:
        """Finance hears only of awards, so to name the proposal would tell its outcome."""
        return self.entry.notice.recipients != Right.PAY

    @property
    def words(self) -> str:
        notice = self.entry.notice
        words = self.label or notice.words
        if not self.names_proposal or not (notice.endpoint == Page.AWARD or _TELLING.search(words)):
            return words
        if self.label:
            return _NEUTRAL_TASKS.get(notice.recipients, _NEUTRAL_TEAM_TASK)
        return _NEUTRAL_NEWS

    @property
    def is_overdue(self) -> bool:
        return self.due_at is not None and self.due_at < now()


def sections_of(items: Iterable[Item]) -> list[Message]:
    """One for each kind: security first, then tasks by their dates, then news."""
    groups: dict[object, dict[object, Item]] = defaultdict(dict)
    for item in sorted(items, key=_rank):
        notice = item.entry.notice
        gist = () if item.label else (notice.round_id, notice.detail, notice.instant)
        kind = (item.words, bool(item.label), item.is_overdue)
        groups[kind].setdefault((notice.proposal_id, gist), item)
    alike = (list(group.values()) for group in groups.values())
    return [_tasks(group) if group[0].label else _news(group) for group in alike]


def _rank(item: Item) -> tuple[object, ...]:
    notice = item.entry.notice
    by_date = (item.due_at is None, item.due_at or 0) if item.label else ()
    return (
        notice.endpoint != SECURITY_PAGE,
        not item.label,
        by_date,
        notice.proposal_id or 0,
        notice.id,
    )


def _tasks(items: list[Item]) -> Message:
    first, zone = items[0], items[0].entry.zone
    has_one_date = len({(each.due_at, each.entry.zone) for each in items}) == 1
    phrase, which = _PHRASES.get(first.entry.notice.endpoint), _which(items)
    ask, aside = (phrase.format(which), "") if phrase else (first.words, f" ({which})")
    if all(each.entry.notice.is_reminder for each in items) and not first.is_overdue:
        ask = f"Reminder: {ask}"
    subject = heading = f"{ask}{aside}"
    if first.due_at:
        local, by = first.due_at.astimezone(zone), " by" if has_one_date else ", the first by"
        if first.is_overdue:
            ask, by = f"Overdue: {ask}", ", due" if has_one_date else ", the first due"
        subject = f"{ask}{by} {local.day} {local:%B}{aside}"
        heading = f"{ask}{by} {moment(first.due_at, zone)}"

    dates = [(each, "" if has_one_date else _due(each)) for each in items]
    return Message(subject, _listed(heading, dates, "/"))


def _due(item: Item) -> str:
    return f"Due {moment(item.due_at, item.entry.zone)}" if item.due_at else ""


def _news(items: list[Item]) -> Message:
    first = items[0]
    subject = f"ESR Desk: {first.words}"
    if first.entry.reference:
        which = _which(items)
        is_one = which == first.entry.reference
        subject = f"{which}: {first.words}" if is_one else f"{first.words} ({which})"

    def detail_of(entry: Entry) -> str:
        instant = moment(entry.notice.instant, entry.zone) if entry.notice.instant else ""
        return f"{entry.notice.detail} {instant}"

    details = [(each, detail_of(each.entry)) for each in items]
    return Message(subject, _listed(first.words, details, "/notices"))


def _which(items: list[Item]) -> str:
    references = {each.entry.reference for each in items}
    if len(references) == 1 and items[0].names_proposal:
        return references.pop()
    return counted(len(references), "proposal")


def _listed(heading: str, details: list[tuple[Item, str]], rest_at: str) -> list[str]:
    link = current_settings().link
    paragraphs = [f"{heading}:"]
    for item, detail in details[:_MOST_LISTED]:
        entry = item.entry
        name = f"{entry.reference} {entry.subject}" if item.names_proposal else ""
        paragraphs.append(paragraph(name, detail, link(f"/notices/{entry.notice.key}")))
    if len(details) > _MOST_LISTED:
        paragraphs.append(paragraph(f"And {len(details) - _MOST_LISTED:,} more:", link(rest_at)))
    return paragraphs
