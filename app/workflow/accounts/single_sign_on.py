"""Whose account it is, once the institution's provider has said who someone is."""

from dataclasses import dataclass

from sqlalchemy import select

from app.errors import Forbidden, Refusal
from app.models.accounts import NO_PASSWORD, User
from app.services import locks
from app.services.application import current_settings
from app.services.database import db, operation, transaction
from app.workflow.accounts.authenticators import forget_authenticator
from app.workflow.accounts.claims import ASK_THE_OFFICE, Claims
from app.workflow.accounts.domains import is_at_allowed_domain
from app.workflow.accounts.people import can_anyone_sign_in, find_user
from app.workflow.accounts.sessions import shut_out_everyone
from app.workflow.core.history import record_event
from app.workflow.core.tags import Tag


@dataclass(frozen=True)
class Admitted:
    user: User
    lost_password: bool = False


def admit(claims: Claims) -> Admitted:
    """Most sign-ins change nothing, and wait for no lock."""
    user = _linked_user(claims)
    if user and user.active and user.email == claims.email:
        return Admitted(user)
    with transaction(locks.on_name("accounts")):
        return _bring_up_to_date(claims)


def _linked_user(claims: Claims) -> User | None:
    linked = select(User).filter_by(oidc_issuer=claims.issuer, oidc_subject=claims.subject)
    return db.session.scalar(linked)


def _bring_up_to_date(claims: Claims) -> Admitted:
    email = claims.email
    user = _linked_user(claims) or find_user(email) or _create(email)
    if not user.active:
        raise Forbidden(f"Your account here has been deactivated. {ASK_THE_OFFICE}")
    if (user.oidc_issuer, user.oidc_subject) != (claims.issuer, claims.subject):
        return _link(user, claims)
    if user.email != email and find_user(email) is None:
        summary = f"Changed their address from {user.email} to {email}, by single sign-on"
        record_event(user, None, Tag.ACCOUNT_EMAIL_CHANGED, summary, user_id=user.id)
        user.email = email
    return Admitted(user)


@operation
def unlink(user_id: int) -> None:
    """For the server's operator alone: it is the first half of taking an account."""
    user = db.session.get_one(User, user_id)
    if not user.uses_single_sign_on:
        raise Refusal(f"{user.email} does not use single sign-on.")
    user.oidc_issuer = user.oidc_subject = None
    shut_out_everyone(user)
    summary = f"Unlinked {user.email} from single sign-on"
    record_event(None, None, Tag.ACCOUNT_UNLINKED, summary, user_id=user.id)


def _create(email: str) -> User:
    if not is_at_allowed_domain(email):
        raise Forbidden(f"{email} has no account here, and needs an invitation. {ASK_THE_OFFICE}")
    if not can_anyone_sign_in():
        # An applicant's account would end the link that makes the first admin.
        raise Forbidden(f"This site is not open yet. {ASK_THE_OFFICE}")
    user = User(email=email, name=email.partition("@")[0])
    db.session.add(user)
    db.session.flush()
    return user


def _link(user: User, claims: Claims) -> Admitted:
    """Anyone who saw an invitation may have used it, so every earlier way in is closed."""
    if user.oidc_issuer == claims.issuer:
        message = f"The account of {user.email} belongs to an earlier holder of it."
        raise Forbidden(f"{message} {ASK_THE_OFFICE}")
    had_password = user.password not in (None, NO_PASSWORD)
    is_outsider = current_settings().allowed_domains and not is_at_allowed_domain(user.email)
    if had_password and is_outsider:
        raise Forbidden(f"{user.email} is not at the institution. Sign in with your password.")
    user.oidc_issuer, user.oidc_subject = claims.issuer, claims.subject
    user.name, user.password = claims.name or user.name, NO_PASSWORD
    forget_authenticator(user)
    shut_out_everyone(user)
    summary = f"First signed in by single sign-on, as {user.email}"
    if had_password:
        summary += ", which ended the account's password"
    record_event(user, None, Tag.ACCOUNT_LINKED, summary, user_id=user.id)
    return Admitted(user, had_password)
