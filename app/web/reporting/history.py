"""The institution's history, and the recording of every download and export."""

from zoneinfo import ZoneInfo

from flask import Blueprint, Response, render_template, request
from flask_login import current_user
from werkzeug.http import parse_options_header

from app.web.core.arguments import number_asked
from app.web.core.endpoints import is_static
from app.web.core.guard import actor
from app.workflow.core.history.institution import institution_history, record_download, subjects_for

blueprint = Blueprint("history", __name__)

_SUBJECTS = {
    "account": "Accounts and roles",
    "round": "Rounds",
    "import": "Imports",
    "export": "Exports",
    "download": "Downloads",
}


@blueprint.get("/history")
def index() -> str:
    page, subject = number_asked("page") or 1, request.args.get("subject", "")
    subject = subject if subject in _SUBJECTS else ""
    events, has_more = institution_history(actor(), subject, page)
    allowed = subjects_for(actor()) or _SUBJECTS
    return render_template(
        "reporting/history.html",
        events=events,
        page=page,
        has_more=has_more,
        subject=subject,
        subjects={key: label for key, label in _SUBJECTS.items() if key in allowed},
        zone=ZoneInfo("UTC"),
    )


@blueprint.after_app_request
def record_any_download(response: Response) -> Response:
    """Here, and not in each view, so that no new download can go unrecorded."""
    disposition = response.headers.get("Content-Disposition")
    is_sent = disposition and response.status_code == 200 and request.method != "HEAD"
    if is_sent and not is_static() and current_user.is_authenticated:
        name = parse_options_header(disposition)[1].get("filename", "a file")
        record_download(actor(), name, (request.view_args or {}).get("number"))
    return response
