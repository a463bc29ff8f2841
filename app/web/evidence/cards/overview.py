"""A card's own page: how far it has got, and the ways to get further."""

from typing import IO

from flask import request
from flask.typing import ResponseReturnValue

from app.models.proposals import Purpose
from app.web.core.forms import BOTH, PageForm, act, submit
from app.web.core.guard import actor
from app.web.core.uploads import Attachment, UploadField, keep_upload, route_value
from app.web.evidence.cards.routes import blueprint, card_url, render_card
from app.workflow.evidence.cards import imports, reports
from app.workflow.evidence.cards.working_copy import open_card
from app.workflow.proposals.uploads import SIZE_LIMITS


def _keep_card(name: str, stream: IO[bytes]) -> Attachment:
    kept = keep_upload(Purpose.CARD, name, stream)
    copy = open_card(actor(), route_value("number"), route_value("artifact_id"))
    imports.read_upload(copy, kept.upload_id)
    return kept


class FileForm(PageForm):
    file = UploadField(
        "File",
        _keep_card,
        SIZE_LIMITS[Purpose.CARD],
        ".md,.markdown,.txt,.json,.jsonld",
        needed="Choose a file first.",
    )


@blueprint.route("", methods=BOTH)
def edit(number: int, artifact_id: int) -> ResponseReturnValue:
    copy, form = open_card(actor(), number, artifact_id), FileForm()

    def action() -> str:
        return card_url(copy, "cards.review", upload_id=form.file.data.upload_id)

    return submit(form, action) or render_card(
        copy,
        "edit",
        form=form,
        others=imports.other_cards(copy),
        reports=reports.reports_for(copy),
        has_figures=reports.has_figures,
    )


@blueprint.post("/reports/<int:report_id>")
def link_report(number: int, artifact_id: int, report_id: int) -> ResponseReturnValue:
    copy = open_card(actor(), number, artifact_id)
    is_linked = bool(request.form.get("is_linked"))

    def action() -> str:
        reports.link_report(actor(), number, artifact_id, report_id, is_linked=is_linked)
        return card_url(copy)

    return act(action, "The claim check now compares the two." if is_linked else "Untied.")


@blueprint.post("/reports/<int:report_id>/figures")
def write_measured(number: int, artifact_id: int, report_id: int) -> ResponseReturnValue:
    copy = open_card(actor(), number, artifact_id)

    def action() -> str:
        reports.write_measured(actor(), number, artifact_id, report_id)
        return card_url(copy)

    return act(action, "The card now shows the report's figures, and follows any change to them.")
