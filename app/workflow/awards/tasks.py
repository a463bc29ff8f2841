"""The tasks that follow a go."""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import aliased

from app.models.awards import (
    Acceptance,
    ConflictFinding,
    Fulfilment,
    Payment,
    Postponement,
    ProgressReport,
    Reading,
    SignOff,
)
from app.models.decisions import Condition, Decision, Disposition
from app.models.proposals import Proposal, ProposalState
from app.models.staffing import Conflict
from app.workflow.awards.payments import RELEASED_PAYMENTS
from app.workflow.core.access import Clause, Right
from app.workflow.core.conflicts import has_conflict
from app.workflow.core.pages import Page
from app.workflow.core.tasks import Due, TaskRule

_STANDS = (Proposal.state == ProposalState.AWARDED) | (Proposal.state == ProposalState.CLOSED)


def award_rules() -> list[TaskRule]:
    return [*_condition_rules(), *_money_rules(), *_closing_rules()]


def _rule(label: str, right: Right, when: Clause, due_on: Due = None) -> TaskRule:
    return TaskRule(label, Page.AWARD, right, _STANDS & when, due_on=due_on)


def _goes(column: Any) -> sa.Select[Any]:
    query = sa.select(column).select_from(Decision).join(Disposition).correlate(Proposal)
    is_go = Decision.amount.is_not(None)
    return query.where(Decision.proposal_id == Proposal.id, Disposition.released, is_go)


def _condition_rules() -> Iterator[TaskRule]:
    postponed = sa.select(sa.func.max(Postponement.due_on)).where(
        Postponement.condition_id == Condition.id
    )
    due_on = sa.func.coalesce(postponed.scalar_subquery(), Condition.due_on)
    later = aliased(Decision)
    later_go = sa.exists().where(
        later.proposal_id == Decision.proposal_id,
        later.id > Decision.id,
        later.amount.is_not(None),
        later.disposition.has(Disposition.released),
    )
    binding = _goes(sa.func.min(due_on)).join(Condition, Condition.decision_id == Decision.id)
    binding = binding.where(Condition.deferred_kind.is_(None) | ~later_go)

    def earliest(*conditions: Clause) -> sa.ScalarSelect[Any]:
        return binding.where(*conditions).scalar_subquery()

    sent = sa.select(sa.func.max(Fulfilment.id)).where(Fulfilment.condition_id == Condition.id)
    latest = sent.correlate(Condition).scalar_subquery()
    answer = sa.exists().where(
        SignOff.fulfilment_id == latest,
        ~has_conflict(SignOff.created_by_id, Decision.proposal_id),
    )
    unaccepted = earliest(Decision.id.not_in(sa.select(Acceptance.decision_id)))
    yield _rule("Accept the conditions", Right.LEAD, unaccepted.is_not(None))
    owed = earliest(latest.is_(None) | answer.where(~SignOff.accepted))
    yield _rule("Meet a condition", Right.EDIT, owed.is_not(None), owed)
    waiting = (latest.is_not(None), ~answer)
    yield _rule("Sign off a condition", Right.CHAIR, earliest(*waiting).is_not(None))
    is_read = sa.exists().where(Reading.fulfilment_id == latest)
    unread = earliest(*waiting, Condition.deferred_kind.is_not(None), ~is_read)
    yield _rule("Read the deferred evidence", Right.REVIEW, unread.is_not(None))

    reports = sa.select(sa.func.min(ProgressReport.due_on))
    report_due = reports.filter_by(proposal_id=Proposal.id, filed_at=None).scalar_subquery()
    yield _rule("Report on your commitments", Right.EDIT, report_due.is_not(None), report_due)


def _money_rules() -> Iterator[TaskRule]:
    planned = (Payment.proposal_id == Proposal.id, Payment.replaced_at.is_(None))
    total = sa.select(sa.func.coalesce(sa.func.sum(Payment.amount), sa.literal_column("0")))
    awarded = _goes(Decision.amount).order_by(Decision.id.desc()).limit(1).scalar_subquery()
    unreleased = sa.select(sa.func.min(Payment.due_on)).where(Payment.id.not_in(RELEASED_PAYMENTS))
    payment_due = unreleased.where(*planned).scalar_subquery()
    planned_total = total.where(*planned).scalar_subquery()
    # An amendment may lower the award below what is planned.
    is_off = (planned_total < awarded) | (planned_total > awarded) & payment_due.is_not(None)
    yield _rule("Split the award into payments", Right.DECIDE, is_off)
    yield _rule(
        "See whether a payment is cleared", Right.PAY, payment_due.is_not(None), payment_due
    )

    unexamined = sa.exists().where(
        Conflict.proposal_id == Proposal.id,
        Conflict.is_late,
        Conflict.created_at > _goes(sa.func.max(Disposition.created_at)).scalar_subquery(),
        Conflict.id.not_in(sa.select(ConflictFinding.conflict_id)),
    )
    yield _rule("Look into a late conflict", Right.DECIDE, unexamined)


def _closing_rules() -> Iterator[TaskRule]:
    is_running = Proposal.state == ProposalState.AWARDED
    closing = sa.exists().where(
        ProgressReport.proposal_id == Proposal.id, ProgressReport.is_closing
    )
    yield _rule("Set the date of the closing report", Right.DECIDE, is_running & ~closing)
    is_reported = closing.where(ProgressReport.filed_at.is_not(None))
    yield _rule("Close the award", Right.DECIDE, is_running & is_reported)
