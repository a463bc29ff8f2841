"""Writing the mail of a person's notices, from what is true now. For the worker."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta

from sqlalchemy import exists

from app.models.accounts import User
from app.models.core import Mail, MailPurpose
from app.models.inbox import Notice
from app.services.application import current_settings
from app.services.database import db
from app.services.templating import counted
from app.workflow.accounts.notices import ROLES_CHANGED, SECURITY_PAGE
from app.workflow.core.access import Clause, Right
from app.workflow.core.notices import Group
from app.workflow.core.pages import Page
from app.workflow.inbox.daily import next_daily_mail
from app.workflow.inbox.mailing import seat_invitation
from app.workflow.inbox.messages import Message, paragraph
from app.workflow.inbox.notices import Entry, entries_of
from app.workflow.inbox.owing import owed_by
from app.workflow.inbox.wording import Item, sections_of
from app.workflow.rounds.invitations import seats_held
from app.workflow.staffing.notices import INVITED_TO_TEAM

# The daily mail must leave at least this long to meet a date. Otherwise the mail goes at once.
_LEAST_WARNING = timedelta(days=1)


def write_notices(mail: Mail, moment: datetime) -> Message | datetime | None:
    """None if there is nothing to say, or no longer. A time if it waits for the daily mail."""
    user = db.session.get_one(User, mail.user_id)
    if not user.active:
        return None
    # An intruder must not be able to stop word of their doings, by reading or by burying it.
    is_untold = Notice.read_at.is_(None) | Notice.is_task | (Notice.endpoint == SECURITY_PAGE)
    if not user.password:
        is_untold &= ~_was_in_invitation(user)
    entries = entries_of(user, Notice.mail_id == mail.id, is_untold)
    seats = [each.notice for each in entries if each.notice.recipients == Group.SEATED]
    items = list(_items(user, [each for each in entries if each.notice.recipients != Group.SEATED]))
    invitations = _invitations(user, seats)
    if user.wants_daily_mail and items and not invitations:
        leaves_at = next_daily_mail(min(each.entry.notice.created_at for each in items))
        if leaves_at > moment and all(_can_wait(each, moment, leaves_at) for each in items):
            return leaves_at
    is_of_security = any(each.notice.endpoint == SECURITY_PAGE for each in entries)
    others = sections_of(items)
    if not (sections := others + invitations if is_of_security else invitations + others):
        return None
    subject = sections[0].subject
    if len(sections) > 1:
        subject += f", and {counted(len(sections) - 1, 'other thing')}"
    paragraphs = [each for section in sections for each in section.paragraphs]
    return Message(subject, [*paragraphs, _ending(user, is_of_security)])


def _was_in_invitation(user: User) -> Clause:
    """The invitation to an account names the seats and roles that its owner has by then."""
    invitation = (Mail.address == user.email, Mail.purpose == MailPurpose.INVITATION)
    is_of_role = (Notice.recipients == Group.SEATED) | (Notice.words == ROLES_CHANGED)
    return is_of_role & exists().where(*invitation, Mail.sent_at > Notice.created_at)


def _items(user: User, entries: list[Entry]) -> Iterator[Item]:
    """A task that was done meanwhile is left out, and one that stands has today's date."""
    tasks: dict[tuple[Right, str], dict[int, Entry]] = defaultdict(dict)
    for entry in entries:
        notice = entry.notice
        if notice.is_task and notice.proposal_id:
            tasks[Right(notice.recipients), notice.endpoint][notice.proposal_id] = entry
        else:
            yield Item(entry)
    for (right, page), by_number in tasks.items():
        for owed in owed_by(user, right, page, by_number):
            yield Item(by_number[owed.number], owed.rule.label, owed.due_at)


def _invitations(user: User, notices: list[Notice]) -> list[Message]:
    seats = {(each.round_id, each.arguments["seat"]) for each in notices}
    held = seats_held([user.id]) if seats else []
    return [seat_invitation(each) for each in held if (each.round_id, each.seat) in seats]


def _can_wait(item: Item, moment: datetime, until: datetime) -> bool:
    notice = item.entry.notice
    date = item.due_at or notice.instant
    if date and moment < date < until + _LEAST_WARNING:
        return False
    # A meeting's task with no date, such as a vote, is for now.
    is_for_now = notice.endpoint == Page.MEETING and not item.due_at
    return not (is_for_now or notice.endpoint == SECURITY_PAGE or notice.words == INVITED_TO_TEAM)


def _ending(user: User, is_of_security: bool) -> str:
    link = current_settings().link
    if not user.password:
        advice = (
            "You have yet to choose a password. Use the link in your invitation, or get another:"
        )
        return paragraph(advice, link("/forgot-password"))
    if is_of_security and not user.uses_single_sign_on:
        advice = (
            "If you did not expect this change to your account, tell the review's office, and "
            "choose a new password now:"
        )
        return paragraph(advice, link("/forgot-password"))
    return "You can have such mail at once or daily. Choose under Your account."
