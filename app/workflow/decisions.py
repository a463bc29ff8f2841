"""The officer's decisions, on merit and through the gate, and their release."""

from collections.abc import Sequence
from decimal import Decimal

from sqlalchemy import exists, func, select

from app.errors import InputError, Refusal
from app.models.accounts import User
from app.models.cycles import CycleKind, CycleState
from app.models.decisions import Condition, Decision, Disposition, Grounds
from app.models.history import Audience
from app.models.panel import Outcome, Terms
from app.models.proposals import Proposal, ProposalState
from app.models.rounds import Round
from app.services import queue
from app.services.database import db, operation
from app.services.templating import money, words
from app.workflow import transitions
from app.workflow.access import Access, Right, authorize, visible
from app.workflow.cycles import open_cycle
from app.workflow.gate import check_gate
from app.workflow.gate.gaps import refuse_gaps
from app.workflow.gate.panel import disciplines_of
from app.workflow.history import record
from app.workflow.merit import merit_gaps
from app.workflow.officers.deadlines import stands_warned
from app.workflow.panel.anonymity import require_no_reader_named
from app.workflow.panel.recommendations import check_terms
from app.workflow.proposals import halt
from app.workflow.reasons import require_reason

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
    proposal = access.proposal
    transitions.require_step(access, transitions.SELECT)
    refuse_gaps("It cannot be decided yet.", merit_gaps(proposal))
    if not select_it:
        require_reason(reasons, field="reasons")
    outcome = Outcome.SELECTED if select_it else Outcome.DECLINED
    return record_decision(access, Decision(outcome=outcome, reasons=reasons))


@operation
def decide(
    actor: User,
    number: int,
    *,
    approve: bool,
    reasons: str = "",
    added_conditions: Sequence[Terms] = (),
    over_budget: bool = False,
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
        _check_budget(access, confirmed=over_budget)
    else:
        require_reason(reasons, field="reasons")
    decision = Decision(
        cycle=cycle,
        recommendation=recommendation,
        outcome=outcome,
        reasons=reasons,
        amount=proposal.amount if approve else None,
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
    """Store a decision on the latest revision, and have its letter written."""
    proposal = access.proposal
    if obstacle := pending_obstacle(proposal):
        raise Refusal(obstacle)
    assert proposal.revision is not None
    decision.revision, decision.created_by = proposal.revision, access.actor
    proposal.decisions.append(decision)
    db.session.flush()
    summary = f"Decided: {words(decision.outcome).lower()}"
    record(access, "decision.made", summary, Audience.OFFICERS, decision_id=decision.id)
    if decision.needs_letter:
        queue.enqueue("letters", decision.id)
    return decision


def committed_in(round_: Round, except_for: Proposal | None = None) -> Decimal:
    """The total of the round's awards, counting any go that is not released yet."""
    is_award = Proposal.state.in_((ProposalState.AWARDED, ProposalState.CLOSED))
    latest_goes = (
        select(func.max(Decision.id))
        .join(Decision.proposal)
        .outerjoin(Decision.disposition)
        .where(Proposal.round_id == round_.id, Decision.amount.is_not(None))
        .where(Disposition.released.is_(None) | (Disposition.released & is_award))
        .where(Proposal.id != (except_for.id if except_for else 0))
        .group_by(Decision.proposal_id)
    )
    total = select(func.sum(Decision.amount)).where(Decision.id.in_(latest_goes.correlate(None)))
    return db.session.scalar(total) or Decimal(0)


def budget_excess(proposal: Proposal) -> Decimal:
    """How far a go for this proposal would take the round past its budget."""
    total = committed_in(proposal.round, except_for=proposal) + (proposal.amount or 0)
    return max(total - proposal.round.budget, Decimal(0))


def budget_warning(access: Access) -> str | None:
    """Why a go would need confirming, in words that tell nothing of a proposal hidden from them."""
    round_ = access.proposal.round
    submitted = (Proposal.round_id == round_.id, Proposal.submitted_at.is_not(None))
    hidden = ~visible(access.actor, Right.SEE_PENDING_DECISION)
    if db.session.scalar(select(exists().where(*submitted, hidden))):
        return (
            "You cannot see every proposal in this round, so you cannot be told whether a go "
            "takes it past its budget. Ask an officer who can."
        )
    if excess := budget_excess(access.proposal):
        return f"A go takes the round {money(excess, round_.currency)} past its budget."
    return None


def _check_budget(access: Access, *, confirmed: bool) -> None:
    if not confirmed and (warning := budget_warning(access)):
        raise InputError(f"{warning} Confirm that you mean to go ahead.", field="over_budget")


@operation
def take_back(actor: User, number: int, decision_id: int) -> None:
    access = authorize(actor, number, Right.DECIDE)
    decision = _pending(access, decision_id)
    decision.disposition = Disposition(released=False, created_by_id=actor.id)
    if transitions.can_take(access, transitions.TAKE_BACK):
        transitions.take(access, transitions.TAKE_BACK)
    summary = "Took back the decision"
    record(access, "decision.taken_back", summary, Audience.OFFICERS, decision_id=decision_id)


@operation
def release(actor: User, number: int, decision_id: int) -> Decision:
    access = authorize(actor, number, Right.DECIDE)
    decision = _pending(access, decision_id)
    if decision.needs_letter and (decision.letter is None or decision.letter.supersession):
        raise Refusal("The letter is not ready yet.")
    _take_effect(access, decision)
    decision.disposition = Disposition(released=True, created_by_id=actor.id)
    summary = f"Released the outcome: {words(decision.outcome).lower()}"
    record(access, "decision.released", summary, Audience.EVERYONE, decision_id=decision_id)
    return decision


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
            open_cycle(proposal, CycleKind.FIRST)
        return
    check_gate(proposal, officer=decision.created_by).require(decision.outcome)
    transitions.take(access, transitions.RELEASE)
    if effect := _EFFECTS.get((decision.cycle.kind, decision.outcome.is_go)):
        transitions.take(access, effect)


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
