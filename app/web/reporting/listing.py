"""The list of proposals, and its exports."""

from dataclasses import replace
from urllib.parse import urlencode

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from app.web.admin.batches import STEP_WORDS
from app.web.core.arguments import number_asked
from app.web.core.downloads import send_table
from app.web.core.guard import actor
from app.web.reporting.filters import filters_in
from app.workflow.core.access import Right
from app.workflow.reporting import exports
from app.workflow.reporting.listing import holds_anywhere, list_proposals, rounds_seen_by

blueprint = Blueprint("listing", __name__)


@blueprint.get("/proposals")
def index() -> str:
    user, asked = actor(), request.args.to_dict()
    filters, rounds = filters_in(request.args), rounds_seen_by(user)
    if user.offices and len(rounds) > 1 and not asked.keys() & {"round", "q"}:
        # Staff see every round there has been, and mostly work in the latest.
        filters = replace(filters, round_id=next(iter(rounds)))
        asked["round"] = str(filters.round_id)
    asked.pop("page", None)

    def query_with(**changes: object) -> str:
        return urlencode({key: each for key, each in (asked | changes).items() if each is not None})

    return render_template(
        "reporting/listing/index.html",
        listing=list_proposals(user, filters, number_asked("page") or 1),
        filters=filters,
        rounds=rounds,
        query_with=query_with,
        steps=STEP_WORDS,
        can_decide=user.is_officer,
        sees_scores=user.is_officer or user.is_auditor,
        sees_verdicts=holds_anywhere(user, Right.SEE_GATE),
    )


@blueprint.get("/proposals.<any(csv, xlsx):file_format>", defaults={"name": "proposals"})
@blueprint.get(
    "/<any(abstracts, 'merit-reviews', 'panel-reviews'):name>.<any(csv, xlsx):file_format>"
)
def export(name: str, file_format: str) -> ResponseReturnValue:
    written = exports.export(actor(), name, filters_in(request.args), file_format)
    return send_table(written, name, file_format)
