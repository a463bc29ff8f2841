"""Making, recognising and revoking API tokens. Only their digests are stored."""

import secrets
from collections.abc import Collection
from datetime import timedelta

from sqlalchemy import bindparam, select
from sqlalchemy.orm import joinedload

from app.errors import InputError, NotFound
from app.models.accounts import Scope, Token, User
from app.models.base import now
from app.services import locks
from app.services.database import db, operation, transaction
from app.services.digests import digest_of
from app.workflow.core.history import record_event
from app.workflow.core.tags import Tag

# Lets a scanner of source code recognise a token that was committed by mistake.
_PREFIX = "esr_"
# Noting every use would make each read a write.
_USE_NOTED_EVERY = timedelta(hours=1)
_BY_DIGEST = (
    select(Token)
    .where(Token.digest == bindparam("digest"))
    .options(joinedload(Token.user, innerjoin=True))
)


def tokens_of(user: User) -> list[Token]:
    """Newest first, with those that have expired but not those that were revoked."""
    kept = select(Token).filter_by(user_id=user.id, revoked_at=None)
    return list(db.session.scalars(kept.order_by(Token.id.desc())))


@operation
def create_token(actor: User, name: str, scopes: Collection[Scope], life: timedelta) -> str:
    """Returns the secret, which can never be shown again."""
    if not scopes:
        raise InputError("Choose what the token may do.", field="scopes")
    if any(token.name == name for token in tokens_of(actor)):
        message = "You have a token of this name. Revoke it first, or choose another name."
        raise InputError(message, field="name")
    secret = _PREFIX + secrets.token_urlsafe(32)
    token = Token(
        user_id=actor.id,
        name=name,
        digest=digest_of(secret),
        scopes=sorted(scopes),
        expires_at=now() + life,
    )
    db.session.add(token)
    summary = f"Made the API token “{name}”"
    record_event(actor, None, Tag.ACCOUNT_TOKEN_MADE, summary, scopes=token.scopes)
    return secret


@operation
def revoke_token(actor: User, token_id: int) -> Token:
    token = db.session.get(Token, token_id)
    if token is None or token.user_id != actor.id:
        raise NotFound
    if token.revoked_at is None:
        token.revoked_at = now()
        summary = f"Revoked the API token “{token.name}”"
        record_event(actor, None, Tag.ACCOUNT_TOKEN_REVOKED, summary)
    return token


def revoke_all(user: User) -> None:
    """As part of an operation that records why."""
    for token in tokens_of(user):
        token.revoked_at = now()


def recognise(secret: str) -> Token | None:
    token = db.session.scalar(_BY_DIGEST, {"digest": digest_of(secret)})
    if token is None or not token.is_valid or not token.user.active:
        return None
    if token.used_at is None or now() - token.used_at > _USE_NOTED_EVERY:
        with transaction(locks.on_name(f"token {token.id}")):
            token.used_at = now()
    return token
