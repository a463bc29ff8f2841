"""Collaborators who can get an account only from an officer.

A PI is never shown a link, which would let them act as someone else. Nor are they refused an
address that has no account, which would tell them who has one, such as a guest reader.
"""

from sqlalchemy import exists, select
from sqlalchemy.orm import joinedload

from app.errors import NotFound
from app.models.accounts import Office, User
from app.models.proposals import Collaborator, Proposal
from app.services.database import db, lock_name, operation
from app.workflow.accounts.invitations import Invited, invite
from app.workflow.accounts.people import find_user
from app.workflow.accounts.registration import can_get_own_account, invite_to_register
from app.workflow.core.access import require_office
from app.workflow.core.history import record_event
from app.workflow.core.tags import Tag

_WITH_NO_ACCOUNT = (
    select(Collaborator)
    .where(Collaborator.user_id.is_(None), ~exists().where(User.email == Collaborator.email))
    .options(joinedload(Collaborator.proposal).joinedload(Proposal.pi))
    .order_by(Collaborator.id)
)


def arrange_account(actor: User, email: str) -> None:
    """As part of naming a collaborator."""
    lock_name("accounts")
    if can_get_own_account(email):
        invite_to_register(email)
    elif find_user(email) is None:
        record_event(actor, None, Tag.ACCOUNT_REQUESTED, "Asked for an account for a collaborator")


def requests_for(actor: User) -> list[Collaborator]:
    """This is no right to their proposals: show who the PI is, and nothing else."""
    if not actor.is_officer:
        return []
    waiting = db.session.scalars(_WITH_NO_ACCOUNT)
    return [each for each in waiting if not can_get_own_account(each.email)]


@operation
def answer_request(actor: User, collaborator_id: int, *, grant: bool) -> Invited | None:
    require_office(actor, Office.OFFICER)
    named = next((each for each in requests_for(actor) if each.id == collaborator_id), None)
    if named is None:
        raise NotFound
    if grant:
        return invite(actor, named.email, named.name)
    proposal = named.proposal
    proposal.collaborators.remove(named)
    summary = f"Did not give {named.name} an account, so they cannot join the team"
    record_event(actor, proposal, Tag.TEAM_ACCOUNT_REFUSED, summary)
    return None
