"""Who is told what about a round."""

from app.workflow.core.notices import READERS, TEAM, Group, NoticeRule, due_detail, named_in
from app.workflow.core.pages import Page
from app.workflow.core.tags import Tag

NOTICES = [
    *(
        NoticeRule(tag, recipients, words, Page.OVERVIEW, detail=due_detail)
        for tag, recipients, words in (
            (Tag.DEADLINE_EXTENDED, TEAM, "Your deadline is extended"),
            (Tag.DEADLINE_SHORTENED, TEAM, "Your deadline is earlier than it was"),
            (Tag.DEADLINE_OF_READERS_MOVED, READERS, "The date for your review has moved"),
        )
    ),
    NoticeRule(
        Tag.ROUND_MEMBER_ADDED,
        Group.PERSON,
        "You have a seat in a round",
        "declarations.rounds",
        only=named_in(),
    ),
]
