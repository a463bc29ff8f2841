"""Merit review: the reviewer's form, and the officer's page."""

from functools import lru_cache

from flask import Blueprint, request, url_for
from flask.typing import ResponseReturnValue
from wtforms import HiddenField, RadioField
from wtforms.fields import SelectChoice
from wtforms.validators import Optional

from app.models.assignments import Duty
from app.models.merit import Scoring
from app.models.rounds import SCORES
from app.web.common.fields import HiddenNumber, TextField, needed
from app.web.common.forms import BOTH, PageForm, VersionedForm, submit
from app.web.common.guard import actor
from app.web.common.rendering import render_proposal
from app.workflow import decisions, merit, transitions
from app.workflow.access import Right, authorize
from app.workflow.revisions import revision_for
from app.workflow.staffing.assignments import roster_for

blueprint = Blueprint("merit", __name__, url_prefix="/proposals/<int:number>")


class ScoringForm(VersionedForm):
    revision_id = HiddenNumber(validators=[needed()])
    criteria_seen = HiddenField()
    comment = TextField(
        "Your reasons", readers="the officers, and other merit reviewers once they have filed"
    )

    def scoring(self) -> Scoring:
        scores = (field for field in self if field.name.startswith("score_") and field.data)
        return Scoring(
            scores={field.name.removeprefix("score_"): int(field.data) for field in scores},
            comment=self.comment.data,
        )


class SelectionForm(PageForm):
    outcome = RadioField(
        "Outcome",
        [needed("Choose an outcome.")],
        choices=[
            SelectChoice("select", "Select it for the Ethics and Society Review"),
            SelectChoice("decline", "Decline it"),
        ],
    )
    reasons = TextField("Reasons", description="Needed to decline.", readers="the team")


@lru_cache(maxsize=32)
def _scoring_form(scales: tuple[tuple[str, ...], ...]) -> type[ScoringForm]:
    """Each scale is a criterion's key, and then its words for each score."""
    fields = {
        f"score_{key}": RadioField(key, [Optional()], choices=list(map(_choice, SCORES, words)))
        for key, *words in scales
    }
    return type("ScoringForm", (ScoringForm,), fields)


def _choice(score: int, words: str) -> SelectChoice:
    return SelectChoice(str(score), f"{score}: {words}" if words else str(score))


@blueprint.route("/score", methods=BOTH)
def score(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.SCORE)
    criteria = access.proposal.round.policy.criteria
    form_class = _scoring_form(tuple((each.key, *each.score_words) for each in criteria))
    if request.method == "POST":
        form = form_class()
    else:
        review = merit.own_merit_review(access)
        form = form_class(
            data={f"score_{key}": value for key, value in review.draft.scores.items()},
            comment=review.draft.comment,
            version=review.version,
            revision_id=revision_for(access).id,
        )

    def save() -> int:
        return merit.save_merit_review(actor(), number, form.scoring(), form.version.data)

    def action() -> str:
        if "file" not in request.form:
            save()
            return url_for(".score", number=number)
        merit.file_merit_review(
            actor(),
            number,
            form.scoring(),
            form.version.data,
            form.revision_id.data,
            form.criteria_seen.data,
        )
        return url_for("proposals.overview", number=number)

    done = "Your review is filed." if "file" in request.form else "Your draft is saved."
    if response := submit(form, action, autosave=save, done=done):
        return response
    form.criteria_seen.data = merit.criteria_digest(access.proposal.round)
    return render_proposal(
        access,
        "merit/score.html",
        form=form,
        criteria=criteria,
        revision=revision_for(access),
        review=merit.own_merit_review(access),
    )


@blueprint.route("/merit", methods=BOTH)
def index(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.SEE_MERIT_WORK)
    form = SelectionForm()

    def action() -> str:
        select_it = form.outcome.data == "select"
        decisions.decide_on_merit(actor(), number, select_it=select_it, reasons=form.reasons.data)
        return url_for("decisions.index", number=number)

    return submit(form, action) or render_proposal(
        access,
        "merit/index.html",
        form=form,
        roster=roster_for(access, Duty.MERIT_REVIEWER),
        reviews=merit.merit_reviews_for(access),
        gaps=merit.merit_gaps(access.proposal),
        can_decide=transitions.can_take(access, transitions.SELECT),
    )
