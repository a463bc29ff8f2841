"""A proposal's packet, to print for a meeting."""

from io import BytesIO

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from app.web.core.guard import actor
from app.web.core.rendering import send_pdf
from app.workflow.core.access import Right, authorize
from app.workflow.review.panel.packets import render_packet

blueprint = Blueprint("packets", __name__)


@blueprint.get("/proposals/<int:number>/packet.pdf")
def pdf(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.READ)
    packet = render_packet(access, with_evidence=request.args.get("evidence") == "full")
    return send_pdf(BytesIO(packet), f"{access.proposal.reference} packet.pdf")
