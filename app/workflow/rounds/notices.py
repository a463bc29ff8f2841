"""Who is told what about a round."""

from app.workflow.core.notices import (
    READERS,
    TEAM,
    Group,
    NoticeRule,
    due_detail,
    named_in,
    summary_detail,
)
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
        Group.SEATED,
        "You have a seat in a round",
        "seats.show",
        facts={"is_new": True},
        only=named_in(),
        arguments={"round_id": "round_id", "seat": "seat"},
    ),
    NoticeRule(
        Tag.ROUND_SEAT_DECLINED,
        Group.OFFICERS,
        "An invitation to serve was declined",
        "rounds.show",
        provided=lambda event, user_id: event.facts["inviter_id"] in (None, user_id),
        detail=summary_detail,
        arguments={"round_id": "round_id"},
    ),
]
