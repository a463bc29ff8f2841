"""The chair's board of a round, its export, and the way from one of its proposals to the next."""

from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from flask import Response, render_template

from app.web.core.arguments import number_asked
from app.web.core.downloads import send_table
from app.web.core.guard import actor
from app.web.review.board.routes import arguments_of, blueprint, view_asked
from app.web.review.board.steps import STEP_WORDS
from app.workflow.core.access import Access, Right, authorize_round
from app.workflow.reporting.exports import write_out
from app.workflow.reporting.exports.board import board_sheet
from app.workflow.reporting.listing import last_page_at_most
from app.workflow.review.board.rows import rows_of
from app.workflow.review.board.views import FILTERS, counts_of, neighbours_of

PAGE_SIZE = 200


@blueprint.get("/board")
def index(round_id: int) -> str:
    round_, view = authorize_round(actor(), round_id, Right.SEE_PANEL_WORK), view_asked()
    every = rows_of(actor(), round_)
    rows, chaired = view.of(every), [row for row in every if row.is_chaired]
    page = last_page_at_most(number_asked("page") or 1, len(rows), PAGE_SIZE)
    skipped = (page - 1) * PAGE_SIZE

    def query_with(**changes: Any) -> str:
        return urlencode(arguments_of(replace(view, **changes)))

    return render_template(
        "review/board/index.html",
        round=round_,
        view=view,
        arguments=arguments_of(view),
        query_with=query_with,
        filters=FILTERS,
        counts=counts_of(every),
        rows=rows[skipped : skipped + PAGE_SIZE],
        skipped=skipped,
        page=page,
        steps=STEP_WORDS if chaired else {},
        to_rule=sum(row.awaits_ruling for row in chaired),
        to_recommend=sum(
            row.is_unanimous_go and not (row.required_concerns or row.is_on_agenda)
            for row in chaired
        ),
    )


@blueprint.get("/board.<any(csv, xlsx):file_format>")
def export(round_id: int, file_format: str) -> Response:
    round_ = authorize_round(actor(), round_id, Right.SEE_PANEL_WORK)
    sheet = board_sheet(view_asked().of(rows_of(actor(), round_)))
    return send_table(write_out(sheet, file_format), "board", file_format)


@blueprint.app_template_global()
def place_on_board(access: Access) -> dict[str, Any] | None:
    if not access.can(Right.SEE_PANEL_WORK):
        return None
    view = view_asked()
    if (neighbours := neighbours_of(access, view)) is None:
        return None
    label = FILTERS[view.show].label if view.show != "all" else ""
    return {"neighbours": neighbours, "arguments": arguments_of(view), "filter": label}
