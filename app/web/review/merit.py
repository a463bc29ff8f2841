"""Merit review: the reviewer's form, and the officer's page."""

from functools import lru_cache
from typing import Any

from flask import Blueprint, request, url_for
from flask.typing import ResponseReturnValue
from wtforms import RadioField
from wtforms.fields import SelectChoice
from wtforms.validators import Optional

from app.models.review.merit import Scoring
from app.models.rounds import SCORES
from app.models.staffing import Duty
from app.services.templating import figure
from app.web.core.facts import proposal_facts, revision_facts
from app.web.core.fields import TextField, needed
from app.web.core.forms import BOTH, EditForm, Facts, PageForm, submit, with_fields
from app.web.core.guard import actor
from app.web.core.rendering import render_proposal
from app.workflow.core import transitions
from app.workflow.core.access import Right, authorize
from app.workflow.decisions import deciding
from app.workflow.decisions.budget import budget_of
from app.workflow.gate import merit_reviews
from app.workflow.proposals.revisions import revision_for
from app.workflow.review import merit
from app.workflow.staffing.assignments import roster_for

blueprint = Blueprint("merit", __name__, url_prefix="/proposals/<int:number>")


class ScoringForm(EditForm):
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
        f"score_{key}": RadioField(
            key, [Optional()], choices=list(map(_choice, SCORES, words, strict=True))
        )
        for key, *words in scales
    }
    return with_fields(ScoringForm, fields)


def _choice(score: int, words: str) -> SelectChoice:
    return SelectChoice(str(score), f"{score}: {words}" if words else str(score))


@blueprint.route("/score", methods=BOTH)
def score(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.SCORE)
    criteria = access.proposal.round.policy.criteria
    form_class = _scoring_form(tuple((each.key, *each.score_words) for each in criteria))
    is_filing = "file" in request.form

    def load() -> dict[str, Any]:
        draft = merit.own_merit_review(access).draft
        scores = {f"score_{key}": value for key, value in draft.scores.items()}
        return {"comment": draft.comment, **scores}

    form = form_class.editing(load)

    def save() -> None:
        merit.save_merit_review(actor(), number, form.scoring())

    def action() -> str:
        if is_filing:
            merit.file_merit_review(actor(), number, form.scoring())
        return url_for("proposals.overview" if is_filing else ".score", number=number)

    def shown() -> Facts:
        scales = (
            f"{each.name} (weight {each.weight}). {each.description} {', '.join(each.score_words)}"
            for each in access.proposal.round.policy.criteria
        )
        return revision_facts(revision_for(access)) | {"Criteria": "\n".join(scales)}

    done = "Your review is filed." if is_filing else "Your draft is saved."
    if response := submit(form, action, autosave=save, shown=shown, binding="file", done=done):
        return response
    return render_proposal(
        access,
        "review/merit/score.html",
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
        deciding.decide_on_merit(actor(), number, select_it=select_it, reasons=form.reasons.data)
        return url_for("decisions.index", number=number)

    def shown() -> Facts:
        return proposal_facts(access) | {
            each.assignment.user.name: f"{figure(each.overall)}. {each.filed.comment}"
            for each in merit.merit_reviews_for(access)
            if each.filed
        }

    can_decide = transitions.can_take(access, transitions.SELECT)
    return submit(form, action, shown=shown) or render_proposal(
        access,
        "review/merit/index.html",
        form=form,
        roster=roster_for(access, Duty.MERIT_REVIEWER),
        reviews=merit.merit_reviews_for(access),
        gaps=merit_reviews.merit_gaps(access.proposal),
        can_decide=can_decide,
        budget=can_decide and budget_of(actor(), access.proposal.round),
    )
