"""The places that are open in a round, and who may fill each of them."""

from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum

import sqlalchemy as sa
from sqlalchemy.orm import subqueryload

from app.errors import InputError, NotFound
from app.models.accounts import User
from app.models.proposals import Proposal
from app.models.rounds import Member, Round, Seat
from app.models.staffing import Assignment, Duty
from app.services.database import db
from app.workflow.core.access import Access, authorize_all, authorize_round, identity_of
from app.workflow.core.conflicts import conflicted_ids
from app.workflow.staffing.assignments import STAFFING, awaits_reviews, duties_given_by, members_for
from app.workflow.staffing.suggested_conflicts import suggested_conflicts
from app.workflow.staffing.workload import Holding, Load, holdings_in, loads_of, read_holdings

MOST_PER_PROPOSAL = 20


class Obstacle(StrEnum):
    """Why someone was not given a place. Each value ends a sentence that counts them."""

    CONFLICT = "in conflict"
    SUGGESTED_CONFLICT = "yet to answer a suggested conflict"
    ASSIGNED = "assigned to it already"
    UNASSIGNED = "taken off it earlier"
    AT_LIMIT = "at the limit"
    DISCIPLINE = "from a discipline that it has already"


@dataclass(frozen=True)
class Wishes:
    # Never fewer than the round's policy, or the cycle's quorum, asks for.
    per_proposal: int = 0
    # The most that one person may hold, counting what they hold now.
    limit: int | None = None
    # With a dropout, only their unfinished work is given out.
    dropout_id: int | None = None


@dataclass(frozen=True)
class Vacancy:
    access: Access
    kept: list[Holding]
    places: int
    disciplines_held: set[str]
    disciplines_needed: int
    obstacles: dict[int, Obstacle]


@dataclass(frozen=True)
class Pool:
    round: Round
    reviewers: list[Member]
    loads: list[Load]
    vacancies: list[Vacancy]
    dropout: Load | None
    # What the dropout has not finished.
    dropped: list[Holding]
    # The seat that they give up, so that they get no new work.
    unseated: Member | None


def load_pool(actor: User, round_id: int, duty: Duty, wishes: Wishes) -> Pool:
    """Nothing here depends on a proposal that the actor may not staff, not even a load."""
    right = STAFFING[duty].right
    round_ = authorize_round(actor, round_id, right)
    if wishes.per_proposal > MOST_PER_PROPOSAL:
        raise InputError(f"A proposal can be given to at most {MOST_PER_PROPOSAL} people.")
    members = members_for(round_, duty)
    held = holdings_in(identity_of(actor), round_id, duty, right)
    holdings, loads = read_holdings(held), loads_of(members, held)
    dropout = next((load for load in loads if load.user_id == wishes.dropout_id), None)
    if wishes.dropout_id is not None and dropout is None:
        raise NotFound
    dropped = [each for each in holdings if each.user_id == wishes.dropout_id and each.is_owed]
    # The chair has enough to do, and reads only by their own choice.
    reviewers = [
        each for each in members if each.seat != Seat.CHAIR and each.user_id != wishes.dropout_id
    ]
    conditions = [Proposal.round_id == round_id, awaits_reviews(duty)]
    if dropout:
        conditions.append(Proposal.id.in_([each.number for each in dropped]))

    kept = defaultdict(list)
    for holding in holdings:
        if not (holding.user_id == wishes.dropout_id and holding.is_owed):
            kept[holding.number].append(holding)
    suggested = suggested_conflicts(actor, [each.user for each in reviewers], *conditions)
    ended = _ended(duty, sa.and_(*conditions))
    by_email = {each.user.email: each.user_id for each in reviewers}
    load = (subqueryload(Proposal.collaborators), subqueryload(Proposal.conflicts))
    vacancies = []
    for access in authorize_all(actor, right, *conditions, load=load):
        proposal, number = access.proposal, access.proposal.id
        invited = {
            by_email[each.email] for each in proposal.collaborators if each.email in by_email
        }
        obstacles = (
            dict.fromkeys(suggested[number], Obstacle.SUGGESTED_CONFLICT)
            | dict.fromkeys(ended[number], Obstacle.UNASSIGNED)
            | {each.user_id: Obstacle.ASSIGNED for each in kept[number]}
            | dict.fromkeys(conflicted_ids(proposal) | invited, Obstacle.CONFLICT)
        )
        if (vacancy := _vacancy(access, duty, wishes, kept[number], obstacles)).places > 0:
            vacancies.append(vacancy)
    seats = (each for each in members if each.user_id == wishes.dropout_id)
    # A stand-in has no say over the round, and only an officer unseats a chair.
    seat = next(seats, None) if duty in duties_given_by(actor, round_) else None
    unseated = seat if seat and seat.seat != Seat.CHAIR else None
    return Pool(round_, reviewers, loads, vacancies, dropout, dropped, unseated)


def _vacancy(
    access: Access, duty: Duty, wishes: Wishes, kept: list[Holding], obstacles: dict[int, Obstacle]
) -> Vacancy:
    cycle = access.proposal.cycle if duty == Duty.READER else None
    least = cycle.quorum_readers if cycle else access.proposal.round.merit_reviews_needed
    counted = [each for each in kept if each.is_counted]
    held = {each.discipline.casefold() for each in counted} - {""}
    needed = max(cycle.quorum_disciplines - len(held), 0) if cycle else 0
    replacements = 0 if wishes.dropout_id is None else 1
    places = max(max(least, wishes.per_proposal) - len(counted), needed, replacements)
    return Vacancy(access, kept, places, held, needed, obstacles)


def _ended(duty: Duty, condition: sa.ColumnElement[bool]) -> defaultdict[int, list[int]]:
    """Someone who was taken off a proposal is put back only by hand."""
    query = (
        sa.select(Assignment.proposal_id, Assignment.user_id)
        .join(Assignment.proposal)
        .where(condition, Assignment.duty == duty, Assignment.ended_at.is_not(None))
        .where(Assignment.cycle_number.is_not_distinct_from(Proposal.cycle_number))
    )
    ended = defaultdict(list)
    for number, user_id in db.session.execute(query):
        ended[number].append(user_id)
    return ended
