"""The team's reports on its commitments, and closing the award."""

from collections.abc import Mapping
from datetime import date

from sqlalchemy import select

from app.errors import InputError, NotFound, Refusal
from app.models.accounts import User
from app.models.awards import Progress, ProgressReport
from app.models.base import now
from app.models.proposals import Proposal
from app.services.database import db, operation
from app.services.templating import day
from app.workflow.awards.payments import standing_award
from app.workflow.awards.record import Award, award_of
from app.workflow.core import transitions
from app.workflow.core.access import Access, Right, authorize
from app.workflow.core.history import record, record_writing
from app.workflow.core.tags import Tag
from app.workflow.core.validation import require_future

_NO_RISKS = {"none": "The team saw no risk. Has any appeared?"}


def reports_for(access: Access) -> list[ProgressReport]:
    return _reports(access.proposal) if access.can(Right.SEE_HISTORY) else []


def report_of(access: Access, report_id: int) -> ProgressReport:
    """Until it is filed, a report is a draft, and so the team's alone."""
    for report in reports_for(access):
        if report.id == report_id and (report.filed_at or access.on_team):
            return report
    raise NotFound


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
def save_report(actor: User, number: int, report_id: int, texts: Mapping[str, str]) -> None:
    access = authorize(actor, number, Right.EDIT)
    report = report_of(access, report_id)
    if report.filed_at:
        raise Refusal("This report has been filed already.")
    report.answers = {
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


def closing_gaps(award: Award) -> list[str]:
    proposal, closing = award.proposal, _closing_report(award.proposal)
    checks = {
        "The closing report has not been filed.": closing is None or closing.filed_at is None,
        "A condition is still open.": any(not each.is_met for each in award.obligations),
        "The panel is reviewing it.": award.is_reopened
        or (proposal.cycle and proposal.cycle.is_open),
        "A late conflict has not been looked into.": award.late_conflicts,
    }
    return [gap for gap, applies in checks.items() if applies]


@operation
def close_award(actor: User, number: int) -> None:
    """A last payment can still be released afterwards."""
    access = authorize(actor, number, Right.DECIDE)
    if gaps := closing_gaps(standing_award(access)):
        raise Refusal(" ".join(["The award cannot be closed yet.", *gaps]))
    transitions.take(access, transitions.CLOSE)
    record(access, Tag.AWARD_CLOSED, "Closed the award")


def _reports(proposal: Proposal) -> list[ProgressReport]:
    own = select(ProgressReport).filter_by(proposal_id=proposal.id)
    return list(db.session.scalars(own.order_by(ProgressReport.due_on, ProgressReport.id)))


def _closing_report(proposal: Proposal) -> ProgressReport | None:
    return next((report for report in _reports(proposal) if report.is_closing), None)
