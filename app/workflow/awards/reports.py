"""The team's reports on its commitments, and closing the award."""

from collections.abc import Mapping
from datetime import date

from sqlalchemy import exists, select

from app.errors import InputError, NotFound, Refusal
from app.models.accounts import User
from app.models.awards import Progress, ProgressReport
from app.models.base import now
from app.models.proposals import Proposal, ProposalState
from app.models.review.cycles import CYCLE_IS_OPEN
from app.services.database import db, operation, whether
from app.services.templating import day
from app.workflow.awards.obligations import IS_OPEN, has_obligation
from app.workflow.awards.record import HAS_LATE_CONFLICT, Award, award_of
from app.workflow.core import transitions
from app.workflow.core.access import Access, Right, authorize
from app.workflow.core.history import record, record_writing
from app.workflow.core.tags import Tag
from app.workflow.core.validation import require_future

_NO_RISKS = {"none": "The team saw no risk. Has any appeared?"}

# Reports are owed, and the award can be closed, only in this state.
IS_RUNNING = Proposal.state == ProposalState.AWARDED
HAS_CLOSING_REPORT = exists().where(
    ProgressReport.proposal_id == Proposal.id, ProgressReport.is_closing
)
CLOSING_GAPS = {
    "The closing report has not been filed.": ~HAS_CLOSING_REPORT.where(
        ProgressReport.filed_at.is_not(None)
    ),
    "A condition is still open.": has_obligation(IS_OPEN),
    "The panel is reviewing it.": CYCLE_IS_OPEN,
    "A late conflict has not been looked into.": HAS_LATE_CONFLICT,
}


def reports_for(access: Access) -> list[ProgressReport]:
    return _reports(access.proposal) if access.can(Right.SEE_HISTORY) else []


def asked_report(access: Access, report_id: int) -> ProgressReport:
    for report in reports_for(access):
        if report.id == report_id:
            return report
    raise NotFound


def can_read(access: Access, report: ProgressReport) -> bool:
    """Until it is filed, a report is a draft, and so the team's alone."""
    return report.filed_at is not None or access.on_team


def report_of(access: Access, report_id: int) -> ProgressReport:
    if not can_read(access, report := asked_report(access, report_id)):
        raise NotFound
    return report


def is_owed(proposal: Proposal, report: ProgressReport) -> bool:
    return report.filed_at is None and proposal.state == ProposalState.AWARDED


def _owed_report(access: Access, report_id: int) -> ProgressReport:
    report = asked_report(access, report_id)
    if not is_owed(access.proposal, report):
        fate = "has been filed already" if report.filed_at else "is no longer asked for"
        raise Refusal(f"This report {fate}.")
    return report


def commitments_of(award: Award) -> dict[str, str]:
    risks = award.goes[-1].revision.content.statement.risks
    return {risk.key: risk.commitment for risk in risks} or _NO_RISKS


@operation
def schedule_report(actor: User, number: int, due_on: date, *, is_closing: bool) -> ProgressReport:
    """There is one closing report, so asking for it again moves its date."""
    access = authorize(actor, number, Right.DECIDE)
    transitions.require_step(access, transitions.CLOSE)
    require_future(access.proposal.round, due_on)
    report = _closing_report(access.proposal) if is_closing else None
    if report and report.filed_at:
        raise Refusal("The closing report has been filed already.")
    report = report or ProgressReport(proposal_id=number, is_closing=is_closing, answers={})
    report.due_on = due_on
    db.session.add(report)
    summary = f"Asked for {'the closing' if is_closing else 'a'} report by {day(due_on)}"
    record(access, Tag.AWARD_REPORT_SCHEDULED, summary)
    return report


@operation
def move_report(actor: User, number: int, report_id: int, due_on: date) -> None:
    access = authorize(actor, number, Right.DECIDE)
    report = _owed_report(access, report_id)
    if require_future(access.proposal.round, due_on) == report.due_on:
        raise InputError("It is due on that day already.", field="due_on")
    summary = f"Moved a report from {day(report.due_on)} to {day(due_on)}"
    report.due_on = due_on
    record(access, Tag.AWARD_REPORT_MOVED, summary)


@operation
def remove_report(actor: User, number: int, report_id: int) -> ProgressReport:
    """Any draft of it goes too."""
    access = authorize(actor, number, Right.DECIDE)
    report = _owed_report(access, report_id)
    db.session.delete(report)
    summary = f"Removed the report that was due on {day(report.due_on)}"
    record(access, Tag.AWARD_REPORT_REMOVED, summary)
    return report


@operation
def save_report(actor: User, number: int, report_id: int, texts: Mapping[str, str]) -> None:
    access = authorize(actor, number, Right.EDIT)
    _owed_report(access, report_id).answers = {
        key: Progress(commitment=commitment, text=texts.get(key, ""))
        for key, commitment in commitments_of(award_of(access.proposal)).items()
    }
    record_writing(access, Tag.AWARD_REPORT_SAVED, "Worked on a report")


@operation
def file_report(actor: User, number: int, report_id: int, texts: Mapping[str, str]) -> None:
    save_report(actor, number, report_id, texts)
    access = authorize(actor, number, Right.LEAD)
    report = report_of(access, report_id)
    for key, progress in report.answers.items():
        if not progress.text.strip():
            raise InputError("Say what became of this.", field=f"risk_{key}")
    report.filed_at = now()
    summary = f"Filed {'the closing' if report.is_closing else 'a'} report on the commitments"
    record(access, Tag.AWARD_REPORTED, summary, progress_report_id=report.id)


def closing_gaps(proposal: Proposal) -> list[str]:
    checks = select(*map(whether, CLOSING_GAPS.values())).join_from(Proposal, Proposal.cycle)
    found = db.session.execute(checks.where(Proposal.id == proposal.id)).one()
    return [gap for gap, applies in zip(CLOSING_GAPS, found, strict=True) if applies]


@operation
def close_award(actor: User, number: int) -> None:
    """A last payment can still be released afterwards."""
    access = authorize(actor, number, Right.DECIDE)
    transitions.require_step(access, transitions.CLOSE)
    if gaps := closing_gaps(access.proposal):
        raise Refusal(" ".join(["The award cannot be closed yet.", *gaps]))
    transitions.take(access, transitions.CLOSE)
    record(access, Tag.AWARD_CLOSED, "Closed the award")


def _reports(proposal: Proposal) -> list[ProgressReport]:
    own = select(ProgressReport).filter_by(proposal_id=proposal.id)
    return list(db.session.scalars(own.order_by(ProgressReport.due_on, ProgressReport.id)))


def _closing_report(proposal: Proposal) -> ProgressReport | None:
    return next((report for report in _reports(proposal) if report.is_closing), None)
