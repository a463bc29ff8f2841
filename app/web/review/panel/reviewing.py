"""A reader's review, with the proposal and its evidence beside it."""

from typing import Any

from flask import request, url_for
from flask.typing import ResponseReturnValue
from wtforms import RadioField, SelectField
from wtforms.fields import SelectChoice
from wtforms.validators import Optional

from app.errors import NotFound
from app.models.review.panel import Assessment, NewConcern, Verdict
from app.web.core.facts import revision_facts
from app.web.core.fields import CheckboxesField, TextField, choices_of
from app.web.core.forms import BOTH, EditForm, Row, Rows, submit
from app.web.core.guard import actor
from app.web.core.rendering import render_proposal
from app.web.core.signed import SignedField
from app.web.proposals.comparisons import differences_between
from app.web.review.panel.routes import blueprint, current_cycle
from app.workflow.core.access import Right, authorize
from app.workflow.evidence.overview import evidence_overview
from app.workflow.gate.panel import open_concerns
from app.workflow.proposals.themes import THEMES
from app.workflow.review.panel import reviews
from app.workflow.review.panel.concerns import changeable_concerns
from app.workflow.review.panel.dissent import recommendation_for
from app.workflow.review.panel.reviews import REVIEW_PARTS

_READERS = "the chair, other readers once they have filed, and a meeting of the panel"
_VERDICTS = {
    Verdict.GO: "Go: it can be funded as it stands",
    Verdict.GO_WITH_CONDITIONS: "Go with conditions: what is missing can follow the award",
    Verdict.NOT_YET: "Not yet: the team should revise it first",
    Verdict.NO_GO: "No-go: no revision would be enough",
    Verdict.OUTSIDE_COMPETENCE: "Outside my competence: another reader should judge it",
}


class ConcernForm(Row):
    text = TextField("Your concern", readers="the chair, who puts it to the team without your name")
    # The workflow checks the subject, so that saving needs no list of them.
    subject = SelectField("It is about", default="", validate_choice=False)
    theme = SelectField(
        "Its theme",
        default="",
        choices=[
            SelectChoice("", "That of the risk, if any"),
            *(SelectChoice(key, theme.title) for key, theme in THEMES.items()),
        ],
    )
    weight = RadioField(
        "Must the team act on it?",
        choices=[
            SelectChoice("required", "Yes: it is required before a go"),
            SelectChoice("advice", "No: it is advice"),
        ],
        default="required",
    )
    attachment = SignedField()


class ReviewForm(EditForm):
    risks = TextField(REVIEW_PARTS["risks"], readers=_READERS)
    commitments = TextField(REVIEW_PARTS["commitments"], readers=_READERS)
    evidence = TextField(REVIEW_PARTS["evidence"], readers=_READERS)
    outside_competence = CheckboxesField(choices=choices_of(REVIEW_PARTS))
    resolved_ids = CheckboxesField(coerce=int, validate_choice=False)
    new_concerns = Rows(ConcernForm)
    verdict = RadioField(
        "Your verdict", [Optional()], choices=[SelectChoice(*each) for each in _VERDICTS.items()]
    )

    def assessment(self) -> Assessment:
        return Assessment(
            answers={part: self[part].data for part in REVIEW_PARTS},
            outside_competence=self.outside_competence.data or [],
            resolved_ids=self.resolved_ids.data or [],
            verdict=self.verdict.data or None,
            new_concerns=[
                NewConcern(
                    key=row["key"],
                    text=row["text"],
                    subject=row["subject"][:100],
                    theme=row["theme"],
                    required=row["weight"] == "required",
                    attachment=row["attachment"],
                )
                for row in self.new_concerns.data
            ],
        )


@blueprint.route("/review", methods=BOTH)
def review(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.REVIEW)
    cycle = current_cycle(access)
    if cycle.revision_id is None:
        raise NotFound
    form = ReviewForm.editing(lambda: _values_of(reviews.own_review(access, cycle).draft))
    is_filing = "file" in request.form

    def save() -> None:
        reviews.save_review(actor(), number, form.assessment())

    def action() -> str:
        if is_filing:
            reviews.file_review(actor(), number, form.assessment())
        return url_for(".index" if is_filing else ".review", number=number)

    if response := submit(
        form,
        action,
        autosave=save,
        shown=lambda: revision_facts(cycle.revision),
        binding="file",
        done="Your review is filed." if is_filing else "Your draft is saved.",
    ):
        return response
    earlier = reviews.revision_last_seen(access, cycle)
    subjects = reviews.subjects_in(cycle.content)
    for row in (*form.new_concerns.drawn, form.new_concerns.template):
        row.subject.choices = [SelectChoice(*each) for each in subjects.items()]
    return render_proposal(
        access,
        "review/panel/review.html",
        form=form,
        cycle=cycle,
        review=reviews.own_review(access, cycle),
        takes_reviews=reviews.takes_reviews(cycle),
        parts=REVIEW_PARTS,
        subjects=subjects,
        own_concerns=reviews.own_concerns(access, cycle),
        open_concerns=open_concerns(cycle),
        changeable=changeable_concerns(access, cycle),
        recommendation=recommendation_for(access, cycle),
        earlier=earlier,
        differences=earlier and differences_between(access, earlier.content, cycle.content),
        overview=evidence_overview(access),
    )


def _values_of(draft: Assessment) -> dict[str, Any]:
    concerns = [
        {**dict(each), "weight": "required" if each.required else "advice"}
        for each in draft.new_concerns
    ]
    return {**dict(draft), **draft.answers, "new_concerns": concerns}
