"""A round's people who have yet to choose a password, and inviting them again."""

from collections.abc import Collection

from sqlalchemy import select

from app.errors import InputError
from app.models.accounts import Office, User
from app.models.folding import folded
from app.models.proposals import Proposal
from app.models.rounds import Member, Round
from app.services.database import db, operation
from app.workflow.accounts.invitations import Invited, invite_again
from app.workflow.core.access import Right, require_office, visible


def not_yet_signed_in(actor: User, round_: Round) -> list[User]:
    """Staff are left out, since only an admin may invite them."""
    require_office(actor, Office.OFFICER)
    members = select(Member.user_id).filter_by(round_id=round_.id)
    pis = select(Proposal.pi_id).filter_by(round_id=round_.id).where(visible(actor, Right.DECIDE))
    in_round = User.id.in_(members) | User.id.in_(pis)
    found = db.session.scalars(select(User).where(User.password.is_(None), User.active, in_round))
    return sorted((user for user in found if not user.offices), key=lambda user: folded(user.name))


@operation
def issue_links(actor: User, round_: Round, user_ids: Collection[int]) -> list[Invited]:
    wanted = set(user_ids)
    chosen = [user for user in not_yet_signed_in(actor, round_) if user.id in wanted]
    if not chosen:
        raise InputError("Tick at least one person who has not signed in yet.")
    return [invite_again(actor, user.id) for user in chosen]
