"""Rendering a template as a tagged PDF. This needs no app and no database."""

from functools import cache
from threading import Lock
from typing import Any

from jinja2 import Environment, FileSystemLoader

from app.services import templating
from app.services.resources import STATIC, TEMPLATES

# The fonts are shared between renders, and Pango is not safe across threads.
_rendering = Lock()


def render_pdf(template: str, **context: Any) -> bytes:
    from weasyprint import HTML
    from weasyprint.urls import URLFetcher

    html = _templates().get_template(template).render(on_paper=True, **context)
    # Only what is written into the page itself: no local file, and nothing from the network.
    fetcher = URLFetcher(allowed_protocols={"data"})
    with _rendering:
        fonts, stylesheets = _styles()
        pdf: bytes = HTML(string=html, url_fetcher=fetcher).write_pdf(
            font_config=fonts, stylesheets=stylesheets, pdf_variant="pdf/ua-1"
        )
    return pdf


@cache
def _templates() -> Environment:
    environment = Environment(loader=FileSystemLoader(TEMPLATES), autoescape=True)
    templating.configure(environment)
    return environment


@cache
def _styles() -> tuple[Any, list[Any]]:
    from weasyprint import CSS
    from weasyprint.text.fonts import FontConfiguration

    fonts = FontConfiguration()
    return fonts, [CSS(filename=STATIC / "css" / "paper.css", font_config=fonts)]
