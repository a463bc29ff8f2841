"""A correction during review: the PI offers it, and the chair answers."""

from flask import Blueprint, url_for
from flask.typing import ResponseReturnValue
from wtforms import RadioField
from wtforms.fields import SelectChoice

from app.models.content import Content
from app.models.review.corrections import CorrectionAnswer
from app.models.review.cycles import Cycle
from app.services import files
from app.web.core.facts import draft_facts
from app.web.core.fields import TextField, needed
from app.web.core.forms import BOTH, Facts, PageForm, act, submit
from app.web.core.guard import actor
from app.web.core.rendering import render_proposal, send_pdf
from app.web.proposals.comparisons import differences_between
from app.workflow.core.access import Access, Right, authorize
from app.workflow.proposals.revisions import draft_content, revision_for
from app.workflow.review import corrections

blueprint = Blueprint("corrections", __name__, url_prefix="/proposals/<int:number>/correction")


class OfferForm(PageForm):
    note = TextField("What you changed, and why", [needed()], readers="the chair and the officers")


class AnswerForm(PageForm):
    answer = RadioField(
        "Your answer",
        [needed("Choose one.")],
        choices=[
            SelectChoice(CorrectionAnswer.EDITORIAL, "Editorial: reviews and votes carry over"),
            SelectChoice(CorrectionAnswer.SUBSTANTIVE, "Accept it, and have each reader confirm"),
            SelectChoice(CorrectionAnswer.DECLINED, "Decline it"),
        ],
    )
    note = TextField("Note", description="Needed if you decline it.", readers="the team")


@blueprint.route("", methods=BOTH)
def offer(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.EDIT)
    cycle, form = corrections.cycle_for(access), OfferForm()

    def action() -> str:
        corrections.offer_correction(actor(), number, form.note.data)
        return url_for(".offer", number=number)

    def shown() -> Facts:
        return draft_facts(access) | _offer_facts(cycle)

    if response := submit(form, action, shown=shown, done="The correction is with the chair."):
        return response
    draft = draft_content(access.proposal) if cycle.is_with_panel else None
    return render_proposal(
        access,
        "review/corrections/offer.html",
        form=form,
        draft=draft,
        can_offer=access.can(Right.LEAD),
        gaps=draft and corrections.offering_gaps(access.proposal),
        **_changes(access, cycle, draft),
    )


@blueprint.post("/<int:correction_id>/withdraw")
def withdraw(number: int, correction_id: int) -> ResponseReturnValue:
    def action() -> str:
        corrections.withdraw_correction(actor(), number, correction_id)
        return url_for(".offer", number=number)

    return act(action, done="The correction is taken back. Your draft keeps its changes.")


@blueprint.route("/answer", methods=BOTH)
def answer(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.SEE_PANEL_WORK)
    cycle, form = corrections.cycle_for(access), AnswerForm()

    def action() -> str:
        chosen = CorrectionAnswer(form.answer.data)
        waiting = corrections.waiting_correction(cycle)
        corrections.answer_correction(
            actor(), number, waiting.id if waiting else 0, chosen, form.note.data
        )
        return url_for("panel.index", number=number)

    done = "The team has your answer."
    if response := submit(form, action, shown=lambda: _offer_facts(cycle), done=done):
        return response
    waiting = corrections.waiting_correction(cycle)
    changes = _changes(access, cycle, waiting.content if waiting else None)
    if changes.get("substantive"):
        form.answer.choices = form.answer.choices[1:]
    changes["can_answer"] = access.can(Right.CHAIR)
    return render_proposal(access, "review/corrections/answer.html", form=form, **changes)


@blueprint.get("/document")
def document(number: int) -> ResponseReturnValue:
    upload = corrections.offered_document(authorize(actor(), number, Right.READ))
    return send_pdf(files.path_of(upload.digest), upload.name)


def _offer_facts(cycle: Cycle) -> dict[str, str]:
    if (waiting := corrections.waiting_correction(cycle)) is None:
        return {}
    offer = f"{waiting.note}\nThis is offer {cycle.corrections.index(waiting) + 1}."
    return {"The correction with the chair": offer}


def _changes(access: Access, cycle: Cycle, corrected: Content | None) -> dict[str, object]:
    context: dict[str, object] = {"cycle": cycle, "waiting": corrections.waiting_correction(cycle)}
    if corrected:
        current = revision_for(access).content
        context["differences"] = differences_between(access, current, corrected)
        context["substantive"] = corrections.substantive_changes(current, corrected)
    return context
