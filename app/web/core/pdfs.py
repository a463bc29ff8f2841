"""Answering a request for a PDF that has to be made: with the file, or with how far it has got."""

import time
from collections.abc import Callable
from contextlib import nullcontext
from typing import IO, Any

from flask import Response, render_template, request, url_for
from flask.typing import ResponseReturnValue

from app.services.database import release_connection
from app.services.limiters import Limiter
from app.services.pdf import Document, NotMade
from app.services.printing import lanes
from app.services.printing.cache import Entry
from app.web.core.guard import actor
from app.workflow.core.access import Access

BROWSER_SECONDS = 3.0
_scripts = Limiter(at_once=20, waiting=0)


def answer_with_pdf(
    access: Access | None,
    compose: Callable[[], Document],
    send: Callable[[IO[bytes]], Response],
    *,
    back: str,
    instead: tuple[str, str] | None = None,
    **query: str | int | None,
) -> ResponseReturnValue:
    """`compose` must check access afresh: it is called again just before the file is sent.

    `access` is None for a PDF of several proposals. `query` is what the view read from the address.
    `instead` is the text and address of a link, which is offered if the PDF cannot be made.
    """
    arguments: dict[str, Any] = {**(request.view_args or {}), **query}
    address = url_for(request.endpoint or "", **arguments)
    watch = url_for(request.endpoint or "", **arguments, progress=1)
    entry = Entry(access.proposal.id if access else None, actor().id, address)
    # At `watch` there is only a page about the file, so asking again records no download.
    is_watching = "progress" in request.args
    is_script = not is_watching and "text/html" not in request.accept_mimetypes.values()
    seconds = lanes.pdf_limits().seconds if is_script else 0 if is_watching else BROWSER_SECONDS

    def page(**context: object) -> str:
        return render_template("core/pdf.html", address=address, back=back, **context)

    try:
        with _scripts.turn() if is_script else nullcontext():
            pdf = _wait_for(entry, compose, seconds)
    except NotMade as failure:
        return page(failure=str(failure), instead=instead), 409
    if pdf is None:
        # The page's script asks again at what the frame gives as the page's own address.
        waiting = page(progress=entry.progress, own_address=lambda: watch)
        # A script must not save this page as its file.
        return waiting, 503 if is_script else 202, {"Retry-After": "5"}
    if is_watching:
        pdf.close()
        return page(is_ready=True)
    return send(pdf)


def _wait_for(entry: Entry, compose: Callable[[], Document], seconds: float) -> IO[bytes] | None:
    started = time.monotonic()
    while True:
        if not entry.is_being_made and (pdf := _open_or_start(entry, compose())):
            return pdf
        release_connection()
        if time.monotonic() - started >= seconds:
            return None
        while entry.is_being_made and (waited := time.monotonic() - started) < seconds:
            time.sleep(min(0.02 + waited / 20, 1))


def _open_or_start(entry: Entry, document: Document) -> IO[bytes] | None:
    """Only a file made from what this person would be shown now is given to them."""
    key = document.digest
    if (pdf := entry.open(key)) is None:
        lanes.start(entry, document, key)
    return pdf
