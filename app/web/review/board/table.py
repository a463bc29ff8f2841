"""The chair's board of a round."""

from flask import Blueprint, redirect, url_for
from flask.typing import ResponseReturnValue

from app.web.core.guard import actor
from app.workflow.core.access import Right, authorize_round

blueprint = Blueprint("board", __name__, url_prefix="/rounds/<int:round_id>")


@blueprint.get("/board")
def index(round_id: int) -> ResponseReturnValue:
    authorize_round(actor(), round_id, Right.SEE_PANEL_WORK)
    return redirect(url_for("listing.index", round=round_id))
