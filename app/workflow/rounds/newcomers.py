"""A round's people who have yet to sign in, and inviting them again."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import select

from app.errors import InputError
from app.models.accounts import Office, User
from app.models.proposals import Proposal
from app.models.rounds import Member, Round
from app.services import locks
from app.services.database import db, lock_name, transaction, whether
from app.workflow.accounts.bulk_invitations import renew_invitations
from app.workflow.accounts.invitations import Invited
from app.workflow.accounts.people import GROUPS
from app.workflow.core.access import Right, require_office, visible
from app.workflow.core.outbox import is_mail_on


@dataclass(frozen=True)
class Newcomers:
    in_round: list[User]
    # An applicant belongs to no round until they have signed in and submitted.
    in_no_round: list[User]
    # How many more there are: other rounds' people, and staff, whom only an admin may invite.
    elsewhere: int


def not_yet_signed_in(actor: User, round_: Round) -> Newcomers:
    """A proposal that is hidden from the actor counts for nothing, so no list can give it away."""
    require_office(actor, Office.OFFICER)
    members, pis = (
        select(Member.user_id),
        select(Proposal.pi_id).where(visible(actor, Right.DECIDE)),
    )
    in_any = User.id.in_(members) | User.id.in_(pis)
    in_this = User.id.in_(members.where(Member.round_id == round_.id)) | User.id.in_(
        pis.where(Proposal.round_id == round_.id)
    )
    invited = select(User, whether(in_this), whether(in_any)).where(GROUPS["invited"])
    rows = db.session.execute(invited.order_by(User.folded_name, User.id)).all()
    in_round = [user for user, is_here, _ in rows if is_here and not user.offices]
    in_no_round = [user for user, _, has_round in rows if not has_round and not user.offices]
    return Newcomers(in_round, in_no_round, len(rows) - len(in_round) - len(in_no_round))


def issue_links(actor: User, round_: Round, user_ids: Collection[int]) -> list[Invited]:
    with transaction(locks.BULK):
        lock_name("accounts")
        wanted, waiting = set(user_ids), not_yet_signed_in(actor, round_)
        chosen = [user for user in waiting.in_round + waiting.in_no_round if user.id in wanted]
        if not chosen:
            raise InputError("Tick at least one person who has not signed in yet.")
        links = renew_invitations(actor, {user.email: user.id for user in chosen})
    return [Invited(user, links.get(user.email), is_mailed=is_mail_on()) for user in chosen]
