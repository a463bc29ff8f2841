"""How a round is going."""

from flask import Blueprint, render_template

from app.web.common.arguments import number_asked
from app.web.common.guard import actor
from app.workflow.insights import insights_for
from app.workflow.insights.pipeline import PAGE_SIZE
from app.workflow.surveys import SMALLEST_GROUP

blueprint = Blueprint("insights", __name__)


@blueprint.get("/rounds/<int:round_id>/insights")
def show(round_id: int) -> str:
    page = number_asked("page") or 1
    insights = insights_for(actor(), round_id, page)
    return render_template(
        "insights/show.html",
        round=insights.round,
        insights=insights,
        waits=insights.pipeline.waits,
        page=page,
        has_more=insights.pipeline.waiting > page * PAGE_SIZE,
        smallest_group=SMALLEST_GROUP,
    )
