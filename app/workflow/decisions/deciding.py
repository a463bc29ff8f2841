"""The officer's decisions, on merit and through the gate, and their release."""

from collections.abc import Sequence

from app.errors import Refusal
from app.models.accounts import User
from app.models.decisions import Condition, Decision, Disposition, Grounds
from app.models.proposals import Proposal, ProposalState
from app.models.review.cycles import CycleKind, CycleState
from app.models.review.panel import Outcome, Terms
from app.services.backlog import enqueue_many
from app.services.database import db, operation
from app.services.templating import words
from app.workflow.core import transitions
from app.workflow.core.access import Access, Right, authorize
from app.workflow.core.anonymity import require_no_reader_named
from app.workflow.core.gaps import refuse_gaps
from app.workflow.core.history import record
from app.workflow.core.tags import Tag
from app.workflow.core.transitions import halt
from app.workflow.core.validation import require_reason
from app.workflow.decisions.budget import check_budget, grants_money
from app.workflow.decisions.instalments import schedule_payments
from app.workflow.gate.independence import independence_gaps
from app.workflow.gate.merit_reviews import merit_gaps
from app.workflow.gate.panel import disciplines_of
from app.workflow.gate.rules import check_gate
from app.workflow.proposals.drafts import reset_draft
from app.workflow.proposals.revisions import awarded_revision, restate_proposal
from app.workflow.review import withdrawals
from app.workflow.review.cycles import add_cycle
from app.workflow.review.panel.recommendations import check_terms
from app.workflow.rounds.deadlines import SUBMITTING, stands_warned

# What a cycle's release does to the proposal, by its kind and whether it is a go.
# Any other release leaves the proposal as it was.
_EFFECTS = {
    (CycleKind.FIRST, True): transitions.AWARD,
    (CycleKind.FIRST, False): transitions.REFUSE,
    (CycleKind.APPEAL, True): transitions.AWARD,
    (CycleKind.REOPENING, False): transitions.REVOKE,
}


@operation
def decide_on_merit(actor: User, number: int, *, select_it: bool, reasons: str) -> Decision:
    """Nothing changes for the team until the decision is released."""
    access = authorize(actor, number, Right.DECIDE)
    transitions.require_step(access, transitions.SELECT)
    refuse_gaps("It cannot be decided yet.", merit_gaps(access.proposal))
    return record_decision(access, merit_decision(select_it=select_it, reasons=reasons))


def merit_decision(*, select_it: bool, reasons: str) -> Decision:
    if not select_it:
        require_reason(reasons, field="reasons")
    return Decision(outcome=Outcome.SELECTED if select_it else Outcome.DECLINED, reasons=reasons)


def can_decide(access: Access) -> bool:
    """Whether a recommendation waits, and this is an officer who took no part in its review."""
    cycle = access.proposal.cycle
    is_waiting = transitions.can_take(access, transitions.DECIDE)
    return is_waiting and cycle is not None and not independence_gaps(cycle, access.actor)


@operation
def decide(
    actor: User,
    number: int,
    *,
    approve: bool,
    reasons: str = "",
    added_conditions: Sequence[Terms] = (),
) -> Decision:
    """The officer may add conditions or refuse, and can neither drop a condition nor overrule."""
    access = authorize(actor, number, Right.DECIDE)
    proposal = access.proposal
    cycle = transitions.cycle_in(access, CycleState.RECOMMENDED)
    recommendation = cycle.recommendations[-1]
    conditions = [*recommendation.conditions, *added_conditions] if approve else []
    outcome = Outcome.NO_GO
    if approve:
        outcome = Outcome.GO_WITH_CONDITIONS if conditions else Outcome.GO
    gate = check_gate(proposal, officer=actor)
    gate.require(outcome)
    require_no_reader_named(proposal, reasons, field="reasons")
    if approve:
        check_terms(cycle, added_conditions)
    else:
        require_reason(reasons, field="reasons")
    decision = Decision(
        cycle=cycle,
        recommendation=recommendation,
        outcome=outcome,
        reasons=reasons,
        amount=cycle.amount if approve else None,
        grounds=Grounds(
            evidence=gate.standings,
            readers=len(gate.reviews),
            disciplines=len(disciplines_of(gate.reviews)),
        ),
        conditions=[Condition(**dict(terms)) for terms in conditions],
    )
    transitions.take(access, transitions.DECIDE)
    return record_decision(access, decision)


def pending_obstacle(proposal: Proposal) -> str | None:
    if proposal.pending_decision:
        return "There is a decision already. Release it, or take it back."
    return None


def record_decision(access: Access, decision: Decision) -> Decision:
    record_decisions([(access, decision)])
    return decision


def record_decisions(made: Sequence[tuple[Access, Decision]]) -> None:
    """Store each decision on its proposal's latest revision, and have its letter written."""
    for access, decision in made:
        proposal = access.proposal
        if obstacle := pending_obstacle(proposal):
            raise Refusal(obstacle)
        assert proposal.revision is not None
        decision.revision, decision.created_by = proposal.revision, access.actor
        proposal.decisions.append(decision)
    db.session.flush()
    for access, decision in made:
        summary = summary_of(Tag.DECISION_MADE, decision.outcome)
        record(access, Tag.DECISION_MADE, summary, decision_id=decision.id)
        if grants_money(decision):
            check_budget(access)
    enqueue_many("letters", [decision.id for _, decision in made if decision.needs_letter])


def summary_of(tag: Tag, outcome: Outcome) -> str:
    step = {Tag.DECISION_MADE: "Decided", Tag.DECISION_RELEASED: "Released the outcome"}[tag]
    return f"{step}: {words(outcome).lower()}"


@operation
def take_back(actor: User, number: int, decision_id: int) -> None:
    access = authorize(actor, number, Right.DECIDE)
    take_back_decision(access, _pending(access, decision_id))


def take_back_decision(access: Access, decision: Decision) -> None:
    decision.disposition = Disposition(released=False, created_by_id=access.actor.id)
    if transitions.can_take(access, transitions.TAKE_BACK):
        transitions.take(access, transitions.TAKE_BACK)
    summary = "Took back the decision"
    record(access, Tag.DECISION_TAKEN_BACK, summary, decision_id=decision.id)


@operation
def release(actor: User, number: int, decision_id: int) -> Decision:
    return release_decision(authorize(actor, number, Right.DECIDE), decision_id)


def release_decision(access: Access, decision_id: int) -> Decision:
    decision = _pending(access, decision_id)
    if not decision.is_ready:
        raise Refusal("The letter is not ready yet.")
    if grants_money(decision):
        check_budget(access)
    _take_effect(access, decision)
    decision.disposition = Disposition(released=True, created_by_id=access.actor.id)
    if decision.outcome.is_go:
        restate_proposal(access.proposal)
    elif decision.cycle and decision.cycle.kind == CycleKind.AMENDMENT:
        reset_draft(access, awarded_revision(access.proposal))
    summary = summary_of(Tag.DECISION_RELEASED, decision.outcome)
    record(access, Tag.DECISION_RELEASED, summary, decision_id=decision_id)
    return decision


@operation
def reinstate(actor: User, number: int, reason: str) -> None:
    """Undo a withdrawal or a lapse. The money that it freed may have gone to others since."""
    access = authorize(actor, number, Right.DECIDE)
    before = access.proposal.state
    withdrawals.reinstate(actor, number, reason)
    if before != access.proposal.state == ProposalState.SELECTED:
        check_budget(access)


def _take_effect(access: Access, decision: Decision) -> None:
    proposal = access.proposal
    if decision.outcome == Outcome.LAPSED:
        if not stands_warned(proposal):
            raise Refusal("The team has answered since. Take the lapse back.")
        halt(access, transitions.LAPSE)
        return
    if decision.cycle is None:
        is_selected = decision.outcome == Outcome.SELECTED
        transitions.take(access, transitions.SELECT if is_selected else transitions.DECLINE)
        if is_selected:
            add_cycle(proposal, CycleKind.FIRST)
        return
    check_gate(proposal, officer=decision.created_by).require(decision.outcome)
    transitions.take(access, transitions.RELEASE)
    if effect := _EFFECTS.get((decision.cycle.kind, decision.outcome.is_go)):
        transitions.take(access, effect)
        if effect is transitions.AWARD:
            schedule_payments(decision, access.actor.id)


def _pending(access: Access, decision_id: int) -> Decision:
    decision = access.proposal.pending_decision
    if decision is None or decision.id != decision_id:
        raise Refusal("This decision has already been released or taken back.")
    return decision


def decisions_for(access: Access) -> list[Decision]:
    """The decisions that this person may know of, newest first."""
    if not access.can(Right.SEE_OUTCOME):
        return []
    sees_pending = access.can(Right.SEE_PENDING_DECISION)
    return [
        decision
        for decision in reversed(access.proposal.decisions)
        if decision.is_released or (sees_pending and decision.disposition is None)
    ]


def outcomes_for(access: Access) -> list[Decision]:
    """The released outcomes that still bear on the proposal, newest first."""
    proposal, cycle = access.proposal, access.proposal.cycle
    if cycle is None and proposal.state in SUBMITTING:
        return []
    is_current = {
        Outcome.SELECTED: cycle is not None and cycle.number == 1 and cycle.revision_id is None,
        Outcome.LAPSED: proposal.state == ProposalState.LAPSED or bool(cycle and cycle.halted),
    }
    return [
        decision
        for decision in decisions_for(access)
        if decision.is_released and is_current.get(decision.outcome, True)
    ]
