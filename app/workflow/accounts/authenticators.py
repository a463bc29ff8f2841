"""The second step of signing in: a code from an authenticator app (TOTP), or a recovery code."""

import secrets

from sqlalchemy import select

from app.errors import Forbidden, InputError, Refusal
from app.models.accounts import Office, SignInPolicy, User
from app.services.database import db, operation
from app.services.digests import digest_of
from app.workflow.accounts import totp
from app.workflow.accounts.attempts import attempt, forget_failures
from app.workflow.accounts.offices import account_to_manage
from app.workflow.accounts.passwords import confirm_password
from app.workflow.accounts.sessions import STAFF_NEED_AUTHENTICATOR, end_sessions, shut_out_everyone
from app.workflow.core.access import require_office
from app.workflow.core.history import record_event
from app.workflow.core.tags import Tag

RECOVERY_CODES = 8
# No two of these look alike. Sixteen are too many to find from a digest, so none needs a slow hash.
_RECOVERY_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"
_WRONG_CODE = "That code is wrong, or has been used. Wait for the next one, and try again."


def set_up(actor: User, password: str, secret: str, code: str) -> list[str]:
    """Returns the recovery codes, which can never be shown again."""
    confirm_password(actor, password)
    if (counter := totp.step_of(totp.decrypt(secret), code, after=None)) is None:
        raise InputError(_WRONG_CODE, field="code")
    return _store_secret(actor, secret, counter)


@operation
def _store_secret(actor: User, secret: str, counter: int) -> list[str]:
    if actor.totp_secret:
        raise Refusal("You have an authenticator already.")
    actor.totp_secret, actor.totp_counter = secret, counter
    record_event(actor, None, Tag.ACCOUNT_AUTHENTICATOR_ADDED, "Set up an authenticator")
    return _new_recovery_codes(actor)


def check_code(actor: User, code: str) -> bool:
    """Use up a code of either kind. Returns whether it was a recovery code."""
    digest = _recovery_digest(code)
    is_recovery = digest in actor.recovery_digests
    assert actor.totp_secret
    key = totp.decrypt(actor.totp_secret)

    def use_up() -> bool:
        if digest in actor.recovery_digests:
            actor.recovery_digests = [each for each in actor.recovery_digests if each != digest]
            record_event(actor, None, Tag.ACCOUNT_RECOVERY_CODE_USED, "Used a recovery code")
            return True
        if (counter := totp.step_of(key, code, after=actor.totp_counter)) is None:
            return False
        actor.totp_counter = counter
        return True

    if not attempt(_target(actor), use_up):
        raise InputError(_WRONG_CODE, field="code")
    return is_recovery


def renew_recovery_codes(actor: User, password: str) -> list[str]:
    confirm_password(actor, password)
    return _renew_recovery_codes(actor)


@operation
def _renew_recovery_codes(actor: User) -> list[str]:
    _require_authenticator(actor)
    record_event(actor, None, Tag.ACCOUNT_RECOVERY_CODES_RENEWED, "Made new recovery codes")
    return _new_recovery_codes(actor)


def remove(actor: User, password: str) -> None:
    confirm_password(actor, password)
    _remove(actor)


@operation
def _remove(actor: User) -> None:
    _require_authenticator(actor)
    forget_authenticator(actor)
    # A session that was waiting for a code must not be let in now.
    end_sessions(actor)
    record_event(actor, None, Tag.ACCOUNT_AUTHENTICATOR_REMOVED, "Removed their authenticator")


@operation
def reset(actor: User | None, user_id: int) -> None:
    """For someone who has lost their phone and their recovery codes."""
    user = account_to_manage(actor, user_id, "reset an authenticator")
    if actor and actor.id == user.id:
        raise Forbidden("Remove your own authenticator from your account's page.")
    _require_authenticator(user)
    forget_authenticator(user)
    shut_out_everyone(user)
    summary = f"Reset the authenticator of {user.email}"
    record_event(actor, None, Tag.ACCOUNT_AUTHENTICATOR_RESET, summary, user_id=user.id)


def forget_authenticator(user: User) -> None:
    user.totp_secret, user.totp_counter, user.recovery_digests = None, None, []
    forget_failures(_target(user))


def is_required_of_staff() -> bool:
    return bool(db.session.scalar(select(STAFF_NEED_AUTHENTICATOR)))


@operation
def require_of_staff(actor: User, *, required: bool) -> None:
    require_office(actor, Office.ADMIN)
    if required == is_required_of_staff():
        return
    db.session.merge(SignInPolicy(id=1, staff_need_authenticator=required))
    summary = f"{'Required' if required else 'Stopped requiring'} an authenticator of staff"
    record_event(actor, None, Tag.ACCOUNT_POLICY_SET, summary, required=required)


def _require_authenticator(user: User) -> None:
    if not user.totp_secret:
        raise Refusal(f"{user.name} has no authenticator.")


def _new_recovery_codes(user: User) -> list[str]:
    codes = [
        "-".join("".join(secrets.choice(_RECOVERY_ALPHABET) for _ in range(4)) for _ in range(4))
        for _ in range(RECOVERY_CODES)
    ]
    user.recovery_digests = [_recovery_digest(code) for code in codes]
    return codes


def _recovery_digest(code: str) -> str:
    return digest_of("".join(filter(str.isalnum, code.lower())))


def _target(user: User) -> str:
    return f"code {user.id}"
