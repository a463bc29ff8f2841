"""The page on which a PI deletes a draft."""

from flask import Blueprint, url_for
from flask.typing import ResponseReturnValue

from app.web.core.forms import BOTH, PageForm, ask
from app.web.core.guard import actor
from app.workflow.admin.stored_files import remove_unless_needed
from app.workflow.core.access import Right, authorize
from app.workflow.proposals.deletions import delete_draft, require_deletable

blueprint = Blueprint("deletions", __name__)


@blueprint.route("/proposals/<int:number>/delete", methods=BOTH)
def delete(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.LEAD)
    require_deletable(access)
    digests: set[str] = set()

    def action() -> str:
        digests.update(delete_draft(actor(), number))
        return url_for("home.index")

    response = ask(
        access,
        PageForm(),
        action,
        title="Delete the draft",
        explanation="The draft goes for the whole team, with its statement, its evidence and "
        "every file that was uploaded to it. Nobody can undo this.",
        button="Delete it for good",
        done="The draft is deleted.",
    )
    if digests:
        remove_unless_needed(digests)
    return response
