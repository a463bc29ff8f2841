"""Setting up templates, and the shapes of answer that many views share."""

from collections.abc import Iterator
from datetime import timedelta
from importlib.metadata import version
from pathlib import Path
from secrets import token_urlsafe
from typing import IO, Any

from flask import Flask, Response, render_template, send_file, url_for
from flask_bootstrap import Bootstrap5
from pydantic_core import to_jsonable_python

from app.models.assignments import Duty
from app.services import templating
from app.workflow.access import Access, Right
from app.workflow.places import Place
from app.workflow.stages import Stage, stage_of
from app.workflow.themes import THEMES


def init_app(app: Flask) -> None:
    app.config.update(BOOTSTRAP_SERVE_LOCAL=True, SEND_FILE_MAX_AGE_DEFAULT=timedelta(hours=12))
    Bootstrap5(app)
    templating.configure(app.jinja_env)
    app.jinja_env.globals.update(
        Duty=Duty,
        Right=Right,
        Stage=Stage,
        themes=THEMES,
        release=version("esr-desk"),
        is_demo=app.config["SETTINGS"].is_demo,
        place_url=place_url,
        form_token=token_urlsafe,
    )
    app.jinja_env.filters["flattened"] = flattened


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


def place_url(place: Place, number: int) -> str:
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


def flattened(value: object, label: str = "") -> Iterator[tuple[str, str]]:
    """Any saved value as labelled texts, to set beside what a person has typed."""
    plain = to_jsonable_python(value)
    if isinstance(plain, dict):
        for key, each in plain.items():
            if not key.endswith(("key", "digest", "_id", "_ids")):
                yield from flattened(each, f"{label} {key}".strip())
    elif isinstance(plain, list):
        for position, each in enumerate(plain, start=1):
            yield from flattened(each, f"{label} {position}")
    elif isinstance(plain, bool):
        yield templating.words(label), "Yes" if plain else "No"
    elif plain not in (None, ""):
        yield templating.words(label), str(plain)
