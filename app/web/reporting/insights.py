"""How a round is going."""

from flask import Blueprint, render_template

from app.web.core.arguments import number_asked
from app.web.core.guard import actor
from app.workflow.decisions.surveys import SMALLEST_GROUP
from app.workflow.reporting.insights import insights_for
from app.workflow.reporting.insights.pipeline import PAGE_SIZE

blueprint = Blueprint("insights", __name__)


@blueprint.get("/rounds/<int:round_id>/insights")
def show(round_id: int) -> str:
    page = number_asked("page") or 1
    insights = insights_for(actor(), round_id, page)
    return render_template(
        "reporting/insights.html",
        round=insights.round,
        insights=insights,
        waits=insights.pipeline.waits,
        page=page,
        has_more=insights.pipeline.waiting > page * PAGE_SIZE,
        smallest_group=SMALLEST_GROUP,
    )
