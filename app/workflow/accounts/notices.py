"""Who is told what about an account."""

from collections.abc import Iterator

from app.workflow.core.history.events import NewEvent
from app.workflow.core.notices import HOME, Group, NoticeRule, named_in, summary_detail
from app.workflow.core.tags import Tag

# Where the notices about an account's ways in lead. They are mailed even once they are read.
SECURITY_PAGE = "account.profile"
ROLES_CHANGED = "Your roles have changed"


def _owner(event: NewEvent) -> int | None:
    return named_in()(event) or event.actor_id


def _institution() -> Iterator[NoticeRule]:
    for tag, words in (
        (Tag.ACCOUNT_ROLES_SELF_GRANTED, "An admin has given themselves a role"),
        (Tag.ACCOUNT_DEACTIVATED, "An account was deactivated"),
    ):
        yield NoticeRule(
            tag,
            Group.OFFICERS,
            words,
            "people.person",
            detail=summary_detail,
            arguments={"user_id": "user_id"},
        )
    yield NoticeRule(
        Tag.ACCOUNT_ROLES_SET,
        Group.PERSON,
        ROLES_CHANGED,
        HOME,
        only=named_in(),
        detail=summary_detail,
    )


def _ways_in() -> Iterator[NoticeRule]:
    """Receipts, so that the owner learns of it if someone else has got into their account."""
    for tag, words in (
        (Tag.ACCOUNT_PASSWORD_CHANGED, "Your password was changed"),
        (Tag.ACCOUNT_AUTHENTICATOR_ADDED, "An authenticator was set up for your account"),
        (Tag.ACCOUNT_AUTHENTICATOR_REMOVED, "Your authenticator was removed"),
        (Tag.ACCOUNT_AUTHENTICATOR_RESET, "Your authenticator was reset"),
        (Tag.ACCOUNT_RECOVERY_CODE_USED, "One of your recovery codes was used"),
        (Tag.ACCOUNT_TOKEN_MADE, "An API token was made for your account"),
    ):
        yield NoticeRule(tag, Group.PERSON, words, SECURITY_PAGE, only=_owner, is_receipt=True)
    yield NoticeRule(
        Tag.ACCOUNT_PASSWORD_CHOSEN,
        Group.PERSON,
        "Your password was changed, with a reset link",
        SECURITY_PAGE,
        facts={"is_reset": True},
        only=_owner,
        is_receipt=True,
    )


NOTICES = [*_institution(), *_ways_in()]
