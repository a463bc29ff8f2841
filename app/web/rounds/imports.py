"""Importing people or selected proposals: the upload, its preview and the confirmation."""

from pathlib import PureWindowsPath

from flask import flash, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.file import FileField

from app.errors import InputError
from app.services.templating import counted
from app.web.common.fields import LineField
from app.web.common.forms import BOTH, PageForm, submit
from app.web.common.guard import actor
from app.web.common.signed import SignedField
from app.web.rounds.routes import blueprint
from app.workflow.officers import imports
from app.workflow.officers.imports.reading import ImportFile, Rows
from app.workflow.rounds import get_round


class ImportForm(PageForm):
    table = FileField(
        "Table",
        description="CSV or XLSX, with the names of its columns in a row above the rest.",
        render_kw={"data-max-bytes": imports.MAX_IMPORT_BYTES},
    )
    sheet = LineField("Sheet", description="Only if it is not the workbook's first.")
    # The file and sheet that were previewed, which are what the confirmation imports.
    previewed = SignedField()


@blueprint.route("/<int:round_id>/import/<any(people, proposals):subject>", methods=BOTH)
def import_table(round_id: int, subject: str) -> ResponseReturnValue:
    round_ = get_round(actor(), round_id, to_change=True)
    form, rows = ImportForm(), None
    if form.validate_on_submit():
        try:
            rows = imports.read_import(subject, _file(form, round_id))
        except InputError as error:
            form.form_errors.append(str(error))
    if rows and "confirm" in request.form and (done := _confirm(form, round_id, subject, rows)):
        return done
    page = render_template(
        "rounds/import.html",
        round=round_,
        subject=subject,
        columns=imports.SUBJECTS[subject].columns,
        form=form,
        file=form.previewed.data and ImportFile(*form.previewed.data),
        plan=rows and imports.plan_import(actor(), round_id, subject, rows),
    )
    return page, 422 if form.errors else 200


def _file(form: ImportForm, round_id: int) -> ImportFile:
    if "confirm" not in request.form:
        if upload := form.table.data:
            name = PureWindowsPath(upload.filename).name
            form.previewed.data = imports.keep_file(actor(), round_id, name, upload.stream)
        if form.previewed.data:
            form.previewed.data = ImportFile(*form.previewed.data)._replace(sheet=form.sheet.data)
    if not form.previewed.data:
        raise InputError("Choose a file.")
    return ImportFile(*form.previewed.data)


def _confirm(
    form: ImportForm, round_id: int, subject: str, rows: Rows
) -> ResponseReturnValue | None:
    def action() -> str:
        plan = imports.run_import(actor(), round_id, subject, rows)
        flash(f"Imported {counted(plan.changes, 'row')}.")
        return url_for(".invite", round_id=round_id)

    return submit(form, action)
