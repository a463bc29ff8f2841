"""Reports on the commitments."""

from typing import Any

from flask import request
from flask.typing import ResponseReturnValue
from wtforms import BooleanField

from app.web.awards.routes import AWARD, award_url, blueprint
from app.web.core.fields import DayField, TextField, needed
from app.web.core.forms import BOTH, EditForm, PageForm, ask, submit, with_fields
from app.web.core.guard import actor
from app.web.core.rendering import render_proposal
from app.workflow.awards import reports
from app.workflow.awards.record import award_of
from app.workflow.core.access import Right, authorize


class ScheduleForm(PageForm):
    due_on = DayField("Due on", [needed()])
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


@blueprint.route(f"{AWARD}/reports/<int:report_id>", methods=BOTH)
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
        access, "awards/report.html", report=shown, form=form, commitments=commitments
    )
