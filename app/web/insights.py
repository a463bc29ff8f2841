"""How a round is going."""

from flask import Blueprint, render_template

from app.web.common.arguments import number_asked
from app.web.common.guard import actor
from app.workflow.insights import insights_for
from app.workflow.surveys import SMALLEST_GROUP

blueprint = Blueprint("insights", __name__)

_WAITS_PER_PAGE = 25


@blueprint.get("/rounds/<int:round_id>/insights")
def show(round_id: int) -> str:
    insights, page = insights_for(actor(), round_id), number_asked("page") or 1
    waits, end = insights.pipeline.waits, page * _WAITS_PER_PAGE
    return render_template(
        "insights/show.html",
        round=insights.round,
        insights=insights,
        waits=waits[end - _WAITS_PER_PAGE : end],
        page=page,
        has_more=len(waits) > end,
        smallest_group=SMALLEST_GROUP,
    )
