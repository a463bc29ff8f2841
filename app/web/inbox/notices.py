"""The inbox."""

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from app.services.database import locking
from app.web.core.arguments import number_asked
from app.web.core.forms import act
from app.web.core.guard import actor
from app.workflow.inbox import mail_queue, notices

blueprint = Blueprint("notices", __name__, url_prefix="/notices")


@blueprint.app_template_global()
def unread_notices() -> str:
    """The count as the navigation shows it, which is nothing for none."""
    count = notices.unread_count(actor())
    return f"{notices.MOST_COUNTED}+" if count > notices.MOST_COUNTED else str(count or "")


@blueprint.get("")
def index() -> str:
    page = number_asked("page") or 1
    entries, has_more = notices.inbox_of(actor(), page)
    return render_template("inbox/notices.html", entries=entries, page=page, has_more=has_more)


@blueprint.get("/<key>")
@locking(mail_queue.LOCK)
def follow(key: str) -> ResponseReturnValue:
    notice = notices.open_notice(actor(), key)
    endpoint, _, anchor = notice.endpoint.partition("#")
    number = None if endpoint == "home.index" else notice.proposal_id
    return redirect(url_for(endpoint, number=number, _anchor=anchor or None, **notice.arguments))


@blueprint.post("/<key>/read")
@locking(mail_queue.LOCK)
def mark_read(key: str) -> ResponseReturnValue:
    def action() -> str:
        notices.mark_read(actor(), key)
        return url_for(".index")

    return act(action)
