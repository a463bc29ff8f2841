"""Writing a queued mail from what is true now, and sending it. For the worker."""

from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import update

from app.models.accounts import User
from app.models.core import Mail, MailPurpose
from app.models.inbox import Notice
from app.services import smtp
from app.services.application import current_settings
from app.services.database import db, operation
from app.services.templating import counted, moment
from app.workflow.accounts.domains import is_at_allowed_domain
from app.workflow.accounts.institution import get_institution
from app.workflow.accounts.invitations import INVITATION_LIFE, new_link
from app.workflow.accounts.people import find_user
from app.workflow.core.pages import Page
from app.workflow.inbox.notices import Entry, entries_of

REGISTRATION_LIFE = timedelta(days=1)
RESET_LIFE = timedelta(hours=1)
_MOST_LISTED = 20
_ASKED_FOR = (MailPurpose.REGISTRATION, MailPurpose.PASSWORD_RESET)
_NOT_YOU = "If you did not ask for this, ignore it. Nothing has changed."


class Message(NamedTuple):
    # A header, and so only ever the app's own words.
    subject: str
    paragraphs: list[str]


def send_mail(mail_id: int) -> None:
    """No transaction is open while the mail server is waited for."""
    mail = db.session.get_one(Mail, mail_id)
    if (written := _write(mail)) is None:
        return
    try:
        smtp.send(current_settings(), mail.address, *written)
    except smtp.MailError:
        _put_notices_back(mail)
        raise


@operation
def _write(mail: Mail) -> tuple[str, str] | None:
    """Its subject and body, or None if there is nothing to say, or no longer."""
    message = _notices(mail) if mail.purpose == MailPurpose.NOTICES else _way_in(mail)
    if message is None:
        return None
    signature = filter(None, ("-- ", "ESR Desk", get_institution().name))
    return message.subject, "\n\n".join([*message.paragraphs, "\n".join(signature)])


@operation
def _put_notices_back(mail: Mail) -> None:
    """Whichever mail gets through first then carries them all."""
    held = (Notice.user_id == mail.user_id, Notice.mail_id == mail.id)
    db.session.execute(update(Notice).where(*held).values(mail_id=None))


def _notices(mail: Mail) -> Message | None:
    user = db.session.get_one(User, mail.user_id)
    waiting = (Notice.user_id == user.id, Notice.is_for_mail, Notice.mail_id.is_(None))
    db.session.execute(update(Notice).where(*waiting).values(mail_id=mail.id))
    unread = (Notice.mail_id == mail.id, Notice.read_at.is_(None))
    if not user.active or not (entries := entries_of(user, *unread)):
        return None
    mail.address, link = user.email, current_settings().link
    paragraphs = [_paragraph(entry) for entry in entries[:_MOST_LISTED]]
    if len(entries) > _MOST_LISTED:
        paragraphs.append(f"And {len(entries) - _MOST_LISTED:,} more:\n{link('/notices')}")
    if not user.password:
        paragraphs.append(
            "You have yet to choose a password. Use the link in your invitation, or get another:\n"
            + link("/forgot-password")
        )
    if len(entries) > 1:
        return Message(f"ESR Desk: {counted(len(entries), 'new notice')}", paragraphs)
    return Message(f"{entries[0].reference or 'ESR Desk'}: {_words(entries[0])}", paragraphs)


def _paragraph(entry: Entry) -> str:
    notice = entry.notice
    instant = moment(notice.instant, entry.zone) if notice.instant else ""
    lines = (
        f"{_words(entry)}.",
        f"{entry.reference} {entry.subject}",
        f"{notice.detail} {instant}",
        current_settings().link(f"/notices/{notice.key}"),
    )
    return "\n".join(" ".join(line.split()) for line in lines if line.strip())


def _words(entry: Entry) -> str:
    # Any word of a condition or a payment would give the outcome away.
    return "You have a notice" if entry.notice.endpoint == Page.AWARD else entry.notice.words


def _way_in(mail: Mail) -> Message | None:
    if (user := find_user(mail.address)) is None:
        return _registration(mail)
    if not user.active:
        return None
    if not user.password:
        return _invitation(user)
    if mail.purpose not in _ASKED_FOR:
        return None
    if user.uses_single_sign_on:
        settings = current_settings()
        advice = f"Your account has no password here. Sign in through {settings.oidc_name}:"
        return Message("Signing in to ESR Desk", [advice, settings.link("/login"), _NOT_YOU])
    return _reset(user, mail)


def _registration(mail: Mail) -> Message | None:
    if not is_at_allowed_domain(mail.address):
        return None
    if mail.purpose == MailPurpose.REGISTRATION:
        link = new_link(REGISTRATION_LIFE, email=mail.address)
        advice = "To confirm this address and make your account, open this link within a day:"
        return Message("Confirm your address for ESR Desk", [advice, link, _NOT_YOU])
    if mail.purpose == MailPurpose.TEAM_INVITATION:
        link = new_link(INVITATION_LIFE, email=mail.address)
        advice = (
            "A PI has invited you to the team of a proposal. To see it and answer, make an "
            f"account with this link within {INVITATION_LIFE.days} days:"
        )
        return Message("You are invited to a team on ESR Desk", [advice, link])
    return None


def _invitation(user: User) -> Message:
    advice = (
        "You have an account on ESR Desk, where research proposals get their Ethics and Society "
        f"Review. To choose your password, open this link within {INVITATION_LIFE.days} days:"
    )
    link = new_link(INVITATION_LIFE, user_id=user.id)
    return Message("You are invited to ESR Desk", [advice, link, "The link works once."])


def _reset(user: User, mail: Mail) -> Message:
    advice = "To choose a new password, open this link within an hour:"
    if mail.purpose == MailPurpose.REGISTRATION:
        advice = f"This address has an account already. {advice}"
    link = new_link(RESET_LIFE, user_id=user.id)
    return Message("Choose a new password for ESR Desk", [advice, link, _NOT_YOU])
