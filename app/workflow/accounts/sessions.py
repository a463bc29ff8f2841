"""Whether a session lets someone in. This is asked afresh on every request."""

import time
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum, auto
from uuid import uuid4

from sqlalchemy import bindparam, delete, exists, select

from app.models.accounts import Invitation, SignInPolicy, SignOut, User
from app.services import locks
from app.services.database import db, transaction
from app.workflow.accounts.tokens import revoke_all

SESSION_LIFE = timedelta(hours=12)
# A sign-out is kept this much longer than its session, which a slower host may still take as live.
_SLOW_CLOCK = timedelta(hours=1)

STAFF_NEED_AUTHENTICATOR = exists().where(SignInPolicy.staff_need_authenticator)
_HOLDER = select(User, STAFF_NEED_AUTHENTICATOR).where(
    User.session_key == bindparam("session_key"),
    User.active,
    ~exists().where(SignOut.user_id == User.id, SignOut.began_at == bindparam("began_at")),
)


class Proof(StrEnum):
    """What a session has shown, beyond a password or a link."""

    CODE = auto()
    SINGLE_SIGN_ON = auto()


class Step(StrEnum):
    ENTER_CODE = auto()
    SET_UP_AUTHENTICATOR = auto()


@dataclass(frozen=True)
class SessionState:
    user: User
    # Until they have done this, they are not signed in.
    owes: Step | None = None


def session_state(session_key: str, began_at: float, proof: str | None) -> SessionState | None:
    """The second step is owed by the session, so no way of starting one can get around it."""
    if began_at < _oldest_live_beginning():
        return None
    row = db.session.execute(_HOLDER, {"session_key": session_key, "began_at": began_at}).first()
    if row is None:
        return None
    user, staff_need_authenticator = row
    if user.uses_single_sign_on:
        return SessionState(user) if proof == Proof.SINGLE_SIGN_ON else None
    if user.totp_secret:
        return SessionState(user, None if proof == Proof.CODE else Step.ENTER_CODE)
    if staff_need_authenticator and user.offices:
        return SessionState(user, Step.SET_UP_AUTHENTICATOR)
    return SessionState(user)


def sign_out(actor: User, began_at: float) -> None:
    forgotten = SignOut.began_at < _oldest_live_beginning() - _SLOW_CLOCK.total_seconds()
    with transaction(locks.on_name("sign-outs")):
        db.session.execute(delete(SignOut).where(forgotten))
        db.session.merge(SignOut(user_id=actor.id, began_at=began_at))


def end_sessions(user: User) -> None:
    user.session_key = uuid4().hex


def withdraw_links(user: User) -> None:
    db.session.execute(delete(Invitation).where(Invitation.user_id == user.id))


def shut_out_everyone(user: User) -> None:
    """End whatever was got by holding the account: sessions, links and API tokens."""
    end_sessions(user)
    withdraw_links(user)
    revoke_all(user)


def _oldest_live_beginning() -> float:
    return time.time() - SESSION_LIFE.total_seconds()
