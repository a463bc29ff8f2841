"""Writing a queued mail from what is true now. For the worker."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import select

from app.models.accounts import User
from app.models.core import Mail, MailPurpose
from app.models.inbox import Notice
from app.services.application import current_settings
from app.services.database import db
from app.services.templating import counted, moment
from app.workflow.accounts.domains import is_at_allowed_domain
from app.workflow.accounts.invitations import INVITATION_LIFE, new_link
from app.workflow.accounts.notices import SECURITY_PAGE
from app.workflow.core.outbox import ASKED_FOR
from app.workflow.core.pages import Page
from app.workflow.inbox.notices import Entry, entries_of

REGISTRATION_LIFE = timedelta(days=1)
RESET_LIFE = timedelta(hours=1)
_MOST_LISTED = 20
_NOT_YOU = "If you did not ask for this, ignore it. Nothing has changed."


class Message(NamedTuple):
    # A header, and so only ever the app's own words.
    subject: str
    paragraphs: list[str]

    def body(self, institution: str) -> str:
        signature = filter(None, ("-- ", "ESR Desk", institution))
        return "\n\n".join([*self.paragraphs, "\n".join(signature)])


def write_notices(mail: Mail) -> Message | None:
    """None if there is nothing to say, or no longer."""
    user, link = db.session.get_one(User, mail.user_id), current_settings().link
    # An intruder must not be able to stop word of their doings, by reading or by burying it.
    is_news = Notice.read_at.is_(None) | (Notice.endpoint == SECURITY_PAGE)
    if not user.active or not (entries := entries_of(user, Notice.mail_id == mail.id, is_news)):
        return None
    entries.sort(key=lambda entry: entry.notice.endpoint != SECURITY_PAGE)
    paragraphs = [_paragraph(entry) for entry in entries[:_MOST_LISTED]]
    if len(entries) > _MOST_LISTED:
        paragraphs.append(f"And {len(entries) - _MOST_LISTED:,} more:\n{link('/notices')}")
    if not user.password:
        paragraphs.append(
            "You have yet to choose a password. Use the link in your invitation, or get another:\n"
            + link("/forgot-password")
        )
    elif entries[0].notice.endpoint == SECURITY_PAGE and not user.uses_single_sign_on:
        paragraphs.append(
            "If you did not expect this change to your account, tell the review's office, and "
            f"choose a new password now:\n{link('/forgot-password')}"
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


def write_ways_in(mails: Sequence[Mail]) -> dict[int, Message | None]:
    """By each mail's id. It stores their links, so call it in a transaction."""
    owners = select(User).where(User.email.in_({mail.address for mail in mails}))
    by_address = {user.email: user for user in db.session.scalars(owners)}
    return {mail.id: _way_in(mail, by_address.get(mail.address)) for mail in mails}


def _way_in(mail: Mail, user: User | None) -> Message | None:
    if user is None:
        return _registration(mail)
    if not user.active:
        return None
    if not user.password:
        return _invitation(user)
    if mail.purpose not in ASKED_FOR:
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
