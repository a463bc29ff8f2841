"""Rendering a template as a tagged PDF. This needs no app and no database."""

import logging
import re
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from html import unescape
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup, escape
lazy import segno
lazy from weasyprint import CSS, HTML, Attachment
lazy from weasyprint.text.fonts import FontConfiguration
lazy from weasyprint.urls import URLFetcher

from app.errors import Refusal
from app.services import templating
from app.services.digests import digest_of
from app.services.resources import STATIC, TEMPLATES
from app.tables.spelling import counted
from app.text import printable

Progress = Callable[[float, str], None]

MOST_CHARACTERS = 20_000_000

_LONG_TEXT = re.compile(r'<div class="written">([^<]{20000,})</div>')
# It ends with a paragraph if it can, or else with a line, or else with a word.
_BLOCK = re.compile(r".{1,5000}(?:\Z|\n\n)|.{1,5000}\n|.{1,5000}\s|.{1,5000}", re.S)
# A word with a dash or slash in it that is short enough to move whole to the next line.
_COMPOUND = re.compile(r"(?<!\S)(?=\S{1,30}(?!\S))(\S*\w[-–/]\w\S*)")


class NotMade(Refusal):
    """Its message says why there is no PDF."""


@dataclass(frozen=True)
class Document:
    """All that a PDF shows."""

    html: str
    # Stored files, by name, which are carried inside the PDF byte for byte.
    attached: Mapping[str, Path] = field(default_factory=dict)
    # It fills the page's empty <time>, and so is no reason to make the PDF again.
    made_at: str = ""

    def __post_init__(self) -> None:
        if len(self.html) > MOST_CHARACTERS:
            raise NotMade(f"It is over the limit of {MOST_CHARACTERS:,} characters for one PDF.")

    @property
    def digest(self) -> str:
        files = [(name, path.name) for name, path in self.attached.items()]
        return digest_of(repr((_release(), digest_of(self.html), files)))


def render_html(template: str, **context: Any) -> str:
    return _templates().get_template(template).render(on_paper=True, **context)


def render_pdf(template: str, **context: Any) -> bytes:
    """In this process, and so only for a command. The server and the worker use a child."""
    return typeset(Document(render_html(template, **context)))


def typeset(document: Document, progress: Progress = lambda *_: None) -> bytes:
    # A revision is never changed, so one may hold text from before it was cleaned on the way in.
    html = printable(document.html).replace("<time></time>", escape(document.made_at))
    # Only what is written into the page itself: no local file, and nothing from the network.
    fetcher = URLFetcher(allowed_protocols={"data"})
    attachments = [
        Attachment(string=path.read_bytes(), name=name, description=name)
        for name, path in document.attached.items()
    ]
    fonts, stylesheets = _styles()
    with _reporting_to(progress):
        pdf: bytes = HTML(string=_LONG_TEXT.sub(_in_blocks, html), url_fetcher=fetcher).write_pdf(
            font_config=fonts,
            stylesheets=stylesheets,
            attachments=attachments,
            pdf_variant="pdf/ua-1",
        )
    return pdf


def _in_blocks(text: re.Match[str]) -> str:
    """For each line WeasyPrint copies the rest of its block, so a long one takes quadratic time."""
    blocks = _BLOCK.findall(unescape(text[1]))
    return "".join(f'<div class="written">{escape(each.rstrip())}</div>' for each in blocks)


@contextmanager
def _reporting_to(progress: Progress) -> Iterator[None]:
    """WeasyPrint tells of its progress only in its log, and cannot know how much is left."""
    pages = 0

    def report(record: logging.LogRecord) -> bool:
        nonlocal pages
        if page := re.search(r"Page (\d+)", record.getMessage()):
            pages = max(pages, int(page[1]))
            progress(0, f"{counted(pages, 'page')} laid out so far.")
        elif pages:
            progress(0, f"{counted(pages, 'page')} laid out. The file is being written.")
        return False

    log = logging.getLogger("weasyprint.progress")
    log.setLevel(logging.INFO)
    log.addFilter(report)
    try:
        yield
    finally:
        log.removeFilter(report)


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
def _release() -> str:
    return version("esr-desk")


@cache
def _templates() -> Environment:
    environment = Environment(loader=FileSystemLoader(TEMPLATES), autoescape=True)
    templating.configure(environment)
    environment.filters["unbroken"] = unbroken
    return environment


@cache
def _styles() -> tuple[Any, list[Any]]:
    fonts = FontConfiguration()
    sheets = (STATIC / "css" / name for name in ("paper.css", "charts.css"))
    return fonts, [CSS(filename=sheet, font_config=fonts) for sheet in sheets]
