"""Letters."""

from flask import Blueprint, url_for
from flask.typing import ResponseReturnValue

from app.services import files
from app.web.common.forms import act
from app.web.common.guard import actor
from app.web.common.rendering import send_pdf
from app.workflow import letters
from app.workflow.access import Right, authorize

blueprint = Blueprint("letters", __name__, url_prefix="/proposals/<int:number>/letters")


@blueprint.get("/<int:letter_id>.pdf")
def download(number: int, letter_id: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.SEE_LETTERS)
    letter = letters.letter_for(access, letter_id)
    return send_pdf(files.path_of(letter.digest), f"{access.proposal.reference} letter.pdf")


@blueprint.post("/retry")
def retry(number: int) -> ResponseReturnValue:
    def action() -> str:
        letters.retry_letter(actor(), number)
        return url_for("decisions.index", number=number)

    return act(action)
