"""A proposal's packet, to print for a meeting."""

from functools import partial

from flask import Blueprint, request, url_for
from flask.typing import ResponseReturnValue

from app.web.core.guard import actor
from app.web.core.pdfs import answer_with_pdf
from app.web.core.rendering import send_pdf
from app.workflow.core.access import Right, authorize
from app.workflow.review.panel.packets import packet_of

blueprint = Blueprint("packets", __name__)


@blueprint.get("/proposals/<int:number>/packet.pdf")
def pdf(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.READ)
    with_evidence = request.args.get("evidence") == "full"
    shorter = ("Get the packet without its appendices", url_for(".pdf", number=number))
    return answer_with_pdf(
        access,
        lambda: packet_of(authorize(actor(), number, Right.READ), with_evidence=with_evidence),
        partial(send_pdf, name=f"{access.proposal.reference} packet.pdf"),
        back=url_for("panel.index", number=number),
        instead=shorter if with_evidence else None,
        evidence="full" if with_evidence else None,
    )
