"""Checking a letter, which needs no account."""

import hashlib

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.file import FileField, FileRequired

from app.web.core.endpoints import public
from app.web.core.forms import BOTH, PageForm
from app.workflow.accounts.institution import get_institution
from app.workflow.awards.letter_checks import letter_with_code
from app.workflow.decisions.letters.codes import tidy_code

blueprint = Blueprint("verify", __name__, url_prefix="/verify")


class CopyForm(PageForm):
    copy = FileField(
        "Your copy of the letter",
        [FileRequired("Choose the PDF.")],
        description="The PDF as it was sent. It is compared with ours, and is not kept.",
        render_kw={"accept": ".pdf"},
    )


@blueprint.get("")
@public
def ask_for_code() -> ResponseReturnValue:
    typed = request.args.get("code", "")
    if code := tidy_code(typed):
        return redirect(url_for("verify.show", code=code))
    return _page(is_unknown=bool(typed))


@blueprint.route("/<code>", methods=BOTH)
@public
def show(code: str) -> ResponseReturnValue:
    if (letter := letter_with_code(code)) is None:
        return _page(is_unknown=True), 404
    form, is_same = CopyForm(), None
    if form.validate_on_submit():
        is_same = hashlib.file_digest(form.copy.data.stream, "sha256").hexdigest() == letter.digest
    return _page(letter=letter, form=form, is_same=is_same)


def _page(**context: object) -> str:
    sender = get_institution().name
    return render_template("decisions/letters/verify.html", sender=sender, **context)
