"""The tasks that follow a go. Each is there only while its holder can carry it out."""

from collections.abc import Iterator

import sqlalchemy as sa

from app.models.awards import ProgressReport
from app.models.proposals import Proposal
from app.models.review.cycles import CYCLE_IS_OPEN, Cycle, CycleKind, CycleState
from app.models.staffing import Assignment, Duty
from app.workflow.awards import record
from app.workflow.awards.clearance import CLEARED_DUE_ON, HAS_CLEARED_PAYMENT
from app.workflow.awards.obligations import (
    AWAITS_PANEL,
    AWAITS_READER,
    DUE_ON,
    IS_OPEN,
    IS_OVERDUE,
    has_obligation,
    of_obligations,
)
from app.workflow.awards.reports import CLOSING_GAPS, HAS_CLOSING_REPORT, IS_RUNNING
from app.workflow.core.access import PERSON, Clause, Right
from app.workflow.core.conflicts import eligible
from app.workflow.core.pages import Page
from app.workflow.core.tasks import Due, TaskRule, cycle_is
from app.workflow.gate.independence import chairs, has_no_chair
from app.workflow.rounds.deadlines import TEAM_IS_OVERDUE

_reader = sa.select(Assignment.id).filter_by(
    proposal_id=Proposal.id, cycle_number=Proposal.cycle_number, duty=Duty.READER, ended_at=None
)
_reader = _reader.where(~chairs(Assignment.user_id), eligible(Assignment.user_id))
_UNREAD = record.GO_STANDS & has_obligation(AWAITS_READER)

NEEDS_READING = _UNREAD & ~chairs(PERSON)
# Nobody can be assigned between a recommendation and its release.
LACKS_READER = (
    _UNREAD
    & ~_reader.correlate(Proposal).exists()
    & ~cycle_is(CycleState.RECOMMENDED, CycleState.DECIDED)
)
# An open cycle asks for its own stand-in.
LACKS_CHAIR = has_obligation(AWAITS_PANEL) & ~CYCLE_IS_OPEN & has_no_chair()


def award_rules() -> list[TaskRule]:
    return [*_condition_rules(), *_money_rules(), *_closing_rules()]


def _rule(
    label: str, right: Right, when: Clause, due_on: Due = None, page: Page = Page.AWARD
) -> TaskRule:
    return TaskRule(label, page, right, record.GO_STANDS & when, due_on=due_on)


def _earliest(where: Clause) -> Due:
    return of_obligations(sa.func.min(DUE_ON), where).scalar_subquery()


def _condition_rules() -> Iterator[TaskRule]:
    yield _rule("Accept the conditions", Right.LEAD, record.IS_UNACCEPTED)
    for label, right, where in (
        ("Meet a condition", Right.EDIT, IS_OPEN & ~AWAITS_PANEL),
        ("Sign off a condition", Right.CHAIR, AWAITS_PANEL & ~AWAITS_READER),
        ("Follow up a condition, or move its date", Right.DECIDE, IS_OVERDUE),
    ):
        yield _rule(label, right, has_obligation(where), _earliest(where))
    due_on = _earliest(AWAITS_READER)
    yield _rule("Read the deferred evidence", Right.REVIEW, NEEDS_READING, due_on)
    label = "Assign a reader for the deferred evidence"
    yield _rule(label, Right.CHAIR, LACKS_READER, due_on, Page.READERS)
    yield _rule("Name a stand-in for the chair", Right.DECIDE, LACKS_CHAIR, page=Page.CONFLICTS)


def _money_rules() -> Iterator[TaskRule]:
    yield _rule("Split the award into payments", Right.DECIDE, record.NEEDS_SPLIT)
    can_release = HAS_CLEARED_PAYMENT & ~record.was_decided_by(PERSON)
    yield _rule("Release a cleared payment", Right.PAY, can_release, CLEARED_DUE_ON)
    # A reopening is the other way to settle one.
    unsettled = record.HAS_LATE_CONFLICT & ~record.IS_REOPENED
    yield _rule("Look into a late conflict", Right.DECIDE, unsettled)
    # A reopening holds every payment and cannot lapse, so silence must come to someone's notice.
    is_reopening = cycle_is(CycleState.REVISING) & (Cycle.kind == CycleKind.REOPENING)
    is_silent = is_reopening & TEAM_IS_OVERDUE
    label = "Go on without the team's revision"
    yield TaskRule(label, Page.OVERVIEW, Right.OVERSEE, is_silent, Cycle.team_due_at)


def _closing_rules() -> Iterator[TaskRule]:
    reports = sa.select(sa.func.min(ProgressReport.due_on))
    due_on = reports.filter_by(proposal_id=Proposal.id, filed_at=None).scalar_subquery()
    yield _rule("Report on your commitments", Right.LEAD, IS_RUNNING & due_on.is_not(None), due_on)
    label = "Set the date of the closing report"
    yield _rule(label, Right.DECIDE, IS_RUNNING & ~HAS_CLOSING_REPORT)
    yield _rule("Close the award", Right.DECIDE, IS_RUNNING & ~sa.or_(*CLOSING_GAPS.values()))
