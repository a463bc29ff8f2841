"""People's accounts: finding them, their profiles, closing them and opening them again."""

from email_validator import EmailNotValidError, validate_email
from sqlalchemy import ColumnElement, and_, or_, select, true

from app.errors import InputError, NotFound, Refusal
from app.models.accounts import Office, User
from app.models.folding import folded
from app.services.database import db, lock_name, operation
from app.workflow.accounts.offices import account_to_manage, keep_an_admin_besides
from app.workflow.accounts.sessions import shut_out_everyone
from app.workflow.core.access import require_office
from app.workflow.core.history import record_event
from app.workflow.core.tags import Tag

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
    record_event(actor, None, Tag.ACCOUNT_DEACTIVATED, f"Deactivated {user.email}", user_id=user.id)


@operation
def reactivate(actor: User | None, user_id: int) -> None:
    user = account_to_manage(actor, user_id, "reactivate an account")
    if user.active:
        raise Refusal(f"{user.name} is not deactivated.")
    user.active = True
    record_event(actor, None, Tag.ACCOUNT_REACTIVATED, f"Reactivated {user.email}", user_id=user.id)


@operation
def set_email(user_id: int, address: str) -> None:
    """For the server's operator alone, since whoever has the address can get the account."""
    user, email = account_to_manage(None, user_id, "change an address"), normal_email(address)
    lock_name("accounts")
    if find_user(email):
        raise InputError(f"{email} has an account already.")
    summary = f"Changed the address of {user.email} to {email}"
    user.email = email
    shut_out_everyone(user)
    record_event(None, None, Tag.ACCOUNT_EMAIL_CHANGED, summary, user_id=user.id)


def normal_email(address: str) -> str:
    try:
        return validate_email(address.strip(), check_deliverability=False).normalized.lower()
    except EmailNotValidError as error:
        raise InputError(f"“{address}” is not an email address. {error}", field="email") from error


def find_user(address: str) -> User | None:
    return db.session.scalar(select(User).filter_by(email=normal_email(address)))


def get_person(actor: User, user_id: int) -> User:
    require_office(actor, Office.ADMIN, Office.OFFICER)
    if (user := db.session.get(User, user_id)) is None:
        raise NotFound
    return user


def can_anyone_sign_in() -> bool:
    """Whoever has joined has a value for a password, even if they use single sign-on."""
    return bool(db.session.scalar(select(User.id).where(User.password.is_not(None)).limit(1)))


@operation
def update_profile(actor: User, *, name: str, department: str, expertise: str) -> None:
    actor.name, actor.department, actor.expertise = name, department, expertise
    record_event(actor, None, Tag.ACCOUNT_PROFILE_CHANGED, "Changed their profile")
