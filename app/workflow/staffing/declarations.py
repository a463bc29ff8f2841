"""Saying, from title, team and abstract alone, whether one has a conflict and what one prefers."""

from collections.abc import Mapping
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.orm import joinedload, selectinload

from app.errors import InputError
from app.models.accounts import User
from app.models.base import now
from app.models.core import Audience
from app.models.proposals import Proposal, ProposalState, reference_of
from app.models.rounds import Round
from app.models.staffing import Declaration, Preference
from app.services.database import db, operation
from app.services.templating import counted
from app.workflow.core.access import (
    Access,
    Right,
    Role,
    authorize,
    authorize_all,
    authorize_round,
    has_declared,
    visible,
)
from app.workflow.core.history import record, record_event
from app.workflow.core.tags import Tag
from app.workflow.staffing.assignments import in_open_cycle
from app.workflow.staffing.conflicts import declare_conflict
from app.workflow.staffing.suggested_conflicts import suggested_conflicts
from app.workflow.staffing.teams import team_for

PAGE_SIZE = 100
_RIGHT = Right.DECLARE_NO_CONFLICT


@dataclass(frozen=True)
class Entry:
    proposal: Proposal
    team: list[str]
    # None until the person has answered.
    preference: Preference | None
    suggestion: str | None


@dataclass(frozen=True)
class Sheet:
    round: Round
    entries: list[Entry]
    total: int
    answered: int


def sheet_for(actor: User, round_id: int, page: int = 1) -> Sheet:
    round_ = authorize_round(actor, round_id, _RIGHT)
    under_review = (Proposal.state == ProposalState.SUBMITTED) | in_open_cycle()
    listed = db.session.execute(
        sa.select(Proposal.id, has_declared(actor.id))
        .where(Proposal.round_id == round_id, visible(actor, _RIGHT), under_review)
        .order_by(Proposal.id)
    ).all()
    numbers = [number for number, _ in listed[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]]
    shown = Proposal.id.in_(numbers)
    load = (
        joinedload(Proposal.pi),
        joinedload(Proposal.revision),
        selectinload(Proposal.collaborators),
    )
    declarations = _declarations(actor, numbers)
    suggestions = suggested_conflicts(actor, [actor], shown)
    entries = [
        Entry(
            access.proposal,
            team_for(access),
            declarations[access.proposal.id].preference if access.has_declared else None,
            suggestions[access.proposal.id].get(actor.id),
        )
        for access in authorize_all(actor, _RIGHT, shown, load=load)
    ]
    return Sheet(round_, entries, len(listed), sum(declared for _, declared in listed))


def entry_for(access: Access) -> Entry:
    access.require(_RIGHT)
    actor, proposal = access.actor, access.proposal
    suggestions = suggested_conflicts(actor, [actor], Proposal.id == proposal.id)
    return Entry(proposal, team_for(access), None, suggestions[proposal.id].get(actor.id))


@operation
def declare_no_conflict(actor: User, number: int) -> None:
    access = authorize(actor, number, _RIGHT)
    if access.has_declared:
        return
    db.session.merge(Declaration(user_id=actor.id, proposal_id=number, declared_at=now()))
    on_merit = access.roles.isdisjoint({Role.PANELIST, Role.READER, Role.ATTENDEE})
    audience = Audience.OFFICERS if on_merit else Audience.CHAIR
    record(access, Tag.CONFLICT_NONE_DECLARED, "Declared that they have no conflict", audience)


@operation
def declare_for_round(
    actor: User, round_id: int, preferences: Mapping[int, Preference], conflicts: Mapping[int, str]
) -> None:
    """By proposal: a preference, which says that there is no conflict, or a conflict's reason.

    A proposal that has left the person's sight since the page was drawn is passed over.
    """
    authorize_round(actor, round_id, _RIGHT)
    if missing := [reference_of(each) for each, reason in conflicts.items() if not reason.strip()]:
        raise InputError(f"Give a reason for your conflict with {', '.join(missing)}.")
    in_sight = sa.select(Proposal.id).where(Proposal.round_id == round_id, visible(actor, _RIGHT))
    numbers = set(db.session.scalars(in_sight))
    for number in sorted(numbers & conflicts.keys()):
        declare_conflict(actor, number, conflicts[number])
    cleared = sorted(numbers & preferences.keys() - conflicts.keys())
    stored = _declarations(actor, cleared)
    for number in cleared:
        declaration = stored.get(number) or Declaration(user_id=actor.id, proposal_id=number)
        declaration.preference = preferences[number]
        declaration.declared_at = declaration.declared_at or now()
        db.session.add(declaration)
    if cleared:
        summary = f"Declared no conflict with {counted(len(cleared), 'proposal')}"
        record_event(actor, None, Tag.ROUND_DECLARATIONS_MADE, summary, round_id=round_id)


def _declarations(actor: User, numbers: list[int]) -> dict[int, Declaration]:
    query = sa.select(Declaration).where(
        Declaration.user_id == actor.id, Declaration.proposal_id.in_(numbers)
    )
    return {each.proposal_id: each for each in db.session.scalars(query)}
