"""A proposal's letters."""

from flask import Blueprint, url_for
from flask.typing import ResponseReturnValue

from app.services import files
from app.services.templating import words
from app.web.core.forms import BOTH, ReasonForm, act, ask
from app.web.core.guard import actor
from app.web.core.rendering import render_proposal, send_pdf
from app.workflow.awards.letter_checks import status_of
from app.workflow.core.access import Right, authorize
from app.workflow.decisions import letters
from app.workflow.decisions.deciding import decisions_for
from app.workflow.decisions.letters.reading import awaits_letter, letters_for
from app.workflow.decisions.letters.wording import heading_of

blueprint = Blueprint("letters", __name__, url_prefix="/proposals/<int:number>/letters")
blueprint.add_app_template_global(heading_of)


@blueprint.get("")
def index(number: int) -> str:
    access = authorize(actor(), number, Right.SEE_LETTERS)
    decisions = decisions_for(access) if access.can(Right.SEE_PENDING_DECISION) else []
    known = letters_for(access)
    return render_proposal(
        access,
        "decisions/letters/index.html",
        letters=known,
        statuses={each.id: status_of(each) for each in known if each.was_released},
        failures=[letters.letter_failure(each) for each in decisions if awaits_letter(each)],
        can_correct=access.can(Right.DECIDE),
    )


@blueprint.get("/<int:letter_id>.pdf")
def download(number: int, letter_id: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.SEE_LETTERS)
    letter = letters.letter_for(access, letter_id)
    return send_pdf(files.path_of(letter.digest), f"{access.proposal.reference} letter.pdf")


@blueprint.post("/retry")
def retry(number: int) -> ResponseReturnValue:
    def action() -> str:
        letters.retry_letter(actor(), number)
        return _where_to_wait(number)

    return act(action)


@blueprint.route("/<int:letter_id>/supersede", methods=BOTH)
def supersede(number: int, letter_id: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.DECIDE)
    decision = letters.letter_for(access, letter_id).decision
    form = ReasonForm()

    def action() -> str:
        letters.supersede_letter(actor(), number, letter_id, form.reason.data)
        return url_for("letters.index", number=number)

    effect = "The team will never see the present one."
    if decision.is_released:
        effect = "It goes to the team at once and prints your reason. The old one stays on record."
    return ask(
        access,
        form,
        action,
        title="Supersede the letter",
        explanation="First correct what was wrong: the institution's details, the round's own "
        f"paragraphs or the PI's name. A new letter then states the same decision. {effect}",
        button="Write a new letter",
        done="A new letter is being written.",
        about=lambda: {
            "The letter says": words(decision.outcome),
            "The team has it": "Yes" if decision.is_released else "No",
        },
    )


def _where_to_wait(number: int) -> str:
    proposal = authorize(actor(), number, Right.DECIDE).proposal
    is_pending = proposal.pending_decision is not None
    return url_for("decisions.index" if is_pending else "letters.index", number=number)
