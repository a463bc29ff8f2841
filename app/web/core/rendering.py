"""Setting up templates, and the shapes of answer that many views share."""

from datetime import timedelta
from importlib.metadata import version
from pathlib import Path
from secrets import token_urlsafe
from typing import IO, Any

from flask import Flask, Response, render_template, send_file, url_for
from flask_bootstrap import Bootstrap5
from flask_login import current_user

from app.models.staffing import Duty
from app.services import templating
from app.web.core.invitations import invitation_to_show
from app.web.core.signed import signed
from app.workflow.core.access import Access, Right
from app.workflow.core.pages import Page
from app.workflow.core.stages import Stage, stage_of
from app.workflow.proposals.themes import THEMES


def init_app(app: Flask) -> None:
    app.config.update(BOOTSTRAP_SERVE_LOCAL=True, SEND_FILE_MAX_AGE_DEFAULT=timedelta(hours=12))
    Bootstrap5(app)
    templating.configure(app.jinja_env)
    app.jinja_env.globals.update(
        current_user=current_user,
        Duty=Duty,
        Right=Right,
        Stage=Stage,
        themes=THEMES,
        release=version("esr-desk"),
        is_demo=app.config["SETTINGS"].is_demo,
        page_url=page_url,
        form_token=token_urlsafe,
        invitation_to_show=invitation_to_show,
    )
    app.jinja_env.filters["signed"] = signed


def render_proposal(access: Access, template: str, **context: Any) -> str:
    """Render a page inside a proposal's frame."""
    proposal = access.proposal
    return render_template(
        template,
        access=access,
        proposal=proposal,
        stage=stage_of(access),
        zone=proposal.round.zone,
        **context,
    )


def page_url(place: Page, number: int) -> str:
    endpoint, _, anchor = place.partition("#")
    return url_for(endpoint, number=number, _anchor=anchor or None)


def send_pdf(pdf: Path | IO[bytes], name: str) -> Response:
    """Only ever sent as a PDF, whatever it holds, so that no browser runs it as a page."""
    return send_file(pdf, "application/pdf", download_name=name, conditional=False)


def send_download(content: Path | IO[bytes], name: str, media_type: str | None = None) -> Response:
    return send_file(
        content,
        media_type or "application/octet-stream",
        as_attachment=True,
        download_name=name,
        conditional=False,
    )
