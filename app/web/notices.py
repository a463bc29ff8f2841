"""The inbox."""

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from app.web.common.arguments import number_asked
from app.web.common.forms import act
from app.web.common.guard import actor
from app.workflow.notices import inbox

blueprint = Blueprint("notices", __name__, url_prefix="/notices")


@blueprint.app_template_global()
def unread_notices() -> str:
    """The count as the navigation shows it, which is nothing for none."""
    count = inbox.unread_count(actor())
    return f"{inbox.MOST_COUNTED}+" if count > inbox.MOST_COUNTED else str(count or "")


@blueprint.get("")
def index() -> str:
    page = number_asked("page") or 1
    entries, has_more = inbox.inbox_of(actor(), page)
    return render_template("notices/index.html", entries=entries, page=page, has_more=has_more)


@blueprint.get("/<key>")
def follow(key: str) -> ResponseReturnValue:
    notice = inbox.open_notice(actor(), key)
    endpoint, _, anchor = notice.place.partition("#")
    number = None if endpoint == "home.index" else notice.proposal_id
    return redirect(url_for(endpoint, number=number, _anchor=anchor or None, **notice.arguments))


@blueprint.post("/<key>/read")
def mark_read(key: str) -> ResponseReturnValue:
    def action() -> str:
        inbox.mark_read(actor(), key)
        return url_for(".index")

    return act(action)
