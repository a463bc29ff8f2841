"""How an award is paid unless an officer splits it otherwise."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from app.models.awards import Payment
from app.models.decisions import Condition, Decision
from app.services.database import db
from app.workflow.core.amounts import share_of
from app.workflow.core.validation import today_in


@dataclass(frozen=True)
class Instalment:
    amount: Decimal
    due_on: date


def payable_while(unmet: Iterable[Condition], award: Decimal) -> Decimal:
    """The most that may be paid in all while these conditions are not met."""
    percents = [
        recommendation.percent_before_conditions
        for each in unmet
        if each.holds_payment and (recommendation := each.decision.recommendation)
    ]
    return share_of(award, min(percents, default=100))


def usual_instalments(
    unpaid: Decimal, payable: Decimal, today: date, conditions_due: Iterable[date]
) -> list[Instalment]:
    """What may be paid now, and any rest once the last condition is due."""
    both = Instalment(payable, today), Instalment(unpaid - payable, max([today, *conditions_due]))
    return [each for each in both if each.amount > 0]


def schedule_payments(go: Decision, officer_id: int) -> None:
    """For the go that makes an award. A later one leaves the payments to an officer."""
    amount = go.amount or Decimal(0)
    payable, today = payable_while(go.conditions, amount), today_in(go.proposal.round)
    db.session.add_all(
        Payment(proposal_id=go.proposal_id, created_by_id=officer_id, **vars(each))
        for each in usual_instalments(amount, payable, today, (c.due_on for c in go.conditions))
    )
