"""Packets to print: a proposal's, and a whole meeting's."""

from functools import partial

from flask import Blueprint, request, url_for
from flask.typing import ResponseReturnValue

from app.services.pdf import Document
from app.web.core.guard import actor
from app.web.core.pdfs import answer_with_pdf
from app.web.core.rendering import send_pdf
from app.workflow.core.access import Right, authorize
from app.workflow.review.meetings.lookup import panel_of
from app.workflow.review.meetings.scheduling import meeting_of
from app.workflow.review.panel.packets import meeting_packet_of, packet_of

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


@blueprint.get("/rounds/<int:round_id>/meetings/<int:meeting_id>/packet.pdf")
def meeting_pdf(round_id: int, meeting_id: int) -> ResponseReturnValue:
    meeting = meeting_of(panel_of(actor(), round_id), meeting_id)

    def compose() -> Document:
        panel = panel_of(actor(), round_id)
        return meeting_packet_of(panel, meeting_of(panel, meeting_id))

    return answer_with_pdf(
        None,
        compose,
        partial(send_pdf, name=f"{meeting.title} packet.pdf"),
        back=url_for("meetings.show", round_id=round_id, meeting_id=meeting_id),
    )
