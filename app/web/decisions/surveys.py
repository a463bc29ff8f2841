"""The PI's two questions about the review."""

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue
from wtforms import RadioField

from app.web.core.fields import choices_of, needed
from app.web.core.forms import BOTH, PageForm, ask
from app.web.core.guard import actor
from app.workflow.core.access import Right, authorize
from app.workflow.decisions import surveys
from app.workflow.decisions.surveys import QUESTIONS, SMALLEST_GROUP

blueprint = Blueprint("surveys", __name__)


def _yes_or_no(key: str) -> RadioField:
    return RadioField(QUESTIONS[key], [needed("Choose one.")], choices=choices_of(("yes", "no")))


class SurveyForm(PageForm):
    would_submit_again = _yes_or_no("would_submit_again")
    changed_design = _yes_or_no("changed_design")


@blueprint.route("/proposals/<int:number>/survey", methods=BOTH)
def answer(number: int) -> ResponseReturnValue:
    access, form = authorize(actor(), number, Right.LEAD), SurveyForm()
    overview = url_for("proposals.overview", number=number)
    if request.method == "GET" and not surveys.is_asked(access):
        flash("There are no questions for you to answer now.")
        return redirect(overview)

    def action() -> str:
        surveys.answer_survey(
            actor(), number, **{key: form[key].data == "yes" for key in QUESTIONS}
        )
        return overview

    return ask(
        access,
        form,
        action,
        title="Two questions about the review",
        explanation="Answering is up to you, and changes nothing about your outcome. Staff see "
        f"only totals of {SMALLEST_GROUP} or more PIs, and are not told who answered.",
        button="Send my answers",
        done="Thank you. Your answers help to improve the review.",
    )
