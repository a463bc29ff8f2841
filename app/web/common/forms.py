"""Taking in a form: once only, saved as it is typed, and never over what someone else wrote."""

from collections.abc import Callable
from secrets import token_urlsafe
from typing import Any

from flask import Response, after_this_request, flash, jsonify, redirect, request, session
from flask.typing import ResponseReturnValue
from flask_wtf import FlaskForm
from wtforms import Field, FieldList, FileField, FormField, HiddenField

from app.errors import Refusal, Stale
from app.web.common.failures import is_autosave
from app.web.common.fields import HiddenNumber, TextField, needed
from app.web.common.guard import actor
from app.web.common.rendering import render_proposal
from app.workflow.access import Access
from app.workflow.repeats import once

MAX_ROWS = 50
BOTH = ["GET", "POST"]


class PageForm(FlaskForm):
    # Different each time the page is drawn, so that a double click can be told from a new request.
    token = HiddenField(default=token_urlsafe)

    # After a stale save: what is stored now, to show beside what was typed.
    saved_meanwhile: object = None
    # After a row was added or removed: the page holds changes that are not saved yet.
    is_rearranged = False

    def blame(self, refusal: Refusal) -> None:
        """Show a refusal beside the field that it names, or else above the form."""
        if isinstance(refusal, Stale) and "version" in self:
            self.saved_meanwhile = refusal.saved
            self.version.replace(refusal.version)
        elif refusal.field and refusal.field in self:
            field = self[refusal.field]
            field.errors = [*field.errors, str(refusal)]
        else:
            self.form_errors.append(str(refusal))

    def rearrange(self) -> bool:
        """Act on a button that adds or removes a row, which needs no JavaScript this way."""
        for rows in (field for field in self if isinstance(field, FieldList)):
            if request.form.get("add") == rows.name and len(rows) < MAX_ROWS:
                rows.append_entry().is_new = True
            rows.entries = [row for row in rows if row.name != request.form.get("remove")]
        self.is_rearranged = "add" in request.form or "remove" in request.form
        return self.is_rearranged


class VersionedForm(PageForm):
    version = HiddenNumber(validators=[needed()])


class ReasonForm(PageForm):
    reason = TextField("Reason", [needed("Give a reason.")])


def rows_of(row_form: type, label: str = "", **kwargs: Any) -> FieldList:
    return FieldList(FormField(row_form), label, max_entries=MAX_ROWS, **kwargs)


def submit(
    form: PageForm,
    action: Callable[[], str],
    *,
    autosave: Callable[[], int] | None = None,
    done: str = "",
) -> ResponseReturnValue | None:
    """Carry out a posted form. None means that the caller should draw the page.

    `action` runs once, in one transaction, and returns where to go next. `autosave` stores the
    form as it stands and returns its new version. `done` is shown on the next page.
    """
    if request.method != "POST":
        return None
    if is_autosave():
        return _autosave(form, autosave)
    if form.rearrange():
        return None
    # Validation replaces a field's errors, and an upload may already have been refused.
    refused = {field: field.errors for field in form if _is_refused_file(field)}
    is_valid = form.validate()
    for field, errors in refused.items():
        field.errors = [*errors, *field.errors]
    if is_valid and not refused:
        try:
            return act(action, done)
        except Refusal as refusal:
            form.blame(refusal)
    after_this_request(_mark_unprocessed)
    return None


def act(action: Callable[[], str], done: str = "") -> ResponseReturnValue:
    """Carry out a posted button. Its refusal becomes an error page."""
    if request.form.get("token"):
        typed = sorted(request.form.items(multi=True))
        files = [file.filename for file in request.files.values()]
        location = once(actor(), repr((request.path, typed, files)), action)
    else:
        location = action()
    if done:
        flash(done)
    # Tells the next page that the browser's own copy of this form is no longer needed.
    session["saved"] = request.path
    return redirect(location, code=303)


def ask(
    access: Access,
    form: PageForm,
    action: Callable[[], str],
    *,
    title: str,
    explanation: str,
    button: str,
    done: str,
) -> ResponseReturnValue:
    """A page that asks for one step on a proposal, with whatever fields the form has."""
    context = {"form": form, "title": title, "explanation": explanation, "button": button}
    return submit(form, action, done=done) or render_proposal(
        access, "proposals/step.html", **context
    )


def _is_refused_file(field: Field) -> bool:
    return isinstance(field, FileField) and bool(field.errors)


def _autosave(form: PageForm, save: Callable[[], int] | None) -> ResponseReturnValue:
    if save is None or not form.validate():
        return jsonify(
            message=_first_error(form.errors) or "This form is saved by its button."
        ), 422
    try:
        return jsonify(version=save())
    except Stale as stale:
        return jsonify(message=f"{stale} Press Save to see both versions.", stale=True), 409


def _first_error(errors: Any) -> str:
    if isinstance(errors, str):
        return errors
    nested = errors.values() if isinstance(errors, dict) else errors
    return next(filter(None, map(_first_error, nested)), "")


def _mark_unprocessed(response: Response) -> Response:
    if response.status_code == 200:
        response.status_code = 422
    return response
