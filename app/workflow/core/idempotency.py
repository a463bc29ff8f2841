"""Carrying out a request once, however many times it arrives."""

from collections.abc import Callable
from datetime import timedelta

from sqlalchemy import delete

from app.models.accounts import User
from app.models.base import now
from app.models.core import HandledRequest
from app.services.database import db, operation, transaction
from app.services.digests import digest_of

_REMEMBERED = timedelta(days=90)


def once[T](actor: User, request_key: str, action: Callable[[], str | T]) -> str | T:
    """Run the action in one transaction and return its answer, or return its earlier answer.

    Only an answer that is text is remembered.
    """
    key = digest_of(f"{actor.id}\n{request_key}")
    with transaction():
        if handled := db.session.get(HandledRequest, key):
            return handled.answer
        answer = action()
        if isinstance(answer, str):
            db.session.add(HandledRequest(key=key, answer=answer))
    return answer


@operation
def forget_old_requests() -> None:
    db.session.execute(
        delete(HandledRequest).where(HandledRequest.created_at < now() - _REMEMBERED)
    )
