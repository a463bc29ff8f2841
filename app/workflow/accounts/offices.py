"""Giving and taking the roles of the institution."""

from sqlalchemy import select

from app.errors import Forbidden, Refusal
from app.models.accounts import Office, User
from app.services.database import db, operation
from app.workflow.accounts.sessions import withdraw_links
from app.workflow.core.access import identity_of
from app.workflow.core.history import record_event
from app.workflow.core.tags import Tag


@operation
def set_offices(actor: User | None, user_id: int, offices: frozenset[Office]) -> None:
    """With no actor, it is the server's operator."""
    user = account_to_manage(actor, user_id, "give or take a role of the institution")
    if offices == user.offices:
        return
    if Office.ADMIN not in offices:
        keep_an_admin_besides(user)
    granted, roles = sorted(offices - user.offices), sorted(offices)
    if granted and not user.password:
        # Whoever saw the earlier link must not gain the new roles through it.
        withdraw_links(user)
    user.offices = offices
    if granted and actor and actor.id == user.id:
        tag = Tag.ACCOUNT_ROLES_SELF_GRANTED
        summary = f"Gave their own account, {user.email}, a new role: {', '.join(granted)}"
    else:
        tag = Tag.ACCOUNT_ROLES_SET
        summary = f"Set the roles of {user.email} to: {', '.join(roles) or 'none'}"
    record_event(actor, None, tag, summary, user_id=user.id, roles=roles, granted=granted)


def can_manage_accounts(actor: User) -> bool:
    return Office.ADMIN in identity_of(actor).offices


def account_to_manage(actor: User | None, user_id: int, action: str) -> User:
    if actor and not can_manage_accounts(actor):
        raise Forbidden(f"Only an admin can {action}.")
    return db.session.get_one(User, user_id)


def keep_an_admin_besides(user: User) -> None:
    if not (user.is_admin and user.active):
        return
    others = select(User.id).where(User.is_admin, User.active, User.id != user.id)
    if user.password:
        others = others.where(User.password.is_not(None))
    if not db.session.scalar(others):
        advice = "Make someone else an admin first, and let them sign in."
        raise Refusal(f"{user.name} is the only admin. {advice}")
