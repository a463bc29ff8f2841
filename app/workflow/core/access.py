"""The one rule of visibility. Whatever it does not grant is denied.

Each role is defined once, as SQL. A list filters by it, and a single proposal selects it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import lru_cache
from itertools import compress
from typing import Any, cast

import sqlalchemy as sa
from sqlalchemy.orm import joinedload, selectinload
from sqlalchemy.sql.base import ExecutableOption

from app.errors import Forbidden, NotFound
from app.models.accounts import Office, User
from app.models.proposals import Proposal, ProposalState
from app.models.review.cycles import Cycle
from app.models.review.meetings import AgendaItem, Recusal
from app.models.rounds import Member, Round, Seat
from app.models.staffing import Assignment, Declaration, Duty
from app.services.database import db, whether
from app.workflow.core.conflicts import Clause as Clause
from app.workflow.core.conflicts import collaborates, in_conflict

_LARGEST_ID = 2**31 - 1
# Stands for a person's id in SQL, so that one statement serves everyone with the same offices.
PERSON = cast(int, sa.bindparam("person", type_=sa.Integer))


class Role(StrEnum):
    """What a person is to one proposal."""

    PI = auto()
    COLLABORATOR = auto()
    # A merit reviewer of its round, assigned to it or not, while it is in merit review.
    MERIT_POOL = auto()
    MERIT_REVIEWER = auto()
    PANELIST = auto()
    READER = auto()
    # On the panel, while the proposal is on a meeting's agenda and they are not recused.
    ATTENDEE = auto()
    CHAIR = auto()
    OFFICER = auto()
    FINANCE = auto()
    AUDITOR = auto()


class Right(StrEnum):
    SEE_TITLE = auto()
    SEE_ABSTRACT = auto()
    SEE_AMOUNT = auto()
    READ = auto()
    SEE_FEEDBACK = auto()
    SEE_HISTORY = auto()
    SEE_OUTCOME = auto()
    SEE_LETTERS = auto()
    SEE_GATE = auto()
    SEE_MERIT_WORK = auto()
    SEE_PANEL_WORK = auto()
    SEE_PENDING_DECISION = auto()
    SEE_AGENDA = auto()
    DECLARE_CONFLICT = auto()
    DECLARE_NO_CONFLICT = auto()
    EDIT = auto()
    LEAD = auto()
    SCORE = auto()
    REVIEW = auto()
    ATTEND = auto()
    CHAIR = auto()
    OVERSEE = auto()
    DECIDE = auto()
    PAY = auto()
    SEE_PAYMENTS = auto()
    AUDIT = auto()


TEAM = frozenset({Role.PI, Role.COLLABORATOR})
_ALL_ROLES = frozenset(Role)
# These roles reach the full text only after the person has said that they have no conflict.
_ASKED_FIRST = frozenset({Role.MERIT_REVIEWER, Role.READER, Role.ATTENDEE})
_FULL_TEXT = frozenset({Right.READ, Right.SEE_FEEDBACK})
# Until then these are owed, and so stand among the person's tasks, but cannot be used.
_JUDGING = frozenset({Right.SCORE, Right.REVIEW, Right.ATTEND})

_SUMMARY = {Right.SEE_TITLE, Right.SEE_ABSTRACT}
_PROPOSAL = _SUMMARY | {Right.SEE_AMOUNT, Right.READ}
_PROGRESS = _PROPOSAL | {Right.SEE_FEEDBACK, Right.SEE_HISTORY, Right.SEE_OUTCOME}
_AWARD = {Right.SEE_LETTERS, Right.SEE_PAYMENTS}
_DECLARING = {Right.DECLARE_CONFLICT, Right.DECLARE_NO_CONFLICT}
_OVERSIGHT = _PROGRESS | {Right.SEE_GATE, Right.SEE_AGENDA, Right.DECLARE_CONFLICT}
_STAFF = _OVERSIGHT | _AWARD | {Right.SEE_MERIT_WORK, Right.SEE_PENDING_DECISION}

# A new role has no right, and a new right no holder, until it is named here.
_RIGHTS_OF = {
    Role.PI: _PROGRESS | _AWARD | {Right.EDIT, Right.LEAD},
    Role.COLLABORATOR: _PROGRESS | _AWARD | {Right.EDIT},
    Role.MERIT_POOL: _SUMMARY | _DECLARING,
    Role.MERIT_REVIEWER: _PROPOSAL | _DECLARING | {Right.SCORE},
    Role.PANELIST: _SUMMARY | _DECLARING | {Right.SEE_AGENDA},
    Role.READER: _PROPOSAL | _DECLARING | {Right.SEE_AGENDA, Right.SEE_FEEDBACK, Right.REVIEW},
    Role.ATTENDEE: _PROPOSAL | _DECLARING | {Right.SEE_AGENDA, Right.SEE_FEEDBACK, Right.ATTEND},
    Role.CHAIR: _OVERSIGHT | {Right.SEE_PANEL_WORK, Right.CHAIR, Right.OVERSEE},
    Role.OFFICER: _STAFF | {Right.OVERSEE, Right.DECIDE},
    Role.FINANCE: {
        Right.SEE_TITLE,
        Right.SEE_AMOUNT,
        Right.SEE_OUTCOME,
        Right.SEE_PAYMENTS,
        Right.PAY,
        Right.DECLARE_CONFLICT,
    },
    Role.AUDITOR: _STAFF | {Right.SEE_PANEL_WORK, Right.AUDIT},
}
GRANTS = {
    right: frozenset(role for role, rights in _RIGHTS_OF.items() if right in rights)
    for right in Right
}

_ROLE_NAMES = {
    Role.PI: "the PI",
    Role.COLLABORATOR: "a collaborator",
    Role.MERIT_POOL: "a merit reviewer of the round",
    Role.MERIT_REVIEWER: "an assigned merit reviewer",
    Role.PANELIST: "a panelist",
    Role.READER: "an assigned reader",
    Role.ATTENDEE: "a panelist at a meeting on it",
    Role.CHAIR: "the chair",
    Role.OFFICER: "an officer",
    Role.FINANCE: "finance",
    Role.AUDITOR: "an auditor",
}

_SEATS = {
    Role.MERIT_POOL: (Seat.MERIT_REVIEWER,),
    Role.PANELIST: (Seat.PANELIST, Seat.CHAIR),
    Role.CHAIR: (Seat.CHAIR,),
}


class Undeclared(Forbidden):
    """The person may go on once they have said that they have no conflict."""

    def __init__(self, number: int) -> None:
        super().__init__("First say whether you have a conflict with this proposal.")
        self.number = number


@dataclass(frozen=True)
class Identity:
    """All that the SQL of a person's rights depends on, and so the key under which it is cached."""

    user_id: int
    offices: frozenset[Office]


@dataclass(frozen=True)
class Access:
    """A proposal, with what one person is to it."""

    actor: User
    proposal: Proposal
    roles: frozenset[Role]
    has_declared: bool = False

    def can(self, right: Right) -> bool:
        granted = not self.roles.isdisjoint(GRANTS[right])
        return granted and not (right in _FULL_TEXT and self.must_declare_for(right))

    def must_declare_for(self, right: Right) -> bool:
        """Whether all that stands between the person and the right is their word on conflicts."""
        if self.has_declared or right not in _FULL_TEXT | _JUDGING:
            return False
        giving = self.roles & GRANTS[right]
        return bool(giving) and giving <= _ASKED_FIRST

    def require(self, right: Right) -> None:
        if self.must_declare_for(right):
            raise Undeclared(self.proposal.id)
        if self.can(right):
            return
        if right.startswith("see_") or right == Right.READ:
            raise NotFound
        allowed = " or ".join(name for role, name in _ROLE_NAMES.items() if role in GRANTS[right])
        raise Forbidden(f"Only {allowed} can do this.")

    @property
    def on_team(self) -> bool:
        return not self.roles.isdisjoint(TEAM)


def authorize(
    actor: User, number: int, right: Right, load: tuple[ExecutableOption, ...] = ()
) -> Access:
    """Load a proposal for someone who holds a right to it. `load` is a constant of the caller."""
    if number > _LARGEST_ID:
        raise NotFound
    query = _lookup(identity_of(actor).offices, load)
    row = db.session.execute(query, {"number": number, "person": actor.id}).unique().first()
    if row is None or not (access := _access_in(row, actor)).roles:
        raise NotFound
    access.require(right)
    return access


def authorize_all(
    actor: User, right: Right, *conditions: Clause, load: Sequence[ExecutableOption] = ()
) -> list[Access]:
    """Every proposal that meets the conditions and to which the actor holds a right, by number."""
    query = _with_roles(identity_of(actor)).where(visible(actor, right), *conditions)
    # Joined, a round's policy would be parsed again for each of its proposals.
    query = query.options(selectinload(Proposal.round), *load)
    rows = db.session.execute(query.order_by(Proposal.id))
    return [_access_in(row, actor) for row in rows]


def authorize_round(actor: User, round_id: int, right: Right) -> Round:
    """Load a round for someone who holds a right in it, or will once it has proposals."""
    roles = GRANTS[right]
    seats = {seat for role in roles for seat in _SEATS.get(role, ())}
    seated = sa.exists().where(
        Member.round_id == round_id, Member.user_id == actor.id, Member.seat.in_(seats)
    )
    held = sa.exists().where(Proposal.round_id == round_id, visible(actor, right))
    query = sa.select(Round).filter_by(id=round_id)
    # An office has the name of the role that it gives.
    if actor.offices.isdisjoint(roles):
        query = query.where(seated | held)
    if (round_ := db.session.scalar(query)) is None:
        raise NotFound
    return round_


def _access_in(row: sa.Row[*tuple[Any, ...]], actor: User) -> Access:
    proposal, has_declared, *held = row
    return Access(actor, proposal, frozenset(compress(Role, held)), has_declared)


def visible(actor: User, right: Right = Right.SEE_TITLE) -> Clause:
    """The condition under which the actor holds a right, for any query that includes proposals."""
    return visible_to(identity_of(actor), right)


def visible_to(identity: Identity, right: Right, among: frozenset[Role] = _ALL_ROLES) -> Clause:
    roles = GRANTS[right] & among
    if right not in _FULL_TEXT:
        return _holds_any(identity, roles)
    once_declared = _holds_any(identity, roles & _ASKED_FIRST) & has_declared(identity.user_id)
    return _holds_any(identity, roles - _ASKED_FIRST) | once_declared


def roles_held(actor: User) -> frozenset[Role]:
    """What the actor is to any proposal at all. A large query can leave out the other roles."""
    query = _held_anywhere(identity_of(actor).offices)
    held = db.session.connection().execute(query, {"person": actor.id}).one()
    return frozenset(compress(Role, held))


def has_declared(user_id: int) -> Clause:
    """Whether a person has said that they have no conflict with the proposal."""
    said = (Declaration.user_id == user_id, Declaration.declared_at.is_not(None))
    return sa.exists().where(Declaration.proposal_id == Proposal.id, *said).correlate(Proposal)


def require_office(actor: User, *offices: Office) -> None:
    """For what belongs to the institution and not to one proposal."""
    if identity_of(actor).offices.isdisjoint(offices):
        raise NotFound


def identity_of(actor: User) -> Identity:
    if not actor.active:
        raise NotFound
    return Identity(actor.id, actor.offices)


# These caches hold SQL, never its answers, so none of them can outlive a change of access.
@lru_cache
def _lookup(
    offices: frozenset[Office], load: tuple[ExecutableOption, ...]
) -> sa.Select[*tuple[Any, ...]]:
    query = _with_roles(Identity(PERSON, offices)).where(Proposal.id == sa.bindparam("number"))
    return query.options(joinedload(Proposal.round, innerjoin=True), *load)


@lru_cache
def _held_anywhere(offices: frozenset[Office]) -> sa.Select[*tuple[Any, ...]]:
    holds = (_holds_any(Identity(PERSON, offices), frozenset({role})) for role in Role)
    return sa.select(*(sa.select(Proposal.id).where(each).exists() for each in holds))


def _with_roles(identity: Identity) -> sa.Select[*tuple[Any, ...]]:
    held = (whether(_holds_any(identity, frozenset({role}))).label(f"is_{role}") for role in Role)
    declared = has_declared(identity.user_id).label("declared")
    return sa.select(Proposal, declared, *held).options(joinedload(Proposal.cycle))


@lru_cache(maxsize=4096)
def _holds_any(identity: Identity, roles: frozenset[Role]) -> Clause:
    holds = _definitions(identity)
    # A draft is the team's alone, and a place on the team or a conflict cancels every other role.
    outsider = Proposal.submitted_at.is_not(None) & ~in_conflict(identity.user_id)
    ways = [holds[role] for role in sorted(roles & TEAM)]
    if others := [holds[role] for role in sorted(roles - TEAM) if role in holds]:
        ways.append(sa.or_(*others) & outsider)
    return sa.or_(sa.false(), *ways)


@lru_cache(maxsize=512)
def _definitions(identity: Identity) -> dict[Role, Clause]:
    user_id = identity.user_id

    def assigned(duty: Duty, *more: Clause) -> sa.Select[Any]:
        active = Assignment.ended_at.is_(None)
        return _ids(Assignment.proposal_id, Assignment.duty == duty, active, *more)

    def seated(role: Role) -> Clause:
        seat = sa.or_(*(Member.seat == each for each in _SEATS[role]))
        return Proposal.round_id.in_(_ids(Member.round_id, Member.user_id == user_id, seat))

    mine = Assignment.user_id == user_id
    selected = Proposal.cycle_number.is_not(None)
    readings = assigned(Duty.READER, mine).add_columns(Assignment.cycle_number)
    stand_in = assigned(Duty.CHAIR, Assignment.proposal_id == Proposal.id).correlate(Proposal)
    stands_in_as_chair = Proposal.id.in_(assigned(Duty.CHAIR, mine))
    current_cycle = sa.tuple_(Proposal.id, Proposal.cycle_number)
    recused = _ids(Recusal.item_id, Recusal.user_id == user_id)
    tabled = (
        _ids(Cycle.proposal_id, AgendaItem.closed_at.is_(None), AgendaItem.id.not_in(recused))
        .add_columns(Cycle.number)
        .join_from(AgendaItem, Cycle, AgendaItem.cycle_id == Cycle.id)
    )
    chairs_round = seated(Role.CHAIR) & selected & ~stand_in.exists()
    on_panel = seated(Role.PANELIST) | current_cycle.in_(readings) | stands_in_as_chair
    return {
        Role.PI: Proposal.pi_id == user_id,
        Role.COLLABORATOR: collaborates(user_id),
        Role.MERIT_POOL: (Proposal.state == ProposalState.SUBMITTED) & seated(Role.MERIT_POOL),
        Role.MERIT_REVIEWER: Proposal.id.in_(assigned(Duty.MERIT_REVIEWER, mine)),
        Role.PANELIST: seated(Role.PANELIST) & selected,
        Role.READER: current_cycle.in_(readings),
        Role.ATTENDEE: current_cycle.in_(tabled) & on_panel,
        Role.CHAIR: selected & stands_in_as_chair | chairs_round,
        Role.OFFICER: Proposal.id.in_(assigned(Duty.OFFICER, mine)),
        # Every office but the admin's gives the role of its name, to every proposal.
        **{Role(office): sa.true() for office in identity.offices - {Office.ADMIN}},
    }


def _ids(column: sa.orm.InstrumentedAttribute[Any], *conditions: Clause) -> sa.Select[Any]:
    # Uncorrelated, so that it means the same inside a query that joins the same table.
    return sa.select(column).where(*conditions).correlate(None)


def get_round(actor: User, round_id: int, *, to_change: bool = False) -> Round:
    require_office(actor, Office.OFFICER, *(() if to_change else (Office.AUDITOR,)))
    if (round_ := db.session.get(Round, round_id)) is None:
        raise NotFound
    return round_
