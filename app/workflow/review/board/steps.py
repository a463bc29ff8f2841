"""Taking one of the chair's steps on many proposals: on all of them, or on none.

Each goes through the operation that takes it on one proposal, and so through the same rules.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from sqlalchemy.orm import joinedload

from app.errors import InputError, NotFound, Refusal
from app.models.accounts import User
from app.models.proposals import Proposal
from app.models.review.cycles import Cycle, CycleState
from app.models.review.panel import Outcome
from app.services import locks
from app.services.among import among
from app.services.database import lock_proposals, transaction
from app.workflow.core import transitions
from app.workflow.core.access import Access, Right, authorize_all
from app.workflow.core.validation import naming
from app.workflow.gate.evidence import unruled_kinds
from app.workflow.gate.loading import load_gates
from app.workflow.review.board import previews
from app.workflow.review.board.reminders import remind_readers
from app.workflow.review.meetings.agenda import add_items
from app.workflow.review.panel.recommendations import recommend
from app.workflow.review.panel.rulings import rule_on_exceptions

# A batch is one transaction, which other writers must wait for.
MOST_AT_ONCE = 200
_LOAD = tuple(
    joinedload(Proposal.cycle).selectinload(part) for part in (Cycle.corrections, Cycle.dissents)
)


@dataclass(frozen=True)
class Instruction:
    """What the chair gave, once, for every proposal of the batch."""

    text: str = ""
    accept: bool = True
    meeting_id: int = 0


@dataclass(frozen=True)
class Candidate:
    access: Access
    # What the step would act on, or else why it cannot be taken.
    lines: list[previews.Line]
    obstacle: str = ""


def _each(take: Callable[[Access, Instruction], object]) -> Take:
    def take_on_each(found: list[Access], given: Instruction) -> None:
        for access in found:
            with naming(access.proposal.id):
                take(access, given)

    return take_on_each


def _rule(access: Access, given: Instruction) -> None:
    kinds = unruled_kinds(transitions.cycle_in(access, CycleState.IN_REVIEW))
    accepted = dict.fromkeys(kinds, given.accept)
    rule_on_exceptions(access.actor, access.proposal.id, accepted, given.text)


def _remind(access: Access, _: Instruction) -> None:
    remind_readers(access.actor, access.proposal.id)


def _recommend(access: Access, given: Instruction) -> None:
    recommend(access.actor, access.proposal.id, Outcome.GO, reasons=given.text)


def _put_on_agenda(found: list[Access], given: Instruction) -> None:
    actor, round_id = found[0].actor, found[0].proposal.round_id
    add_items(actor, round_id, given.meeting_id, [access.proposal.id for access in found])


type Take = Callable[[list[Access], Instruction], None]


@dataclass(frozen=True)
class Step:
    preview: Callable[[Access, previews.Lookups], list[previews.Line]]
    take: Take
    lock: locks.Lock = locks.BULK


STEPS = {
    "rule": Step(previews.of_ruling, _each(_rule)),
    "remind": Step(previews.of_reminder, _each(_remind)),
    "agenda": Step(previews.of_agenda, _put_on_agenda, locks.EVERYTHING),
    "recommend": Step(previews.of_go, _each(_recommend)),
}


def preview_step(
    actor: User, round_id: int, step: str, numbers: Collection[int]
) -> list[Candidate]:
    """In a transaction it locks them. A number that the actor does not chair is passed over."""
    lock_proposals(numbers)
    chosen = (Proposal.round_id == round_id, among(Proposal.id, numbers))
    found = authorize_all(actor, Right.CHAIR, *chosen, load=_LOAD)
    load_gates([access.proposal for access in found])
    lookups, candidates, room = previews.Lookups(numbers), [], MOST_AT_ONCE
    for access in found:
        try:
            lines = STEPS[step].preview(access, lookups)
            if (room := room - 1) < 0:
                raise Refusal(f"The limit is {MOST_AT_ONCE} at once. Take it in the next batch.")
            candidates.append(Candidate(access, lines))
        except Refusal as refusal:
            candidates.append(Candidate(access, [], str(refusal)))
    return candidates


def take_step(
    actor: User, round_id: int, step: str, numbers: Collection[int], given: Instruction
) -> None:
    if not numbers:
        raise InputError("Tick at least one proposal.")
    with transaction(STEPS[step].lock):
        previewed = preview_step(actor, round_id, step, numbers)
        found = {each.access.proposal.id: each for each in previewed}
        for number in sorted(numbers):
            with naming(number):
                if number not in found:
                    raise NotFound
                if obstacle := found[number].obstacle:
                    raise Refusal(obstacle)
        STEPS[step].take([each.access for each in previewed], given)
