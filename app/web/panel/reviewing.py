"""A reader's review, with the proposal and its evidence beside it."""

from flask import request, url_for
from flask.typing import ResponseReturnValue
from wtforms import Form, RadioField, SelectField
from wtforms.fields import SelectChoice
from wtforms.validators import Optional

from app.errors import NotFound
from app.models.panel import Assessment, NewConcern, Verdict
from app.web.common.fields import CheckboxesField, HiddenNumber, TextField, choices_of, needed
from app.web.common.forms import BOTH, VersionedForm, rows_of, submit
from app.web.common.guard import actor
from app.web.common.rendering import render_proposal
from app.web.common.signed import SignedField
from app.web.comparisons import differences_between
from app.web.panel.routes import blueprint, current_cycle, name_revision_shown
from app.workflow.access import Right, authorize
from app.workflow.artifacts.evidence_overview import evidence_overview
from app.workflow.gate.panel import open_concerns
from app.workflow.panel import reviews
from app.workflow.panel.reviews import REVIEW_PARTS
from app.workflow.themes import THEMES

_READERS = "the chair, other readers once they have filed, and a meeting of the panel"
_VERDICTS = {
    Verdict.GO: "Go: it can be funded as it stands",
    Verdict.GO_WITH_CONDITIONS: "Go with conditions: what is missing can follow the award",
    Verdict.NOT_YET: "Not yet: the team should revise it first",
    Verdict.NO_GO: "No-go: no revision would be enough",
    Verdict.OUTSIDE_COMPETENCE: "Outside my competence: another reader should judge it",
}


class ConcernForm(Form):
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


class ReviewForm(VersionedForm):
    revision_id = HiddenNumber(validators=[needed()])
    risks = TextField(REVIEW_PARTS["risks"], readers=_READERS)
    commitments = TextField(REVIEW_PARTS["commitments"], readers=_READERS)
    evidence = TextField(REVIEW_PARTS["evidence"], readers=_READERS)
    outside_competence = CheckboxesField(choices=choices_of(REVIEW_PARTS))
    resolved_ids = CheckboxesField(coerce=int, validate_choice=False)
    new_concerns = rows_of(ConcernForm)
    verdict = RadioField(
        "Your verdict", [Optional()], choices=[SelectChoice(*each) for each in _VERDICTS.items()]
    )

    @classmethod
    def of(cls, draft: Assessment, version: int, revision_id: int) -> "ReviewForm":
        concerns = [
            {**dict(each), "weight": "required" if each.required else "advice"}
            for each in draft.new_concerns
        ]
        data = {**dict(draft), **draft.answers, "new_concerns": concerns}
        return cls(data=data, version=version, revision_id=revision_id)

    def assessment(self) -> Assessment:
        return Assessment(
            answers={part: self[part].data for part in REVIEW_PARTS},
            outside_competence=self.outside_competence.data or [],
            resolved_ids=self.resolved_ids.data or [],
            verdict=self.verdict.data or None,
            new_concerns=[
                NewConcern(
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
    form = ReviewForm() if request.method == "POST" else None
    if form and (response := _take_in(number, form)):
        return response
    access = authorize(actor(), number, Right.REVIEW)
    cycle = current_cycle(access)
    if cycle.revision is None:
        raise NotFound
    own = reviews.own_review(access, cycle)
    form = form or ReviewForm.of(own.draft, own.version, cycle.revision.id)
    name_revision_shown(form, cycle)
    earlier = reviews.revision_last_seen(access, cycle)
    subjects = reviews.subjects_in(cycle.revision.content)
    for row in form.new_concerns:
        row.form.subject.choices = [SelectChoice(*each) for each in subjects.items()]
    return render_proposal(
        access,
        "panel/review.html",
        form=form,
        cycle=cycle,
        review=own,
        parts=REVIEW_PARTS,
        subjects=subjects,
        own_concerns=reviews.own_concerns(access, cycle),
        open_concerns=open_concerns(cycle),
        earlier=earlier,
        differences=earlier
        and differences_between(access, earlier.content, cycle.revision.content),
        overview=evidence_overview(access),
    )


def _take_in(number: int, form: ReviewForm) -> ResponseReturnValue | None:
    def save() -> int:
        return reviews.save_review(actor(), number, form.assessment(), form.version.data)

    def action() -> str:
        if "file" not in request.form:
            save()
            return url_for(".review", number=number)
        reviews.file_review(
            actor(), number, form.assessment(), form.version.data, form.revision_id.data
        )
        return url_for(".index", number=number)

    done = "Your review is filed." if "file" in request.form else "Your draft is saved."
    return submit(form, action, autosave=save, done=done)
