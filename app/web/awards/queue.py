"""Finance's list of payments, and its export."""

from typing import Any

from flask import render_template, request
from flask.typing import ResponseReturnValue

from app.models.accounts import Office
from app.text import clean_line
from app.web.awards.routes import blueprint
from app.web.core.arguments import number_asked
from app.web.core.downloads import send_table
from app.web.core.guard import actor
from app.workflow.awards.clearance import PaymentStatus
from app.workflow.awards.payments import overpaid_awards
from app.workflow.core.access import require_office
from app.workflow.reporting import exports
from app.workflow.reporting.exports.payments import payments
from app.workflow.reporting.listing import last_page_at_most
from app.workflow.reporting.payments import View, in_full, queue_for

PAGE_SIZE = 25
_OFFICES = (Office.FINANCE, Office.OFFICER, Office.AUDITOR)
_TOTALS = (PaymentStatus.CLEARED, PaymentStatus.HELD, PaymentStatus.RELEASED)


def place_in_queue() -> dict[str, Any]:
    """The filter, search and page, which a step carries in its address so as to return to them."""
    return {key: request.args[key] for key in (*View, "q", "page") if key in request.args}


def _asked() -> tuple[View, str]:
    require_office(actor(), *_OFFICES)
    view = next((each for each in View if each in request.args), View.UNRELEASED)
    return view, clean_line(request.args.get("q", ""))


@blueprint.get("/payments")
def index() -> str:
    view, search = _asked()
    queue = queue_for(actor(), search)
    rows = queue.of(view)
    page = last_page_at_most(number_asked("page") or 1, len(rows), PAGE_SIZE)
    return render_template(
        "awards/payments.html",
        rows=in_full(actor(), rows[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]),
        counts={each: len(queue.of(each)) for each in View},
        totals={each: queue.totals(each) for each in _TOTALS},
        overpaid=overpaid_awards(actor()),
        view=view,
        search=search,
        place=place_in_queue(),
        page=page,
        has_more=page * PAGE_SIZE < len(rows),
    )


@blueprint.get("/payments.<any(csv, xlsx):file_format>")
def export(file_format: str) -> ResponseReturnValue:
    written = exports.write_out(payments(actor(), *_asked()), file_format)
    return send_table(written, "payments", file_format)
