"""Taking one step on many proposals. It is taken on all of them, or on none."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy.orm import joinedload, selectinload

from app.errors import InputError
from app.models.accounts import User
from app.models.proposals import Proposal, ProposalState
from app.services.database import operation
from app.workflow.core.access import Right, authorize, authorize_all
from app.workflow.core.validation import naming
from app.workflow.decisions import deciding, lapses
from app.workflow.decisions.budget import checking_budget_once
from app.workflow.gate import merit_reviews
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
    take: Callable[[User, int, Instruction], object]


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


def _take_back(actor: User, number: int, _: Instruction) -> None:
    pending = authorize(actor, number, Right.DECIDE).proposal.pending_decision
    deciding.take_back(actor, number, pending.id if pending else 0)


def _until(given: Instruction) -> datetime:
    if given.until is None:
        raise InputError("Give a date and time.", field="until")
    return given.until


STEPS = {
    "select": BatchStep(
        _merit_obstacles,
        lambda actor, number, given: deciding.decide_on_merit(
            actor, number, select_it=True, reasons=given.text
        ),
    ),
    "decline": BatchStep(
        _merit_obstacles,
        lambda actor, number, given: deciding.decide_on_merit(
            actor, number, select_it=False, reasons=given.text
        ),
    ),
    "take_back": BatchStep(_each(_nothing_pending), _take_back),
    "return": BatchStep(
        _each(_not_in_merit_review),
        lambda actor, number, given: submission.return_to_draft(
            actor, number, given.text, given.until
        ),
    ),
    "extend": BatchStep(
        _each(deadlines.extension_obstacle),
        lambda actor, number, given: deadlines.extend_deadline(
            actor, number, _until(given), given.text
        ),
    ),
    "warn": BatchStep(
        _each(lapses.warning_obstacle),
        lambda actor, number, given: lapses.warn(actor, number, _until(given), given.text),
    ),
    "lapse": BatchStep(
        _each(lapses.lapse_obstacle),
        lambda actor, number, given: lapses.lapse(actor, number, given.text),
    ),
}


def preview_batch(actor: User, step: str, numbers: Collection[int]) -> list[Candidate]:
    """A number that names nothing, or nothing that the actor decides on, is passed over."""
    _check_size(numbers)
    load = (joinedload(Proposal.pi), selectinload(Proposal.decisions))
    found = authorize_all(actor, Right.DECIDE, Proposal.id.in_(numbers), load=load)
    chosen = [access.proposal for access in found]
    if len({proposal.round_id for proposal in chosen}) > 1:
        raise InputError("These are from several rounds. Choose proposals of one round at a time.")
    return list(map(Candidate, chosen, STEPS[step].obstacles(chosen), strict=True))


@operation
def take_on_all(actor: User, step: str, numbers: Collection[int], given: Instruction) -> None:
    _check_size(numbers)
    with checking_budget_once():
        for number in sorted(set(numbers)):
            with naming(number):
                STEPS[step].take(actor, number, given)


def _check_size(numbers: Collection[int]) -> None:
    if not numbers:
        raise InputError("Tick at least one proposal.")
    if len(numbers) > MOST_AT_ONCE:
        raise InputError(
            f"That is {len(numbers):,} proposals. The limit is {MOST_AT_ONCE:,} at once."
        )
