"""Checking and changing passwords. Hashing is slow, and is never done under the write lock."""

import hmac
import unicodedata
from base64 import b64encode
from collections.abc import Mapping
from typing import Any

from flask import current_app
from sqlalchemy import select

from app.errors import InputError, Refusal
from app.models.accounts import NO_PASSWORD, User
from app.services.application import current_settings
from app.services.database import db, operation, release_connection
from app.services.keys import read_key
from app.services.limiters import Limiter
from app.services.processes import BACKGROUND, KeptChild, Limits
from app.workflow.accounts.attempts import attempt, refuse_if_spent
from app.workflow.accounts.people import normal_email
from app.workflow.accounts.sessions import end_sessions, withdraw_links
from app.workflow.core.history import record_event
from app.workflow.core.tags import Tag

MIN_LENGTH, MAX_LENGTH = 10, 128
# A hash takes 64 MB and four threads, so they run one at a time, and yield to people's saves.
_hashing = Limiter(at_once=1, waiting=120, seconds=150)
# Niceness counts for each thread. At this one, the four together get about an awaited job's share.
_child = KeptChild(BACKGROUND)
_LIMITS = Limits(seconds=60, megabytes=1024, advice="Try again in a minute.")


def normal_password(password: str) -> str:
    """Keyboards differ in how they encode the same accented letter."""
    return unicodedata.normalize("NFKD", password)


def hash_password(password: str) -> str:
    # Only tests lower the cost.
    return str(_argon2("hash_of", password, current_app.config.get("ARGON2_COST", {})))


def authenticate(address: str, password: str, known_browser: Mapping[str, str]) -> User:
    """The answer, the limit and the time taken are the same whether or not there is an account.

    `known_browser` has a name for this browser under the session key of each account that it was
    used for. Its tries are counted apart, so a stranger's guesses cannot shut its owner out.
    """
    email = normal_email(address)
    user = db.session.scalar(select(User).filter_by(email=email))
    target = known_browser.get(user.session_key, user.session_key) if user else email
    if not _is_password(user, password, f"password {target}") or user is None:
        raise Refusal("That address and password do not match.")
    return user


def confirm_password(actor: User, password: str) -> None:
    """For a step that someone who finds an open session must not be able to take."""
    if actor.uses_single_sign_on:
        raise Refusal("You sign in by single sign-on, and have no password here.")
    if not _is_password(actor, password, f"confirmation {actor.session_key}"):
        raise InputError("That is not your password.", field="password")


def change_password(actor: User, current: str, new: str) -> None:
    session_key = actor.session_key
    confirm_password(actor, current)
    _store_password(actor, session_key, hash_password(new))


@operation
def _store_password(actor: User, session_key: str, password_hash: str) -> None:
    if actor.session_key != session_key:
        raise Refusal("Your session has ended. Sign in again.")
    actor.password = password_hash
    end_sessions(actor)
    withdraw_links(actor)
    record_event(actor, None, Tag.ACCOUNT_PASSWORD_CHANGED, "Changed their password")


def _is_password(user: User | None, password: str, target: str) -> bool:
    refuse_if_spent(target)
    stored = user.password if user and user.active and not user.uses_single_sign_on else None
    if user is None or stored is None or stored == NO_PASSWORD:
        hash_password(password)
        return attempt(target, lambda: False)
    matches = _argon2("matches", password, stored)
    # The password may have been replaced while it was being hashed.
    return attempt(target, lambda: matches and user.password == stored)


def _argon2(function: str, password: str, argument: object) -> Any:
    with _hashing.turn(release_connection):
        name = f"app.services.hashing:{function}"
        return _child.run(name, _keyed(password), argument, limits=_LIMITS)


def _keyed(password: str) -> bytes:
    """Without the key, a stolen database is no use for guessing. Stored hashes fix this form."""
    key = read_key(current_settings(), "password")
    return b64encode(hmac.digest(key.encode(), normal_password(password).encode(), "sha512"))
