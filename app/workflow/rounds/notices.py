"""Who is told what about a round."""

from collections.abc import Iterator

from app.workflow.core.notices import TEAM, Group, NoticeRule, due_detail, named_in
from app.workflow.core.pages import Page
from app.workflow.core.tags import Tag


def _rounds() -> Iterator[NoticeRule]:
    yield NoticeRule(
        Tag.DEADLINE_EXTENDED, TEAM, "Your deadline is extended", Page.OVERVIEW, detail=due_detail
    )
    yield NoticeRule(
        Tag.ROUND_MEMBER_ADDED,
        Group.PERSON,
        "You have a seat in a round",
        "declarations.rounds",
        only=named_in(),
    )


NOTICES = [*_rounds()]
