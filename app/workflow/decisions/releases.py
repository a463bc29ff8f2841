"""A round's unreleased decisions, and releasing them together."""

from collections.abc import Collection
from decimal import Decimal
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import selectinload

from app.errors import InputError, NotFound, Refusal
from app.models.accounts import User
from app.models.decisions import IS_PENDING, IS_READY, Decision, Letter
from app.models.proposals import Proposal, ProposalState, reference_of
from app.models.review.panel import Outcome
from app.models.rounds import Round
from app.services import locks
from app.services.among import among
from app.services.database import db, lock_proposals, transaction, whether
from app.workflow.core.access import Clause, Right, authorize_all, visible
from app.workflow.core.history import writing_together
from app.workflow.core.validation import naming
from app.workflow.decisions.budget import AMOUNT_DECIDED, checking_budget_once
from app.workflow.decisions.deciding import release_decision
from app.workflow.gate.loading import load_gates

_LOAD_DECISIONS = (
    selectinload(Proposal.decisions).selectinload(Decision.letters).joinedload(Letter.supersession),
    selectinload(Proposal.decisions).selectinload(Decision.conditions),
)


class Unreleased(NamedTuple):
    decision_id: int
    number: int
    title: str
    pi: str
    outcome: Outcome
    letter_id: int | None
    is_ready: bool
    # What it selects or awards. Other outcomes give nothing.
    amount: Decimal | None

    @property
    def reference(self) -> str:
        return reference_of(self.number)


def unreleased_in(actor: User, round_: Round, *conditions: Clause) -> list[Unreleased]:
    letter = sa.select(sa.func.max(Letter.id)).where(Letter.decision_id == Decision.id)
    rows = db.session.execute(
        sa.select(Decision.id, Proposal.id, Proposal.title, User.name, Decision.outcome)
        .add_columns(letter.scalar_subquery(), whether(IS_READY), AMOUNT_DECIDED)
        .join_from(Decision, Decision.proposal)
        .join(Proposal.pi)
        .where(Proposal.round_id == round_.id, IS_PENDING, *conditions)
        .where(visible(actor, Right.SEE_PENDING_DECISION))
        .order_by(Proposal.id)
    )
    return [Unreleased(*row) for row in rows]


def count_undecided(actor: User, round_: Round) -> int:
    """How many proposals in merit review a release now would leave waiting."""
    decided = sa.exists().where(Decision.proposal_id == Proposal.id, IS_PENDING)
    return db.session.execute(
        sa.select(sa.func.count(Proposal.id))
        .where(Proposal.round_id == round_.id, Proposal.state == ProposalState.SUBMITTED, ~decided)
        .where(visible(actor, Right.SEE_PENDING_DECISION))
    ).scalar_one()


def _to_release(actor: User, round_: Round, decision_ids: Collection[int]) -> list[Unreleased]:
    wanted = set(decision_ids)
    if not wanted:
        raise InputError("Tick at least one outcome to release.")
    chosen = [each for each in unreleased_in(actor, round_) if each.decision_id in wanted]
    if len(chosen) < len(wanted):
        raise Refusal(
            "Nothing was released, because a decision was released or taken back after you "
            "opened this page. Look again."
        )
    return chosen


def release_together(actor: User, round_: Round, decision_ids: Collection[int]) -> list[Unreleased]:
    """Release the very decisions that the officer saw, at one instant, or none of them."""
    with transaction(locks.BULK), checking_budget_once():
        decided = sa.select(Decision.proposal_id).where(among(Decision.id, decision_ids))
        lock_proposals(db.session.scalars(decided).all())
        chosen = _to_release(actor, round_, decision_ids)
        numbers = among(Proposal.id, [each.number for each in chosen])
        found = authorize_all(actor, Right.DECIDE, numbers, load=_LOAD_DECISIONS)
        accesses = {access.proposal.id: access for access in found}
        load_gates([access.proposal for access in found])
        with writing_together():
            for each in chosen:
                with naming(each.number):
                    if each.number not in accesses:
                        raise NotFound
                    release_decision(accesses[each.number], each.decision_id)
    return chosen
