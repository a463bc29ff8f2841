"""Registering and resetting a password, by a link that is mailed to the address.

A request never looks for an account, so neither its answer nor its time can tell whether there is
one. That is found out only when the mail is written.
"""

from contextlib import suppress
from datetime import timedelta

from sqlalchemy import delete

from app.errors import InputError, NotFound
from app.models.accounts import Invitation
from app.models.base import now
from app.models.core import Job, Mail, MailPurpose
from app.services.application import current_settings
from app.services.database import db, operation
from app.workflow.accounts.domains import is_at_allowed_domain
from app.workflow.accounts.people import can_anyone_sign_in, find_user, normal_email
from app.workflow.core.outbox import JOB_NAME, UNASKED, TooMuchMail, is_mail_on, post_unasked

_REQUESTS_KEPT = timedelta(days=30)


def is_registration_open() -> bool:
    """Not before the first account is made, whose link an applicant's account would end."""
    return is_mail_on() and bool(current_settings().allowed_domains) and can_anyone_sign_in()


def open_domains() -> tuple[str, ...]:
    """Where people can get an account by registering or by single sign-on."""
    settings = current_settings()
    return settings.allowed_domains if is_mail_on() or settings.oidc_issuer else ()


def can_get_own_account(address: str) -> bool:
    return bool(open_domains()) and is_at_allowed_domain(address)


@operation
def ask_to_register(email: str) -> None:
    if not is_registration_open():
        raise NotFound
    if not is_at_allowed_domain(address := normal_email(email)):
        domains = " or ".join(current_settings().allowed_domains)
        message = f"Give an address at {domains}, or ask the review's office to invite you."
        raise InputError(message, field="email")
    post_unasked(MailPurpose.REGISTRATION, address)


@operation
def ask_to_reset_password(email: str) -> None:
    if not is_mail_on():
        raise NotFound
    post_unasked(MailPurpose.PASSWORD_RESET, normal_email(email))


def invite_to_register(address: str) -> None:
    """For someone whom a PI has named for the team, and who has no inbox to find that in."""
    if is_registration_open() and find_user(address) is None:
        with suppress(TooMuchMail):
            post_unasked(MailPurpose.TEAM_INVITATION, address)


@operation
def forget_old_requests() -> None:
    """They hold addresses that anyone may have typed."""
    old = (Mail.purpose.in_(UNASKED), Mail.created_at < now() - _REQUESTS_KEPT)
    spent = (Job.name == JOB_NAME, Job.finished_at < now() - _REQUESTS_KEPT)
    db.session.execute(delete(Job).where(*spent))
    db.session.execute(delete(Mail).where(*old))
    db.session.execute(delete(Invitation).where(Invitation.expires_at < now()))
