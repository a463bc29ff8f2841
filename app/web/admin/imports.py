"""Importing people or selected proposals: the upload, its preview and the confirmation."""

from typing import IO

from flask import flash, render_template, request, url_for
from flask.typing import ResponseReturnValue

from app.errors import InputError
from app.services import locks
from app.services.database import is_writing, locking
from app.services.templating import counted, words
from app.web.core.bulk import bulk
from app.web.core.failures import is_autosave
from app.web.core.fields import LineField
from app.web.core.forms import BOTH, Facts, PageForm, submit
from app.web.core.guard import actor
from app.web.core.uploads import Attachment, UploadField, route_value
from app.web.rounds.routes import blueprint
from app.workflow.admin import imports
from app.workflow.admin.imports.plans import Plan
from app.workflow.admin.imports.reading import ImportFile, Rows
from app.workflow.core.access import get_round


def _keep_table(name: str, stream: IO[bytes]) -> Attachment:
    return Attachment(
        name, imports.keep_file(actor(), route_value("round_id"), name, stream).digest
    )


class ImportForm(PageForm):
    table = UploadField(
        "Table",
        _keep_table,
        imports.MAX_IMPORT_BYTES,
        needed="Choose a file.",
        description="CSV or XLSX, with the names of its columns in a row above the rest.",
    )
    sheet = LineField("Sheet", description="Only if it is not the workbook's first.")

    def read(self, subject: str) -> Rows | None:
        self.take_files()
        if not self.validate():
            return None
        file = ImportFile(self.table.data.digest, self.table.data.name, self.sheet.data)
        try:
            return imports.read_import(subject, file)
        except InputError as error:
            self.form_errors.append(str(error))
            return None


@blueprint.route("/<int:round_id>/import/<any(people, proposals):subject>", methods=BOTH)
@bulk("POST")
def import_table(round_id: int, subject: str) -> ResponseReturnValue:
    round_, form = get_round(actor(), round_id, to_change=True), ImportForm()
    rows = form.read(subject) if form.is_submitted() and not is_autosave() else None
    plan: Plan | None = None
    prepared: list[object] = []

    def make_plan() -> None:
        nonlocal plan
        plan = imports.plan_import(actor(), round_id, subject, rows) if rows else None

    def shown() -> Facts:
        # Under the lock, it is `run_import` that checks the plan against the database.
        if not is_writing():
            make_plan()
        return {
            f"Row {line.row}": f"{line.subject}: {words(line.effect)}. {line.detail}"
            for line in (plan.lines if plan else ())
        } | {"File": rows.file.digest[:12] if rows else ""}

    def action() -> str:
        if plan is None:
            raise InputError("Nothing was imported.")
        imports.run_import(actor(), plan, prepared)
        flash(f"Imported {counted(plan.changes, 'row')}.")
        return url_for(".invite", round_id=round_id)

    if "confirm" in request.form:
        make_plan()
        prepared = imports.prepare_import(plan) if plan else []
    with locking(locks.BULK):
        if response := submit(form, action, shown=shown, binding="confirm"):
            return response
    columns = imports.SUBJECTS[subject].columns
    page = render_template(
        "admin/import.html", round=round_, subject=subject, columns=columns, form=form, plan=plan
    )
    return page, 422 if form.errors else 200
