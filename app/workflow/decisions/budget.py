"""The money that a round has committed, and the warning for going past its budget."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import sqlalchemy as sa

from app.models.accounts import User
from app.models.awards import LedgerEntry, Payment
from app.models.decisions import IS_PENDING, Decision
from app.models.proposals import Proposal, ProposalState
from app.models.review.panel import Outcome
from app.models.rounds import Round
from app.services.database import db, lock_name, pending
from app.services.templating import money
from app.workflow.core.access import Access, Right, visible
from app.workflow.core.warnings import warn

_PROMISED = (ProposalState.SELECTED, ProposalState.AWARDED, ProposalState.CLOSED)
_UNSEEN = "You cannot see every proposal in this round"
# What a decision gives: the award of a go, or what a selected proposal asks for.
AMOUNT_DECIDED = sa.func.coalesce(
    Decision.amount, sa.case((Decision.outcome == Outcome.SELECTED, Proposal.amount))
)


@dataclass(frozen=True)
class Budget:
    """A round's budget as one person may know it."""

    round: Round
    # What is committed to each proposal that they can see, by its number.
    commitments: dict[int, Decimal]
    # False if any proposal is hidden from them, whatever has become of it.
    is_whole: bool

    @cached_property
    def committed(self) -> Decimal:
        return sum(self.commitments.values(), Decimal(0))

    @property
    def left(self) -> Decimal:
        return self.round.budget - self.committed

    @property
    def summary(self) -> str:
        share = f"{self._money(self.committed)} of the budget of {self._money(self.round.budget)}"
        if not self.is_whole:
            return f"At least {share} is committed. {_UNSEEN}, so you cannot tell what is left."
        if self.left < 0:
            return f"{share} is committed, which is {self._money(-self.left)} too much."
        return f"{share} is committed, which leaves {self._money(self.left)}."

    @property
    def headlines(self) -> list[tuple[str, str, str]]:
        """The summary as figures, each with its label and a note."""
        committed, left = self._money(self.committed), self._money(abs(self.left))
        of_budget = f"Of a budget of {self._money(self.round.budget)}"
        if not self.is_whole:
            unknown = ("Left in the budget", "Not known", _UNSEEN)
            return [("Committed, at least", committed, of_budget), unknown]
        label = "Past the budget by" if self.left < 0 else "Left in the budget"
        return [("Committed", committed, of_budget), (label, left, "")]

    def warning(self, more: Decimal = Decimal(0)) -> str | None:
        """What to say of a step that commits money, with any that is not counted yet."""
        if (excess := more - self.left) > 0:
            amount = self._money(excess) if self.is_whole else f"at least {self._money(excess)}"
            return f"With this, the round is {amount} past its budget."
        if not self.is_whole:
            return f"{_UNSEEN}, so this may take it past its budget. Ask an officer who can."
        return None

    def _money(self, amount: Decimal) -> str:
        return money(amount, self.round.currency)


def budget_of(actor: User, round_: Round) -> Budget:
    """A proposal counts for the largest of what it is promised, is about to be, and was paid.

    So an unreleased decision can commit money, but frees none.
    """
    in_round, is_seen = Proposal.round_id == round_.id, visible(actor, Right.SEE_PENDING_DECISION)
    kinds = (
        sa.select(Proposal.id, Proposal.amount).where(Proposal.state.in_(_PROMISED)),
        sa.select(Proposal.id, AMOUNT_DECIDED).join(Proposal.decisions).where(IS_PENDING),
        sa.select(Proposal.id, sa.func.sum(LedgerEntry.amount))
        .join_from(Proposal, Payment)
        .join(Payment.entries)
        .group_by(Proposal.id),
    )
    amounts = sa.union_all(*(each.where(in_round, is_seen) for each in kinds)).subquery().c
    rows = db.session.execute(
        sa.select(amounts.id, sa.func.max(amounts.amount))
        .where(amounts.amount > Decimal(0))
        .group_by(amounts.id)
    )
    commitments = {row[0]: row[1] for row in rows}
    hidden = sa.exists().where(in_round, Proposal.submitted_at.is_not(None), ~is_seen)
    return Budget(round_, commitments, is_whole=not db.session.scalar(sa.select(hidden)))


def grants_money(decision: Decision) -> bool:
    """Whether an unreleased decision gives more than the award that stands, if there is one."""
    proposal = decision.proposal
    has_award = proposal.state in (ProposalState.AWARDED, ProposalState.CLOSED)
    awarded = (proposal.amount or 0) if has_award else 0
    return decision.outcome == Outcome.SELECTED or (decision.amount or 0) > awarded


def check_budget(access: Access) -> None:
    """For an operation, once it has committed money to a proposal."""
    put_off = pending(db.session).get("budget_checks")
    if put_off is not None:
        put_off[access.proposal.round_id] = access
        return
    lock_name("budget")
    if warning := budget_of(access.actor, access.proposal.round).warning():
        warn(warning)


@contextmanager
def checking_budget_once() -> Iterator[None]:
    """For an operation on many proposals: one check at its end, and so at most one warning."""
    pending(db.session)["budget_checks"] = {}
    yield
    for access in pending(db.session).pop("budget_checks").values():
        check_budget(access)
