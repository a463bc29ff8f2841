"""Rendering a template as a tagged PDF. This needs no app and no database."""

import re
from base64 import b64encode
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup
lazy import segno
lazy from weasyprint import CSS, HTML, Attachment
lazy from weasyprint.text.fonts import FontConfiguration
lazy from weasyprint.urls import URLFetcher

from app.services import templating
from app.services.resources import STATIC, TEMPLATES
from app.text import printable

# The fonts are shared between renders, and Pango is not safe across threads.
_rendering = Lock()
# A word with a dash or slash in it that is short enough to move whole to the next line.
_COMPOUND = re.compile(r"(?<!\S)(?=\S{1,30}(?!\S))(\S*\w[-–/]\w\S*)")


def render_pdf(
    template: str, *, attached: Mapping[str, Path] | None = None, **context: Any
) -> bytes:
    """`attached` files, by name, are carried inside the PDF byte for byte."""
    html = render_html(template, **context)
    # Only what is written into the page itself: no local file, and nothing from the network.
    fetcher = URLFetcher(allowed_protocols={"data"})
    attachments = [
        Attachment(string=path.read_bytes(), name=name, description=name)
        for name, path in (attached or {}).items()
    ]
    with _rendering:
        fonts, stylesheets = _styles()
        pdf: bytes = HTML(string=html, url_fetcher=fetcher).write_pdf(
            font_config=fonts,
            stylesheets=stylesheets,
            attachments=attachments,
            pdf_variant="pdf/ua-1",
        )
    return pdf


def render_html(template: str, **context: Any) -> str:
    # A revision is never changed, so one may hold text from before it was cleaned on the way in.
    return printable(_templates().get_template(template).render(on_paper=True, **context))


def data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"


def qr_code(text: str) -> str:
    """A QR code, as the data URL of an image."""
    # Any mask scans, and trying all eight for the best takes a tenth of a letter's time.
    return segno.make_qr(text, error="m", mask=2).png_data_uri(scale=3, border=0)


def unbroken(text: str) -> Markup:
    """Keep words such as "held-out" on one line, so that they can be searched for and copied."""
    parts = enumerate(_COMPOUND.split(text))
    kept = Markup('<span class="unbroken">{}</span>')
    return Markup().join(kept.format(part) if at % 2 else part for at, part in parts)


@cache
def _templates() -> Environment:
    environment = Environment(loader=FileSystemLoader(TEMPLATES), autoescape=True)
    templating.configure(environment)
    environment.filters["unbroken"] = unbroken
    return environment


@cache
def _styles() -> tuple[Any, list[Any]]:
    fonts = FontConfiguration()
    return fonts, [CSS(filename=STATIC / "css" / "paper.css", font_config=fonts)]
