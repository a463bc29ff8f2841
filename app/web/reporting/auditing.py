"""The auditor's pages: the lists, and each proposal's record and dossier."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from flask import Blueprint, Response, render_template, request, url_for
from flask.typing import ResponseReturnValue

from app.errors import NotFound
from app.web.core.arguments import number_asked
from app.web.core.downloads import send_table
from app.web.core.forms import act
from app.web.core.guard import actor
from app.web.core.pdfs import answer_with_pdf
from app.web.core.rendering import render_proposal, send_download, send_pdf
from app.web.reporting.dossiers import gather
from app.workflow.core.access import Access, Right, authorize
from app.workflow.core.history.chain import latest_link
from app.workflow.proposals.revisions import revisions_of
from app.workflow.reporting.auditing import exceptions, recomputing
from app.workflow.reporting.auditing.archive import write_archive
from app.workflow.reporting.auditing.dossier import dossier_of
from app.workflow.reporting.auditing.judged import judged_revision, name_of
from app.workflow.reporting.exports import write_out
from app.workflow.reporting.verification import proposal_faults

blueprint = Blueprint("auditing", __name__)

RECORD = "/proposals/<int:number>/record"


def _list_asked() -> tuple[str, int | None]:
    if (name := request.args.get("list", "waivers")) not in exceptions.LISTS:
        raise NotFound
    return name, number_asked("round") or None


@blueprint.get("/auditing")
def index() -> str:
    (name, round_id), page = _list_asked(), number_asked("page") or 1
    entries, has_more = exceptions.page_of_list(actor(), name, round_id, page)
    return render_template(
        "reporting/auditing/index.html",
        lists=exceptions.LISTS,
        name=name,
        rounds=exceptions.round_names(),
        round_id=round_id,
        entries=entries,
        page=page,
        has_more=has_more,
    )


@blueprint.get("/auditing.<any(csv, xlsx):file_format>")
def export(file_format: str) -> ResponseReturnValue:
    name, round_id = _list_asked()
    sheet = exceptions.whole_list(actor(), name, round_id)
    return send_table(write_out(sheet, file_format), name, file_format)


@blueprint.get(RECORD)
def record(number: int) -> str:
    access = authorize(actor(), number, Right.AUDIT)
    return render_proposal(
        access,
        "reporting/auditing/record.html",
        faults=proposal_faults(number),
        head=latest_link(number),
        revisions=revisions_of(access),
        measured=recomputing.measured_evidence(access),
    )


@blueprint.get(f"{RECORD}/<int:revision_number>")
def revision(number: int, revision_number: int) -> str:
    access = authorize(actor(), number, Right.AUDIT)
    judged = judged_revision(access, revision_number)
    return render_proposal(
        access, "reporting/auditing/revision.html", judged=judged, name_of=name_of
    )


@blueprint.post(f"{RECORD}/recompute")
def recompute(number: int) -> ResponseReturnValue:
    def action() -> str:
        recomputing.ask_for_recomputation(actor(), number, request.form.get("digest", ""))
        return url_for(".record", number=number, _anchor="results")

    return act(action)


@blueprint.get(f"{RECORD}/dossier.pdf")
def pdf(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.AUDIT)
    send = partial(send_pdf, name=f"{access.proposal.reference} dossier.pdf")
    return _once_made(access, send, with_enclosures=True)


@blueprint.get(f"{RECORD}/dossier.zip")
def archive(number: int) -> ResponseReturnValue:
    access = authorize(actor(), number, Right.AUDIT)
    if request.args.get("pdf") == "no":
        return _send_archive(access, None)
    return _once_made(access, partial(_send_archive, access), with_enclosures=False)


def _once_made(
    access: Access, send: Callable[[IO[bytes]], Response], with_enclosures: bool
) -> ResponseReturnValue:
    number = access.proposal.id
    return answer_with_pdf(
        access,
        lambda: gather(dossier_of, access, with_enclosures),
        send,
        back=url_for(".record", number=number),
        instead=("Download the ZIP without the PDF", url_for(".archive", number=number, pdf="no")),
    )


def _send_archive(access: Access, dossier: IO[bytes] | None) -> Response:
    with dossier or nullcontext():
        content = dossier.read() if dossier else None
    with NamedTemporaryFile() as written:
        gather(write_archive, access, Path(written.name), content)
        name = f"{access.proposal.reference} dossier.zip"
        return send_download(Path(written.name), name, "application/zip")
