"""The team: naming collaborators, the officer's consent, and replacing the PI."""

from sqlalchemy import select
from sqlalchemy.orm import joinedload

from app.errors import InputError, NotFound
from app.models.accounts import User
from app.models.base import now
from app.models.core import Audience
from app.models.proposals import Collaborator, Proposal
from app.services.database import db, operation
from app.workflow.accounts.invitations import Invited, find_or_invite
from app.workflow.accounts.people import normal_email
from app.workflow.core.access import Access, Right, authorize
from app.workflow.core.anonymity import require_no_reader_named
from app.workflow.core.history import record, record_event
from app.workflow.core.tags import Tag
from app.workflow.core.transitions import void_pending_decision
from app.workflow.core.validation import require_reason
from app.workflow.staffing.account_requests import arrange_account
from app.workflow.staffing.conflicts import add_conflict

# What naming a proposal's team reads, for `authorize` to load with it.
LOAD_TEAM = tuple(map(joinedload, (Proposal.pi, Proposal.revision, Proposal.collaborators)))

LEFT_THE_TEAM = "Was on the team."


def team_for(access: Access) -> list[str]:
    """The collaborators' names: for the team as they are now, and for others as submitted."""
    proposal = access.proposal
    if access.on_team:
        return [collaborator.name for collaborator in proposal.collaborators]
    if not access.can(Right.SEE_ABSTRACT) or proposal.revision is None:
        return []
    submitted = {each.email: each.name for each in proposal.revision.content.team if not each.is_pi}
    joined = {each.email: each.name for each in proposal.collaborators if each.joined_at}
    return list((submitted | joined).values())


def collaborators_for(access: Access) -> list[Collaborator]:
    """For managing the team. An officer sees only those who have accepted."""
    if access.on_team:
        return access.proposal.collaborators
    access.require(Right.DECIDE)
    return [each for each in access.proposal.collaborators if each.user_id]


@operation
def add_collaborator(actor: User, number: int, *, name: str, email: str) -> Collaborator:
    access = authorize(actor, number, Right.LEAD)
    proposal, email = access.proposal, normal_email(email)
    if email in (proposal.pi.email, *(each.email for each in proposal.collaborators)):
        raise InputError(f"{email} is already on the team.", field="email")
    arrange_account(actor, email)
    collaborator = Collaborator(name=name, email=email)
    proposal.collaborators.append(collaborator)
    record(access, Tag.TEAM_INVITED, f"Invited {name} to the team", email=email)
    return collaborator


@operation
def remove_collaborator(actor: User, number: int, collaborator_id: int) -> Collaborator:
    access = authorize(actor, number, Right.LEAD)
    proposal = access.proposal
    collaborator = _find(proposal, collaborator_id)
    proposal.collaborators.remove(collaborator)
    if collaborator.user_id and collaborator.joined_at:
        # Leaving the team must not bring back a seat on its panel.
        add_conflict(actor, proposal, collaborator.user_id, LEFT_THE_TEAM)
    summary = f"Removed {collaborator.name} from the team"
    record(access, Tag.TEAM_REMOVED, summary, _audience(proposal))
    return collaborator


def invitations_for(actor: User) -> list[Collaborator]:
    waiting = select(Collaborator).filter_by(email=actor.email, user_id=None)
    with_pi = joinedload(Collaborator.proposal).joinedload(Proposal.pi)
    return list(db.session.scalars(waiting.options(with_pi).order_by(Collaborator.id)))


@operation
def answer_invitation(actor: User, collaborator_id: int, *, accept: bool) -> Collaborator:
    collaborator = next((c for c in invitations_for(actor) if c.id == collaborator_id), None)
    if collaborator is None:
        raise NotFound
    proposal = collaborator.proposal
    if not accept:
        proposal.collaborators.remove(collaborator)
        record_event(actor, proposal, Tag.TEAM_DECLINED, "Declined to join the team")
        return collaborator
    collaborator.user_id, collaborator.name = actor.id, actor.name
    if proposal.submitted_at is None:
        collaborator.joined_at = now()
    else:
        # Whatever the officer answers, they have said that they stand with this team.
        add_conflict(actor, proposal, actor.id, "Accepted a place on the team.")
    record_event(actor, proposal, Tag.TEAM_ACCEPTED, "Agreed to join the team", _audience(proposal))
    return collaborator


def awaiting_consent(proposal: Proposal) -> list[Collaborator]:
    return [each for each in proposal.collaborators if each.user_id and not each.joined_at]


@operation
def answer_addition(
    actor: User, number: int, collaborator_id: int, *, consent: bool
) -> Collaborator:
    access = authorize(actor, number, Right.DECIDE)
    collaborator = _find(access.proposal, collaborator_id)
    if collaborator not in awaiting_consent(access.proposal):
        raise NotFound
    if consent:
        collaborator.joined_at = now()
    else:
        access.proposal.collaborators.remove(collaborator)
    summary = f"{'Agreed' if consent else 'Did not agree'} to {collaborator.name} joining the team"
    record(access, Tag.TEAM_ADDITION_ANSWERED, summary, consent=consent)
    return collaborator


@operation
def replace_pi(
    actor: User, number: int, *, email: str, name: str, reason: str, keep_former: bool
) -> Invited:
    """Revisions and letters keep the PI whom they named."""
    access = authorize(actor, number, Right.DECIDE)
    proposal, former = access.proposal, access.proposal.pi
    require_reason(reason)
    require_no_reader_named(proposal, reason, field="reason")
    invited = find_or_invite(actor, email, name)
    successor = invited.user
    if successor.id == former.id:
        raise InputError(f"{former.name} is the PI already.", field="email")
    if successor.id == actor.id:
        raise InputError("Another officer must make you the PI.", field="email")
    if not successor.active:
        raise InputError(f"The account of {successor.name} is closed.", field="email")
    void_pending_decision(proposal, "the PI was replaced")
    if successor.id not in proposal.team_ids:
        add_conflict(actor, proposal, successor.id, "Became the PI.")
    for collaborator in [each for each in proposal.collaborators if each.email == successor.email]:
        proposal.collaborators.remove(collaborator)
    proposal.pi, proposal.pi_id = successor, successor.id
    if keep_former:
        proposal.collaborators.append(
            Collaborator(name=former.name, email=former.email, user_id=former.id, joined_at=now())
        )
    else:
        add_conflict(actor, proposal, former.id, "Was the PI.")
    summary = f"Made {successor.name} the PI in place of {former.name}: {reason}"
    facts = {"user_id": successor.id, "former_id": former.id}
    record(access, Tag.TEAM_PI_REPLACED, summary, **facts)
    return invited


def _find(proposal: Proposal, collaborator_id: int) -> Collaborator:
    for collaborator in proposal.collaborators:
        if collaborator.id == collaborator_id:
            return collaborator
    raise NotFound


def _audience(proposal: Proposal) -> Audience:
    return Audience.EVERYONE if proposal.submitted_at else Audience.TEAM
