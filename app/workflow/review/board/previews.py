"""What each of the chair's steps would do to a proposal. Each refuses one that it leaves out."""

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from app.errors import Refusal
from app.evidence.registry import KINDS
from app.models.content import EvidenceStatus, ExceptionRequest
from app.models.review.cycles import Cycle, CycleState
from app.models.review.meetings import AgendaItem
from app.models.review.panel import Outcome, Recommendation, Verdict
from app.services.templating import counted, day, words
from app.workflow.core import transitions
from app.workflow.core.access import Access
from app.workflow.core.validation import today_in
from app.workflow.gate import panel
from app.workflow.gate.evidence import unruled_kinds
from app.workflow.gate.rules import check_gate
from app.workflow.proposals.screening import answered
from app.workflow.review.board import reminders
from app.workflow.review.corrections import waiting_correction
from app.workflow.review.meetings import agenda
from app.workflow.review.panel.dissent import counted_dissents
from app.workflow.review.panel.recommendations import owed_conditions

_ASKS = {
    EvidenceStatus.WAIVED: "Waive",
    EvidenceStatus.DEFERRED: "Defer",
    EvidenceStatus.ATTESTED: "Accept the team's own figures for",
}


class Line(NamedTuple):
    label: str
    text: str


class Lookups:
    """What is read once for a whole batch, and only if its step asks."""

    def __init__(self, numbers: Collection[int]) -> None:
        self._numbers = numbers

    @cached_property
    def reminded(self) -> reminders.Reminded:
        return reminders.lately_reminded(self._numbers)

    @cached_property
    def open_items(self) -> dict[int, AgendaItem]:
        return agenda.open_items(self._numbers)


def of_ruling(access: Access, _: Lookups) -> list[Line]:
    cycle = transitions.cycle_in(access, CycleState.IN_REVIEW)
    content, kinds = cycle.content, unruled_kinds(cycle)
    if not kinds:
        raise Refusal("No exception awaits a ruling.")
    # A team often gives one reason for several kinds.
    asked: dict[ExceptionRequest, list[str]] = {}
    for kind in kinds:
        asked.setdefault(content.exceptions[kind], []).append(KINDS[kind].title.lower())
    lines = []
    for request, titles in asked.items():
        label = f"{_ASKS[request.status]} the {', '.join(titles)}"
        if request.status == EvidenceStatus.DEFERRED and request.due_on:
            if request.due_on < today_in(access.proposal.round):
                raise Refusal("The team asks to defer evidence to a date that has passed.")
            label += f" until {day(request.due_on)}"
        lines.append(Line(label, f"“{request.reason}”"))
    for entry in (each for each in content.evidence if each.kind in kinds):
        flaw = f" It does not count as supplied, as {entry.flaw.reason}." if entry.flaw else ""
        lines.append(Line(entry.title, entry.summary + flaw))
    answers = answered(content.screening).items()
    if screening := "\n".join(f"{ask} {'Yes' if is_so else 'No'}" for ask, is_so in answers):
        lines.append(Line("Screening", screening))
    return lines


def of_reminder(access: Access, lookups: Lookups) -> list[Line]:
    cycle = transitions.cycle_in(access, CycleState.IN_REVIEW)
    readers = reminders.readers_to_remind(access.actor, cycle, lookups.reminded)
    return [
        Line("To be reminded", ", ".join(reader.name for reader in readers)),
        Line("Reviews due", day(cycle.readers_due_at, access.proposal.round.zone)),
    ]


def of_agenda(access: Access, lookups: Lookups) -> list[Line]:
    cycle = transitions.cycle_in(access, *agenda.READY)
    _require_on_no_agenda(cycle, lookups)
    return [_verdicts(cycle)]


def of_go(access: Access, lookups: Lookups) -> list[Line]:
    """Anything that calls for the chair's own words keeps a proposal out, gate or no gate."""
    cycle = transitions.cycle_in(access, CycleState.IN_REVIEW)
    _require_unanimous(cycle)
    _require_on_no_agenda(cycle, lookups)
    go = Recommendation(
        revision_id=cycle.revision_id, outcome=Outcome.GO, created_by_id=access.actor.id
    )
    gate = check_gate(access.proposal, proposed=go)
    if unruled_kinds(cycle):
        raise Refusal("Its exceptions await your ruling.")
    if gaps := gate.gaps_for(Outcome.GO):
        raise Refusal(" ".join(gap.text for gap in gaps))
    if waiting_correction(cycle):
        raise Refusal("The PI has offered a correction, which awaits your answer.")
    if owed_conditions(cycle):
        raise Refusal("A go would carry conditions, so recommend it on its own page.")
    if cycle.recommendations and cycle.recommendations[-1].revision_id == cycle.revision_id:
        raise Refusal("It was sent back, so recommend it on its own page.")
    excepted = (f"{KINDS[e.kind].title} {e.status}" for e in gate.standings if e.reason)
    lines = [
        _verdicts(cycle),
        Line("Exceptions", ", ".join(excepted).capitalize()),
        Line("Advice still open", "\n".join(each.text for each in panel.open_concerns(cycle))),
    ]
    return [line for line in lines if line.text]


def _require_unanimous(cycle: Cycle) -> None:
    verdicts = {review.verdict for review in panel.counted_reviews(cycle)}
    if not verdicts:
        raise Refusal("It has no verdict yet.")
    if len(verdicts) > 1:
        raise Refusal("Its readers are split.")
    if verdicts != {Verdict.GO}:
        raise Refusal(f"Its readers say “{words(verdicts.pop() or '')}”.")
    if awaited := panel.awaited_readers(cycle):
        raise Refusal(f"Yet to file: {', '.join(reader.name for reader in awaited)}.")
    if dissents := counted_dissents(cycle):
        raise Refusal(f"{counted(len(dissents), 'dissent is', 'dissents are')} on record.")
    if not all(ballot for vote in cycle.votes for ballot in vote.ballots.values()):
        raise Refusal("Someone voted against it at a meeting.")


def _require_on_no_agenda(cycle: Cycle, lookups: Lookups) -> None:
    if item := lookups.open_items.get(cycle.proposal_id):
        raise Refusal(f"It is on the agenda of “{item.meeting.title}”.")


def _verdicts(cycle: Cycle) -> Line:
    filed = panel.filed_reviews(cycle)
    said = (f"{each.assignment.user.name}: {words(each.verdict or '')}" for each in filed)
    return Line("Verdicts", "\n".join(said) or "None yet")
