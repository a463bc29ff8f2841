"""Taking one step on many proposals. It is taken on all of them, or on none."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy.orm import joinedload, selectinload
from sqlalchemy.sql.base import ExecutableOption

from app.errors import InputError, NotFound, Refusal
from app.models.accounts import User
from app.models.decisions import Decision
from app.models.proposals import Proposal, ProposalState
from app.services import locks
from app.services.among import among
from app.services.database import lock_proposals, transaction
from app.workflow.core.access import Access, Right, authorize_all
from app.workflow.core.history import writing_together
from app.workflow.core.validation import naming
from app.workflow.decisions import deciding, lapses
from app.workflow.decisions.budget import checking_budget_once
from app.workflow.gate import merit_reviews
from app.workflow.gate.loading import load_gates
from app.workflow.review import submission
from app.workflow.rounds import deadlines

# Each batch is one transaction, which other writers must wait for.
MOST_AT_ONCE = 1000


@dataclass(frozen=True)
class Instruction:
    """What the officer wrote, once, for every proposal of the batch."""

    text: str = ""
    until: datetime | None = None


@dataclass(frozen=True)
class Candidate:
    proposal: Proposal
    # Why the step cannot be taken on it.
    obstacle: str | None


Obstacles = Callable[[list[Proposal]], list[str | None]]


@dataclass(frozen=True)
class BatchStep:
    obstacles: Obstacles
    # Takes the step on a proposal with no obstacle, or returns the decision that does.
    take: Callable[[Access, Instruction], Decision | None]
    # What it reads of each proposal, besides its decisions.
    load: tuple[ExecutableOption, ...] = ()
    reads_gate: bool = False


_REVISION = (joinedload(Proposal.revision),)
# For keeping readers' names out of what is written to the team.
_PEOPLE = (
    joinedload(Proposal.pi),
    selectinload(Proposal.collaborators),
    selectinload(Proposal.assignments),
)


def _each(obstacle: Callable[[Proposal], str | None]) -> Obstacles:
    return lambda chosen: [obstacle(proposal) for proposal in chosen]


def _not_in_merit_review(proposal: Proposal) -> str | None:
    return None if proposal.state == ProposalState.SUBMITTED else "It is not in merit review."


def _merit_obstacles(chosen: list[Proposal]) -> list[str | None]:
    filed = merit_reviews.review_counts([proposal.id for proposal in chosen])
    return [
        _not_in_merit_review(proposal)
        or deciding.pending_obstacle(proposal)
        or merit_reviews.shortfall(proposal.round, filed[proposal.id])
        for proposal in chosen
    ]


def _nothing_pending(proposal: Proposal) -> str | None:
    return None if proposal.pending_decision else "It has no unreleased decision."


def _take_back(access: Access, _: Instruction) -> None:
    assert access.proposal.pending_decision is not None
    deciding.take_back_decision(access, access.proposal.pending_decision)


def _until(given: Instruction) -> datetime:
    if given.until is None:
        raise InputError("Give a date and time.", field="until")
    return given.until


STEPS = {
    "select": BatchStep(
        _merit_obstacles,
        lambda _, given: deciding.merit_decision(select_it=True, reasons=given.text),
        _REVISION,
    ),
    "decline": BatchStep(
        _merit_obstacles,
        lambda _, given: deciding.merit_decision(select_it=False, reasons=given.text),
        _REVISION,
    ),
    "take_back": BatchStep(_each(_nothing_pending), _take_back),
    "return": BatchStep(
        _each(_not_in_merit_review),
        lambda access, given: submission.return_to_team(access, given.text, given.until),
    ),
    "extend": BatchStep(
        _each(deadlines.extension_obstacle),
        lambda access, given: deadlines.extend_for(
            access.actor, access.proposal, _until(given), given.text
        ),
        _PEOPLE,
    ),
    "warn": BatchStep(
        _each(lapses.warning_obstacle),
        lambda access, given: lapses.warn_team(access, _until(given), given.text),
        _PEOPLE,
    ),
    "lapse": BatchStep(
        _each(lapses.lapse_obstacle),
        lambda access, given: lapses.lapse_decision(access.proposal, given.text),
        _PEOPLE + _REVISION,
        reads_gate=True,
    ),
}


def preview_batch(actor: User, step: str, numbers: Collection[int]) -> list[Candidate]:
    """A number that names nothing, or nothing that the actor decides on, is passed over."""
    chosen = [access.proposal for access in _load(actor, numbers, joinedload(Proposal.pi))]
    if len({proposal.round_id for proposal in chosen}) > 1:
        raise InputError("These are from several rounds. Choose proposals of one round at a time.")
    return list(map(Candidate, chosen, STEPS[step].obstacles(chosen), strict=True))


def load_batch(actor: User, step: str, numbers: Collection[int]) -> list[Access]:
    """Lock the proposals, if in a transaction, and load all that the step reads of them."""
    lock_proposals(numbers)
    found = _load(actor, numbers, *STEPS[step].load)
    if STEPS[step].reads_gate:
        load_gates([access.proposal for access in found])
    return found


def take_on_all(
    actor: User,
    step: str,
    numbers: Collection[int],
    given: Instruction,
    loaded: list[Access] | None = None,
) -> None:
    """`loaded` is what `load_batch` gave, if that was called in the same transaction."""
    with transaction(locks.BULK), checking_budget_once(), writing_together():
        found = loaded or load_batch(actor, step, numbers)
        for number in sorted(set(numbers) - {access.proposal.id for access in found}):
            with naming(number):
                raise NotFound
        obstacles = STEPS[step].obstacles([access.proposal for access in found])
        decided = []
        for access, obstacle in zip(found, obstacles, strict=True):
            with naming(access.proposal.id):
                if obstacle:
                    raise Refusal(obstacle)
                if decision := STEPS[step].take(access, given):
                    decided.append((access, decision))
        deciding.record_decisions(decided)


def _load(actor: User, numbers: Collection[int], *load: ExecutableOption) -> list[Access]:
    _check_size(numbers)
    load = (selectinload(Proposal.decisions), *load)
    return authorize_all(actor, Right.DECIDE, among(Proposal.id, numbers), load=load)


def _check_size(numbers: Collection[int]) -> None:
    if not numbers:
        raise InputError("Tick at least one proposal.")
    if len(numbers) > MOST_AT_ONCE:
        raise InputError(
            f"That is {len(numbers):,} proposals. The limit is {MOST_AT_ONCE:,} at once."
        )
