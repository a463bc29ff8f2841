"""Finding people's accounts, closing them and opening them again."""

from sqlalchemy import ColumnElement, and_, or_, select, true

from app.errors import InputError, Refusal
from app.models.accounts import Office, User
from app.models.folding import folded
from app.services.database import db, operation
from app.workflow.access import require_office
from app.workflow.accounts import find_user, normal_email
from app.workflow.history import record_event
from app.workflow.offices import account_to_manage, keep_an_admin_besides
from app.workflow.security.sessions import shut_out_everyone

PAGE_SIZE = 50

GROUPS: dict[str, ColumnElement[bool]] = {
    "everyone": true(),
    "staff": User.active & or_(*(getattr(User, f"is_{office}") for office in Office)),
    "invited": User.active & User.password.is_(None),
    "deactivated": ~User.active,
}
_BY_NAME = select(User).order_by(User.folded_name, User.id)


def find_people(actor: User, words: str, group: str, page: int) -> tuple[list[User], bool]:
    """A page of them by name, and whether there is more."""
    require_office(actor, Office.ADMIN, Office.OFFICER)
    matches = User.email.contains(words.lower(), autoescape=True)
    if parts := folded(words).split():
        matches |= and_(*(User.folded_name.contains(part) for part in parts))
    query = _BY_NAME.where(GROUPS[group], matches)
    found = db.session.scalars(query.offset((page - 1) * PAGE_SIZE).limit(PAGE_SIZE + 1)).all()
    return list(found[:PAGE_SIZE]), len(found) > PAGE_SIZE


def staff_for(actor: User) -> list[User]:
    require_office(actor, Office.ADMIN)
    return all_in("staff")


def all_in(group: str) -> list[User]:
    """For the server's operator."""
    return list(db.session.scalars(_BY_NAME.where(GROUPS[group])))


@operation
def deactivate(actor: User | None, user_id: int) -> None:
    """Their roles, work and history stay as they are, so that this can be undone."""
    user = account_to_manage(actor, user_id, "deactivate an account")
    if not user.active:
        raise Refusal(f"{user.name} is deactivated already.")
    keep_an_admin_besides(user)
    user.active = False
    shut_out_everyone(user)
    record_event(actor, None, "account.deactivated", f"Deactivated {user.email}", user_id=user.id)


@operation
def reactivate(actor: User | None, user_id: int) -> None:
    user = account_to_manage(actor, user_id, "reactivate an account")
    if user.active:
        raise Refusal(f"{user.name} is not deactivated.")
    user.active = True
    record_event(actor, None, "account.reactivated", f"Reactivated {user.email}", user_id=user.id)


@operation
def set_email(user_id: int, address: str) -> None:
    """For the server's operator alone, since whoever has the address can get the account."""
    user, email = account_to_manage(None, user_id, "change an address"), normal_email(address)
    if find_user(email):
        raise InputError(f"{email} has an account already.")
    summary = f"Changed the address of {user.email} to {email}"
    user.email = email
    shut_out_everyone(user)
    record_event(None, None, "account.email_changed", summary, user_id=user.id)
