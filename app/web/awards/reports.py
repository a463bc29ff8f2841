"""Reports on the commitments."""

from typing import Any

from flask import request
from flask.typing import ResponseReturnValue
from wtforms import BooleanField

from app.services.templating import day
from app.web.awards.routes import AWARD, award_url, blueprint
from app.web.core.fields import DayField, TextField, needed
from app.web.core.forms import BOTH, EditForm, PageForm, act, ask, confirm, submit, with_fields
from app.web.core.guard import actor
from app.web.core.rendering import render_proposal
from app.workflow.awards import reports
from app.workflow.awards.record import award_of
from app.workflow.core.access import Right, authorize

REPORT = f"{AWARD}/reports/<int:report_id>"


class DueForm(PageForm):
    due_on = DayField("Due on", [needed()])


class ScheduleForm(DueForm):
    is_closing = BooleanField("This is the closing report")


@blueprint.route(f"{AWARD}/reports", methods=BOTH)
def schedule_report(number: int) -> ResponseReturnValue:
    form = ScheduleForm()

    def action() -> str:
        reports.schedule_report(actor(), number, form.due_on.data, is_closing=form.is_closing.data)
        return award_url(number)

    return ask(
        authorize(actor(), number, Right.DECIDE),
        form,
        action,
        title="Ask for a report",
        explanation="The team says what it has done about each of its commitments. "
        "An award can be closed only after its closing report.",
        button="Ask for it",
        done="The team has been asked.",
    )


@blueprint.route(f"{REPORT}/move", methods=BOTH)
def move_report(number: int, report_id: int) -> ResponseReturnValue:
    access, form = authorize(actor(), number, Right.DECIDE), DueForm()

    def action() -> str:
        reports.move_report(actor(), number, report_id, form.due_on.data)
        return award_url(number)

    return ask(
        access,
        form,
        action,
        title="Move a report",
        explanation="The team is told, and keeps what it has drafted.",
        button="Move it",
        done="The report is moved.",
        about=lambda: {"Now due on": day(reports.asked_report(access, report_id).due_on)},
    )


@blueprint.post(f"{REPORT}/remove")
def remove_report(number: int, report_id: int) -> ResponseReturnValue:
    def action() -> str:
        removed = reports.remove_report(actor(), number, report_id)
        confirm(
            f"Remove the report that is due on {day(removed.due_on)}?",
            "The team is told. Anything that it has drafted for this report is deleted.",
            "Remove the report",
        )
        return award_url(number)

    return act(action, done="The report is removed.")


@blueprint.route(REPORT, methods=BOTH)
def report(number: int, report_id: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.SEE_HISTORY)
    shown = reports.report_of(access, report_id)
    commitments = reports.commitments_of(award_of(access.proposal))
    fields: dict[str, Any] = {
        f"risk_{key}": TextField(
            "What have you done about it?", readers="the chair and the officers"
        )
        for key in commitments
    }
    form = with_fields(EditForm, fields).editing(
        lambda: {f"risk_{key}": progress.text for key, progress in shown.answers.items()}
    )
    is_filing = "file" in request.form

    def texts() -> dict[str, str]:
        return {key: form[f"risk_{key}"].data for key in commitments}

    def save() -> None:
        reports.save_report(actor(), number, report_id, texts())

    def action() -> str:
        if is_filing:
            reports.file_report(actor(), number, report_id, texts())
        return award_url(number)

    return submit(
        form,
        action,
        autosave=save,
        shown=lambda: {"Commitments": "\n".join(commitments.values())},
        binding="file",
        done="The report is filed." if is_filing else "The draft is saved.",
    ) or render_proposal(
        access,
        "awards/report.html",
        report=shown,
        form=form,
        commitments=commitments,
        is_owed=reports.is_owed(access.proposal, shown),
        can_file=access.can(Right.LEAD),
    )
