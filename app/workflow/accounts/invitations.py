"""Accounts: the first one, invitations, and the one-time links that set a password."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import delete, select

from app.errors import Forbidden, InputError, Refusal
from app.models.accounts import Invitation, Office, User
from app.models.base import now
from app.models.core import Mail, MailPurpose
from app.services.application import current_settings
from app.services.database import db, lock_name, operation
from app.services.digests import digest_of
from app.text import clean_line
from app.workflow.accounts.domains import is_at_allowed_domain
from app.workflow.accounts.offices import can_manage_accounts, set_offices
from app.workflow.accounts.people import (
    can_anyone_sign_in,
    find_user,
    normal_email,
)
from app.workflow.accounts.sessions import shut_out_everyone, withdraw_links
from app.workflow.core.access import require_office
from app.workflow.core.history import record_event
from app.workflow.core.outbox import is_mail_on, post
from app.workflow.core.tags import Tag

INVITATION_LIFE = timedelta(days=14)


@dataclass(frozen=True)
class Invited:
    user: User
    # Set when the inviter has to pass the link on. It can never be shown again.
    link: str | None
    is_mailed: bool = False


@operation
def first_account_link() -> str | None:
    """A link that makes the first account, while nobody can sign in."""
    if can_anyone_sign_in():
        return None
    db.session.execute(delete(Invitation).filter_by(user_id=None, email=None))
    return new_link(INVITATION_LIFE)


def find_or_invite(actor: User, email: str, name: str) -> Invited:
    """For a chair or a stand-in too, who may name someone but must not make an account."""
    if user := find_user(email):
        return Invited(user, None)
    if not actor.is_officer:
        message = "This address has no account yet. Ask an officer to invite them."
        raise InputError(message, field="email")
    return invite(actor, email, name)


@operation
def invite(
    actor: User | None, email: str, name: str, offices: frozenset[Office] = frozenset()
) -> Invited:
    """Make an account, unless there is one. With no actor, it is the server's operator."""
    if actor:
        require_office(actor, Office.ADMIN, Office.OFFICER)
    lock_name("accounts")
    if existing := find_user(email):
        return Invited(existing, None)
    if not (name := clean_line(name)):
        raise InputError("This address has no account yet, so a name is needed.", field="name")
    user = User(email=normal_email(email), name=name, inviter_id=actor.id if actor else None)
    db.session.add(user)
    db.session.flush()
    record_event(actor, None, Tag.ACCOUNT_INVITED, f"Invited {user.email}", user_id=user.id)
    if offices:
        set_offices(actor, user.id, offices)
    return invite_again(actor, user.id)


@operation
def change_offices(actor: User | None, user_id: int, offices: frozenset[Office]) -> Invited | None:
    """A new role ends an invitee's link. If it has, they are invited again."""
    live = select(Invitation.id).filter_by(user_id=user_id).where(Invitation.expires_at > now())
    had_link = db.session.scalar(live)
    set_offices(actor, user_id, offices)
    return invite_again(actor, user_id) if had_link and not db.session.scalar(live) else None


def can_invite_again(actor: User, user: User) -> bool:
    return not user.offices or can_manage_accounts(actor)


@operation
def invite_again(actor: User | None, user_id: int) -> Invited:
    link = issue_password_link(actor, user_id)
    return Invited(db.session.get_one(User, user_id), link, is_mailed=link is None)


@operation
def issue_password_link(actor: User | None, user_id: int) -> str | None:
    """Whoever holds the link can take the account, so only the operator gets one for any.

    With mail on, nobody else sees one: it goes to the account's owner, and None is returned.
    """
    if actor:
        require_office(actor, Office.ADMIN, Office.OFFICER)
    user = db.session.get_one(User, user_id)
    if user.uses_single_sign_on:
        raise Refusal(f"{user.email} signs in by single sign-on. Run `esr users unlink` first.")
    if not user.active:
        raise Refusal(f"The account of {user.email} is deactivated.")
    if actor and user.password:
        raise Refusal(f"{user.name} has already chosen a password.")
    if actor and not can_invite_again(actor, user):
        raise Forbidden("Only an admin can invite a member of staff again.")
    withdraw_links(user)
    return hand_out_links(actor, {user.email: user.id}).get(user.email)


def hand_out_links(actor: User | None, ids: Mapping[str, int]) -> dict[str, str]:
    """Given ids by address, have each mailed a link, or return links by address to be passed on."""
    is_mailed = actor is not None and is_mail_on()
    tag, verb = Tag.ACCOUNT_LINK_SHOWN, "Was shown a link to the account of"
    if is_mailed:
        tag, verb = Tag.ACCOUNT_LINK_MAILED, "Had an invitation mailed to"
    for email, user_id in ids.items():
        record_event(actor, None, tag, f"{verb} {email}", user_id=user_id)
    if is_mailed:
        post(*(Mail(purpose=MailPurpose.INVITATION, address=email) for email in ids))
        return {}
    return {email: new_link(INVITATION_LIFE, user_id=user_id) for email, user_id in ids.items()}


def new_link(life: timedelta, *, user_id: int | None = None, email: str | None = None) -> str:
    """For an account, for an address that has none, or with neither for the first account."""
    token = secrets.token_urlsafe(32)
    db.session.add(
        Invitation(
            token_digest=digest_of(token), user_id=user_id, email=email, expires_at=now() + life
        )
    )
    return current_settings().link(f"/welcome/{token}")


def find_invitation(token: str) -> Invitation | None:
    invitation = db.session.scalar(select(Invitation).filter_by(token_digest=digest_of(token)))
    return invitation if invitation and _still_holds(invitation) else None


def _still_holds(invitation: Invitation) -> bool:
    if invitation.expires_at < now():
        return False
    if user := invitation.user:
        return user.active and not user.uses_single_sign_on
    if invitation.email:
        return is_at_allowed_domain(invitation.email) and find_user(invitation.email) is None
    return not can_anyone_sign_in()


@operation
def accept_invitation(token: str, *, name: str, password_hash: str, email: str = "") -> User:
    """The password comes hashed, because hashing is too slow to do under the write lock."""
    lock_name("accounts")
    invitation = find_invitation(token)
    if invitation is None:
        raise Refusal("This link has been used already, or has expired.")
    user = invitation.user or _newcomer(invitation, email)
    summary = "Registered, and chose a password" if invitation.email else "Chose a password"
    is_reset = bool(user.password)
    user.name, user.password = name, password_hash
    db.session.add(user)
    db.session.delete(invitation)
    db.session.flush()
    shut_out_everyone(user)
    record_event(user, None, Tag.ACCOUNT_PASSWORD_CHOSEN, summary, is_reset=is_reset)
    return user


def _newcomer(invitation: Invitation, typed_email: str) -> User:
    if invitation.email:
        return User(email=invitation.email)
    first = find_user(typed_email) or User(email=normal_email(typed_email))
    first.offices = first.offices | {Office.ADMIN, Office.OFFICER}
    return first
