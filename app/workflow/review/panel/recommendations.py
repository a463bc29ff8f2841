"""The chair's recommendation, and sending it back."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.errors import InputError
from app.evidence.registry import KINDS
from app.models.accounts import User
from app.models.content import EvidenceStatus
from app.models.decisions import KindStatus
from app.models.review.cycles import Cycle, CycleState
from app.models.review.panel import (
    Concern,
    Dissent,
    Outcome,
    Recommendation,
    Review,
    Settlement,
    Terms,
)
from app.services.database import db, operation
from app.services.templating import words
from app.workflow.core import transitions
from app.workflow.core.access import Access, Right, authorize
from app.workflow.core.anonymity import require_no_reader_named
from app.workflow.core.gaps import Gap
from app.workflow.core.history import record
from app.workflow.core.tags import Tag
from app.workflow.core.validation import require_future, require_reason
from app.workflow.gate.evidence import standings
from app.workflow.gate.panel import (
    awaited_readers,
    every_verdict,
    open_concerns,
    settled_concerns,
    support_gaps,
)
from app.workflow.gate.rules import check_gate
from app.workflow.gate.votes import binding_vote
from app.workflow.review.meetings.votes import (
    Tally,
    has_open_vote,
    require_no_open_vote,
    tallies_of,
)
from app.workflow.review.panel.dissent import counted_dissents
from app.workflow.review.panel.reviews import warn_of_awaited_readers


@dataclass(frozen=True)
class Advice:
    """A recommendation, with what an officer must see beside it."""

    recommendation: Recommendation
    # Those of every revision in the cycle.
    reviews: list[Review]
    exceptions: list[KindStatus]
    set_aside: list[Concern]
    # Still open, and never put to the team: advice, or the concerns behind a no-go.
    unsent: list[Concern]
    tallies: list[Tally]
    dissents: list[Dissent]


def advice_for(access: Access) -> Advice | None:
    cycle = access.proposal.cycle
    if cycle is None or cycle.recommendation is None or not access.can(Right.SEE_GATE):
        return None
    exceptions = [each for each in standings(cycle, cycle.content) if each.reason]
    return Advice(
        cycle.recommendation,
        every_verdict(cycle),
        exceptions,
        settled_concerns(cycle, Settlement.SET_ASIDE),
        unsent_concerns(cycle),
        tallies_of(cycle),
        counted_dissents(cycle),
    )


def unsent_concerns(cycle: Cycle) -> list[Concern]:
    return [concern for concern in open_concerns(cycle) if concern.point_id is None]


def owed_conditions(cycle: Cycle) -> list[Terms]:
    """The conditions that any go must carry: deferred evidence, and concerns made conditions."""
    deferred = [
        Terms(
            text=f"Supply the {KINDS[standing.kind].title.lower()}.",
            due_on=standing.due_on,
            deferred_kind=standing.kind,
        )
        for standing in standings(cycle, cycle.content)
        if standing.status == EvidenceStatus.DEFERRED and standing.due_on
    ]
    return deferred + [
        Terms(text=concern.settlement_text, due_on=concern.due_on)
        for concern in settled_concerns(cycle, Settlement.CONDITION)
        if concern.due_on
    ]


@dataclass(frozen=True)
class Obstacles:
    """What `recommend` would refuse, for the chair to know before writing."""

    is_voting: bool
    to_any_go: list[Gap]
    # Those to a go without conditions, besides.
    to_plain_go: list[Gap]
    # The reviews are in, and only a vote can still give a go its support.
    needs_vote: bool
    has_quorum: bool


def obstacles_in(cycle: Cycle) -> Obstacles:
    gaps, unsupported = check_gate(cycle.proposal).gaps, support_gaps(cycle)
    owed = [Gap("A go carries conditions already.")] if owed_conditions(cycle) else []
    is_all_in = not (gaps[3] or awaited_readers(cycle))
    return Obstacles(
        is_voting=has_open_vote(cycle),
        to_any_go=[gap for rule in (1, 2, 3, 4) for gap in gaps[rule]] + unsupported,
        to_plain_go=owed + ([] if unsupported else support_gaps(cycle, Outcome.GO)),
        needs_vote=bool(binding_vote(cycle) or (unsupported and is_all_in)),
        has_quorum=not gaps[3],
    )


def check_terms(cycle: Cycle, conditions: Sequence[Terms]) -> None:
    for terms in conditions:
        if not terms.text.strip():
            raise InputError("Each condition needs its wording.", field="conditions")
        require_future(cycle.proposal.round, terms.due_on, field="conditions")
        require_no_reader_named(cycle.proposal, terms.text, field="conditions")


@operation
def recommend(
    actor: User,
    number: int,
    outcome: Outcome,
    *,
    reasons: str,
    dissent: str = "",
    conditions: Sequence[Terms] = (),
    percent_before_conditions: int = 50,
) -> Recommendation:
    access = authorize(actor, number, Right.CHAIR)
    cycle = transitions.cycle_in(access, CycleState.IN_REVIEW)
    require_reason(reasons, field="reasons")
    require_no_reader_named(access.proposal, reasons, field="reasons")
    require_no_open_vote(cycle)
    check_terms(cycle, conditions)
    carried = [*owed_conditions(cycle), *conditions] if outcome.is_go else []
    _check_outcome(outcome, carried, percent_before_conditions)
    recommendation = Recommendation(
        revision_id=cycle.revision_id,
        outcome=outcome,
        reasons=reasons,
        dissent=dissent,
        conditions=carried,
        percent_before_conditions=percent_before_conditions,
        created_by_id=actor.id,
    )
    check_gate(access.proposal, proposed=recommendation).require(outcome)
    warn_of_awaited_readers(cycle)
    cycle.recommendations.append(recommendation)
    transitions.take(access, transitions.RECOMMEND)
    db.session.flush()
    record(
        access,
        Tag.PANEL_RECOMMENDED,
        f"Recommended: {words(outcome).lower()}",
        recommendation_id=recommendation.id,
    )
    return recommendation


def _check_outcome(outcome: Outcome, conditions: list[Terms], percent: int) -> None:
    if not (outcome.is_go or outcome == Outcome.NO_GO):
        raise InputError("Choose go, go with conditions or no-go.", field="outcome")
    if outcome == Outcome.GO and conditions:
        raise InputError("There are conditions, so choose “Go with conditions”.", field="outcome")
    if outcome == Outcome.GO_WITH_CONDITIONS and not conditions:
        raise InputError("Add a condition, or choose “Go”.", field="outcome")
    if not 0 <= percent <= 100:
        raise InputError("Give a share from 0 to 100.", field="percent_before_conditions")


@operation
def send_back(actor: User, number: int, reason: str) -> None:
    access = authorize(actor, number, Right.OVERSEE)
    transitions.take(access, transitions.SEND_BACK)
    require_reason(reason)
    summary = f"Sent it back to review: {reason}"
    record(access, Tag.PANEL_SENT_BACK, summary)
