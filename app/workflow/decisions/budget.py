"""The money that a round has committed, and the warning for going past its budget."""

from decimal import Decimal

from sqlalchemy import exists, func, select

from app.models.decisions import Decision, Disposition
from app.models.proposals import Proposal, ProposalState
from app.models.rounds import Round
from app.services.database import db
from app.services.templating import money
from app.workflow.core.access import Access, Right, visible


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
    total = committed_in(proposal.round, except_for=proposal) + (
        proposal.cycle.amount if proposal.cycle else 0
    )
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
