"""Accounts: the first one, invitations, and the roles of the institution."""

import secrets
from dataclasses import dataclass
from datetime import timedelta

from email_validator import EmailNotValidError, validate_email
from sqlalchemy import delete, select

from app.errors import Forbidden, InputError, NotFound, Refusal
from app.models.accounts import Invitation, Office, User
from app.models.base import now
from app.services.application import current_settings
from app.services.database import db, operation
from app.services.digests import digest_of
from app.workflow.access import require_office
from app.workflow.history import record_event

INVITATION_LIFE = timedelta(days=14)


@dataclass(frozen=True)
class Invited:
    user: User
    # Set when the inviter has to pass the link on. It can never be shown again.
    link: str | None


def normal_email(address: str) -> str:
    try:
        return validate_email(address.strip(), check_deliverability=False).normalized.lower()
    except EmailNotValidError as error:
        raise InputError(f"“{address}” is not an email address. {error}", field="email") from error


def find_user(address: str) -> User | None:
    return db.session.scalar(select(User).filter_by(email=normal_email(address)))


def list_people(actor: User) -> list[User]:
    require_office(actor, Office.ADMIN, Office.OFFICER)
    return list(db.session.scalars(select(User).order_by(User.name, User.id)))


def get_person(actor: User, user_id: int) -> User:
    require_office(actor, Office.ADMIN, Office.OFFICER)
    if (user := db.session.get(User, user_id)) is None:
        raise NotFound
    return user


@operation
def first_account_link() -> str | None:
    """A link that makes the first account, while nobody can sign in."""
    if db.session.scalar(select(User.id).where(User.password.is_not(None)).limit(1)):
        return None
    return _issue_link(None)


@operation
def invite(
    actor: User | None, email: str, name: str, offices: frozenset[Office] = frozenset()
) -> Invited:
    """Make an account, unless there is one. With no actor, it is the server's operator."""
    if actor:
        require_office(actor, Office.ADMIN, Office.OFFICER)
    if existing := find_user(email):
        return Invited(existing, None)
    if not name.strip():
        raise InputError("This address has no account yet, so a name is needed.", field="name")
    user = User(email=normal_email(email), name=name.strip())
    db.session.add(user)
    db.session.flush()
    record_event(actor, None, "account.invited", f"Invited {user.email}", user_id=user.id)
    if offices:
        set_offices(actor, user.id, offices)
    return Invited(user, issue_password_link(actor, user.id))


@operation
def issue_password_link(actor: User | None, user_id: int) -> str:
    """Whoever holds the link can take the account, so only the operator gets one for any."""
    user = db.session.get_one(User, user_id)
    if actor:
        require_office(actor, Office.ADMIN, Office.OFFICER)
        if user.password:
            raise Refusal(f"{user.name} has already chosen a password.")
        if user.offices and not actor.is_admin:
            raise Forbidden("Only an admin can invite a member of staff again.")
    summary = f"Was shown a link to the account of {user.email}"
    record_event(actor, None, "account.link_shown", summary, user_id=user.id)
    return _issue_link(user)


def _issue_link(user: User | None) -> str:
    user_id = user.id if user else None
    token = secrets.token_urlsafe(32)
    db.session.execute(delete(Invitation).where(Invitation.user_id == user_id))
    db.session.add(
        Invitation(
            token_digest=digest_of(token), user_id=user_id, expires_at=now() + INVITATION_LIFE
        )
    )
    return current_settings().link(f"/welcome/{token}")


def find_invitation(token: str) -> Invitation | None:
    invitation = db.session.scalar(select(Invitation).filter_by(token_digest=digest_of(token)))
    if invitation is None or invitation.expires_at < now():
        return None
    return invitation if invitation.user is None or invitation.user.active else None


@operation
def accept_invitation(token: str, *, name: str, password_hash: str, email: str = "") -> User:
    """The password comes hashed, because hashing is too slow to do under the write lock."""
    invitation = find_invitation(token)
    if invitation is None:
        raise Refusal("This link has been used already, or has expired.")
    user = invitation.user or find_user(email) or User(email=normal_email(email))
    if invitation.user is None:
        user.offices = user.offices | {Office.ADMIN, Office.OFFICER}
    user.name, user.password = name, password_hash
    user.fs_uniquifier = secrets.token_hex(16)
    db.session.add(user)
    db.session.delete(invitation)
    db.session.flush()
    record_event(user, None, "account.password_chosen", "Chose a password")
    return user


@operation
def set_offices(actor: User | None, user_id: int, offices: frozenset[Office]) -> None:
    if actor and not actor.is_admin:
        raise Forbidden("Only an admin can give or take a role of the institution.")
    user = db.session.get_one(User, user_id)
    if offices == user.offices:
        return
    other_admins = select(User.id).where(User.is_admin, User.active, User.id != user.id)
    if user.is_admin and Office.ADMIN not in offices and not db.session.scalar(other_admins):
        raise Refusal(f"{user.name} is the only admin. Make someone else an admin first.")
    if not user.password:
        # Whoever saw the earlier link must not gain the new roles through it.
        db.session.execute(delete(Invitation).where(Invitation.user_id == user.id))
    user.offices = offices
    summary = f"Set the roles of {user.email} to: {', '.join(sorted(offices)) or 'none'}"
    record_event(actor, None, "account.roles_set", summary, user_id=user.id, roles=sorted(offices))


@operation
def update_profile(actor: User, *, name: str, department: str, expertise: str) -> None:
    actor.name, actor.department, actor.expertise = name, department, expertise
    record_event(actor, None, "account.profile_changed", "Changed their profile")
