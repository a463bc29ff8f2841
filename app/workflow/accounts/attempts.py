"""The limit on wrong passwords and codes. Kept in the database, it counts across hosts."""

import hmac
from collections.abc import Callable
from datetime import timedelta
from math import ceil

from sqlalchemy import bindparam, delete, select

from app.errors import Refusal
from app.models.accounts import FailedSignIn
from app.models.base import now
from app.services import locks
from app.services.application import current_settings
from app.services.database import db, transaction
from app.services.keys import read_key

MAX_FAILURES = 10
WINDOW = timedelta(minutes=15)
_MINUTE = timedelta(minutes=1)
_TENTH_LAST = (
    select(FailedSignIn.failed_at)
    .filter_by(target_digest=bindparam("digest"))
    .order_by(FailedSignIn.failed_at.desc())
    .offset(MAX_FAILURES - 1)
    .limit(1)
)


class TooManyAttempts(Refusal):
    def __init__(self, wait: timedelta) -> None:
        minutes = ceil(wait / _MINUTE)
        super().__init__(
            f"That makes too many wrong tries: the limit is {MAX_FAILURES} in "
            f"{WINDOW // _MINUTE} minutes. Try again in {minutes} minute{'s' * (minutes != 1)}."
        )
        self.wait = wait


def refuse_if_spent(target: str) -> None:
    tenth_last = db.session.scalar(_TENTH_LAST, {"digest": _digest(target)})
    if tenth_last and (wait := tenth_last + WINDOW - now()) > timedelta(0):
        raise TooManyAttempts(wait)


def attempt(target: str, is_right: Callable[[], bool]) -> bool:
    """Judge one guess. Guesses take turns, so that sending many at once gains nothing.

    `is_right` runs under a lock and must be quick. Call this outside any transaction,
    whose rollback would forget the failure.
    """
    with transaction(locks.on_name(f"attempts {_digest(target)}")):
        refuse_if_spent(target)
        if is_right():
            return True
        db.session.execute(delete(FailedSignIn).where(FailedSignIn.failed_at < now() - WINDOW))
        db.session.add(FailedSignIn(target_digest=_digest(target)))
    return False


def forget_failures(target: str) -> None:
    db.session.execute(delete(FailedSignIn).filter_by(target_digest=_digest(target)))


def _digest(target: str) -> str:
    key = read_key(current_settings(), "password")
    return hmac.new(key.encode(), target.encode(), "sha256").hexdigest()
