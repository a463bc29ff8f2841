"""The list of proposals."""

from flask import Blueprint, render_template, request

from app.web.common.guard import actor
from app.workflow.listing import PAGE_SIZE, list_proposals

blueprint = Blueprint("listing", __name__)


@blueprint.get("/proposals")
def index() -> str:
    search = request.args.get("q", "").replace("\0", "")
    page = min(max(request.args.get("page", 1, type=int), 1), 10**6)
    listing = list_proposals(actor(), search, page)
    has_more = listing.counts.total() > page * PAGE_SIZE
    return render_template(
        "listing/index.html", listing=listing, search=search, page=page, has_more=has_more
    )
