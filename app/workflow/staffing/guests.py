"""Guest panelists, each invited to read one proposal."""

from app.errors import InputError
from app.models.accounts import User
from app.models.staffing import Duty
from app.services.database import operation
from app.workflow.accounts.invitations import Invited, find_or_invite
from app.workflow.core import transitions
from app.workflow.core.access import Right, authorize
from app.workflow.staffing.assignments import (
    add_assignment,
    assignments_of,
    is_staffable,
    may_be_assigned,
    members_for,
    warn_of_rivalry,
)


@operation
def invite_guest(actor: User, number: int, *, email: str, name: str, discipline: str) -> Invited:
    """Only an officer makes a new account: a chair who could would make a quorum alone."""
    access = authorize(actor, number, Right.OVERSEE)
    proposal = access.proposal
    if not is_staffable(proposal, Duty.READER):
        raise transitions.not_now(access)
    if not (discipline := " ".join(discipline.split())):
        raise InputError("A guest needs a discipline.", field="discipline")
    invited = find_or_invite(actor, email, name)
    guest = invited.user
    if any(member.user_id == guest.id for member in members_for(proposal.round, Duty.READER)):
        message = f"{guest.name} is on the panel, so the chair can assign them as a reader."
        raise InputError(message, field="email")
    if guest.id == actor.id:
        raise InputError("You cannot invite yourself.", field="email")
    if not may_be_assigned(proposal, guest):
        raise InputError("That person is in conflict, or their account is closed.", field="email")
    if all(each.user_id != guest.id for each in assignments_of(proposal, Duty.READER)):
        warn_of_rivalry(access, guest)
        add_assignment(access, Duty.READER, guest, discipline)
    return invited
