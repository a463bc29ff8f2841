"""Writing invitations and the other ways in, from what is true now. For the worker."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import select

from app.models.accounts import Office, User
from app.models.core import Mail, MailPurpose
from app.models.proposals import Collaborator, Proposal
from app.models.rounds import Member
from app.services.application import current_settings
from app.services.database import db
from app.workflow.accounts.domains import is_at_allowed_domain
from app.workflow.accounts.invitations import INVITATION_LIFE, new_link
from app.workflow.core.outbox import ASKED_FOR
from app.workflow.inbox.messages import Message, paragraph
from app.workflow.rounds.invitations import ROLES, invitation_to, inviter_of, seats_held

REGISTRATION_LIFE = timedelta(days=1)
RESET_LIFE = timedelta(hours=1)
_NOT_YOU = "If you did not ask for this, ignore it. Nothing has changed."
_OFFICES = {
    Office.ADMIN: "an admin, who manages accounts",
    Office.OFFICER: "an officer, who runs rounds and decides on proposals",
    Office.FINANCE: "finance staff, who record payments",
    Office.AUDITOR: "an auditor, who reads the record",
}


def seat_invitation(member: Member) -> Message:
    invitation = invitation_to(member)
    decline = current_settings().link(f"/decline/{invitation.token}")
    paragraphs = [
        paragraph(invitation.offer),
        f"{invitation.work} {invitation.date}",
        paragraph("If you cannot serve, decline here. The page asks first:", decline),
    ]
    if member.user.password:
        page = current_settings().link(f"/rounds/{member.round_id}/seat")
        paragraphs.insert(2, paragraph("If you can serve, there is nothing to answer:", page))
    return Message(f"Invitation to serve as {ROLES[member.seat]} in an ethics review", paragraphs)


def write_ways_in(mails: Sequence[Mail]) -> dict[int, Message | None]:
    """By each mail's id. It stores their links, so call it in a transaction."""
    owners = select(User).where(User.email.in_({mail.address for mail in mails}))
    by_address = {user.email: user for user in db.session.scalars(owners)}
    seats = defaultdict(list)
    for member in seats_held([user.id for user in by_address.values() if not user.password]):
        seats[member.user.email].append(member)
    return {
        mail.id: _way_in(mail, by_address.get(mail.address), seats[mail.address]) for mail in mails
    }


def _way_in(mail: Mail, user: User | None, seats: list[Member]) -> Message | None:
    if user is None:
        return _registration(mail)
    if not user.active:
        return None
    if not user.password:
        return _invitation(user, seats)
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
        pis = select(User.name).join_from(Collaborator, Proposal).join(Proposal.pi)
        latest = pis.where(Collaborator.email == mail.address).order_by(Collaborator.id.desc())
        advice = paragraph(
            f"{db.session.scalar(latest.limit(1)) or 'A PI'} has invited you to the team of a "
            "proposal. To see it, and to accept or decline, make an account with this link within "
            f"{INVITATION_LIFE.days} days:"
        )
        return Message("You are invited to a team on ESR Desk", [advice, link])
    return None


def _invitation(user: User, seats: list[Member]) -> Message:
    advice = (
        "ESR Desk is where research proposals get their Ethics and Society Review. To choose your "
        f"password, open this link within {INVITATION_LIFE.days} days. It works once:"
    )
    way_in = paragraph(advice, new_link(INVITATION_LIFE, user_id=user.id))
    offers = [seat_invitation(each) for each in seats]
    if user.offices or not offers:
        offers.insert(0, Message("You are invited to ESR Desk", [_account_offer(user)]))
    # The way in comes before the way out.
    first, *others = (each.paragraphs for each in offers)
    rest = [*first[2:], *(each for other in others for each in other)]
    return Message(offers[0].subject, [*first[:2], way_in, *rest])


def _account_offer(user: User) -> str:
    inviter = inviter_of(user)
    offer = f"{inviter.name} has made you an account" if inviter else "You have an account"
    if not user.offices:
        return paragraph(f"{offer} on ESR Desk.")
    roles = ", and as ".join(role for office, role in _OFFICES.items() if office in user.offices)
    whom = inviter.email if inviter else "the review's office"
    return paragraph(f"{offer} on ESR Desk, as {roles}. If that is not for you, write to {whom}.")


def _reset(user: User, mail: Mail) -> Message:
    advice = "To choose a new password, open this link within an hour:"
    if mail.purpose == MailPurpose.REGISTRATION:
        advice = f"This address has an account already. {advice}"
    link = new_link(RESET_LIFE, user_id=user.id)
    return Message("Choose a new password for ESR Desk", [advice, link, _NOT_YOU])
