"""A card's exports, and the files that it was imported from."""

from io import BytesIO

from flask import Response

from app.errors import NotFound
from app.evidence.cards.exports import EXPORTS
from app.services import files
from app.web.core.arguments import revision_asked
from app.web.core.guard import actor
from app.web.core.rendering import send_download
from app.web.evidence.cards.routes import blueprint
from app.workflow.core.access import Right, authorize
from app.workflow.evidence.cards import reading

_PLAIN_TEXT = "text/plain"
_HARMLESS_SUFFIXES = (".md", ".markdown", ".txt", ".json", ".jsonld")


@blueprint.get("/export/<format_key>")
def export(number: int, artifact_id: int, format_key: str) -> Response:
    access = authorize(actor(), number, Right.READ)
    card = reading.shown_card(access, artifact_id, revision_asked())
    chosen = EXPORTS.get(format_key)
    if chosen is None or card.kind not in chosen.kinds:
        raise NotFound
    name = f"{access.proposal.reference} {card.kind.replace('_', ' ')}{chosen.suffix}"
    return send_download(BytesIO(chosen.write(card).encode()), name, _PLAIN_TEXT)


@blueprint.get("/originals/<int:upload_id>")
def original(number: int, artifact_id: int, upload_id: int) -> Response:
    access = authorize(actor(), number, Right.READ)
    upload = reading.original_file(access, artifact_id, upload_id, revision_asked())
    # Once saved, a file is opened by its name, so one called ".html" must not keep it.
    is_harmless = upload.name.casefold().endswith(_HARMLESS_SUFFIXES)
    name = upload.name if is_harmless else f"{upload.name}.txt"
    return send_download(files.path_of(upload.digest), name, _PLAIN_TEXT)
