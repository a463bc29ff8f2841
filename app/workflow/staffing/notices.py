"""Who is told what about teams, assignments and conflicts."""

from collections.abc import Callable, Iterator

from sqlalchemy import select

from app.models.accounts import User
from app.models.proposals import reference_of
from app.models.staffing import Assignment, Duty
from app.services.database import db
from app.workflow.accounts.people import find_user
from app.workflow.core.access import Right
from app.workflow.core.history.events import NewEvent
from app.workflow.core.notices import (
    CHAIR,
    HOME,
    MERIT_REVIEWERS,
    OFFICERS,
    PI,
    READERS,
    TEAM,
    Detail,
    Group,
    NoticeRule,
    named_in,
    notify,
)
from app.workflow.core.pages import Page
from app.workflow.core.tags import Tag

INVITED_TO_TEAM = "You are invited to a team"


def _invitee(event: NewEvent) -> int | None:
    user = find_user(event.facts["email"])
    return user.id if user else None


def _inviter(event: NewEvent) -> Detail:
    return f"From {db.session.get_one(User, event.actor_id).name}. You can accept or decline.", None


def _reference(event: NewEvent) -> Detail:
    assert event.proposal_id is not None
    return reference_of(event.proposal_id), None


def _was_assigned(duty: Duty) -> Callable[[NewEvent, int], bool]:
    def was(event: NewEvent, _user_id: int) -> bool:
        theirs = {"proposal_id": event.proposal_id, "user_id": event.facts["user_id"], "duty": duty}
        return db.session.scalar(select(Assignment.id).filter_by(**theirs).limit(1)) is not None

    return was


def _teams() -> Iterator[NoticeRule]:
    yield NoticeRule(
        Tag.TEAM_INVITED,
        Group.PERSON,
        INVITED_TO_TEAM,
        HOME,
        only=_invitee,
        detail=_inviter,
        is_on_home=True,
    )
    yield NoticeRule(Tag.TEAM_ACCEPTED, PI, "Your invitation to the team was accepted", Page.TEAM)
    yield NoticeRule(
        Tag.TEAM_ACCEPTED, OFFICERS, "Someone asked to join the team", Page.TEAM, tasks=(Page.TEAM,)
    )
    yield NoticeRule(Tag.TEAM_DECLINED, PI, "Your invitation to the team was declined", Page.TEAM)
    yield NoticeRule(
        Tag.ACCOUNT_REQUESTED,
        Group.OFFICERS,
        "An account was requested for a collaborator",
        "people.index",
        is_on_home=True,
    )
    yield NoticeRule(
        Tag.TEAM_ACCOUNT_REFUSED, PI, "A collaborator was not given an account", Page.HISTORY
    )
    yield NoticeRule(Tag.TEAM_REMOVED, TEAM, "Someone was removed from the team", Page.HISTORY)
    yield NoticeRule(
        Tag.TEAM_ADDITION_ANSWERED, TEAM, "An officer answered a request to join", Page.HISTORY
    )
    yield NoticeRule(Tag.TEAM_PI_REPLACED, PI, "You are now the PI", Page.OVERVIEW)
    yield from notify((TEAM, CHAIR), Tag.TEAM_PI_REPLACED, "The PI was replaced", Page.HISTORY)
    yield NoticeRule(
        Tag.TEAM_PI_REPLACED,
        Group.PERSON,
        "You are no longer the PI of a proposal",
        HOME,
        only=named_in("former_id"),
        detail=_reference,
    )


def _assignments() -> Iterator[NoticeRule]:
    scoring, reading = (Page.SCORING,), (Page.REVIEW, Page.AWARD)
    for duty, recipients, words, page, tasks in (
        (Duty.MERIT_REVIEWER, MERIT_REVIEWERS, "You are asked to score it", Page.SCORING, scoring),
        (Duty.READER, READERS, "You are asked to be a reader", Page.OVERVIEW, reading),
        (Duty.CHAIR, CHAIR, "You are asked to stand in as chair", Page.OVERVIEW, ()),
        (Duty.OFFICER, OFFICERS, "You are asked to stand in as officer", Page.OVERVIEW, ()),
    ):
        yield NoticeRule(
            Tag.ASSIGNMENT_MADE,
            recipients,
            words,
            page,
            facts={"duty": duty},
            only=named_in(),
            tasks=tasks,
        )
    yield NoticeRule(
        Tag.ASSIGNMENT_ENDED, Right.SEE_TITLE, "Your assignment has ended", HOME, only=named_in()
    )
    for recipients in (OFFICERS, CHAIR):
        yield NoticeRule(
            Tag.CONFLICT_DECLARED,
            recipients,
            "A conflict came to light late",
            Page.CONFLICTS,
            facts={"is_late": True},
        )
    for recipients, duty, who, page in (
        (OFFICERS, Duty.MERIT_REVIEWER, "A merit reviewer", Page.MERIT),
        (CHAIR, Duty.READER, "A reader", Page.READERS),
        (OFFICERS, Duty.CHAIR, "The stand-in chair", Page.CONFLICTS),
    ):
        words = f"{who} has a conflict"
        yield NoticeRule(
            Tag.CONFLICT_DECLARED, recipients, words, page, provided=_was_assigned(duty)
        )
        words, facts = f"{who} has declined to serve", {"duty": duty, "is_declined": True}
        yield NoticeRule(Tag.ASSIGNMENT_ENDED, recipients, words, page, facts=facts)


NOTICES = [*_teams(), *_assignments()]
