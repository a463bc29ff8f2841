"""The site's own address. It is the configured one, whatever a request's headers say."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask, Response

from app.services.application import current_settings
from config import Settings


def init_app(app: Flask) -> None:
    address = urlsplit(app.config["SETTINGS"].base_url)
    if address.scheme == "https":
        # With this prefix, no other site of the university can plant a session here.
        app.config["SESSION_COOKIE_NAME"] = f"__Host-{app.config['SESSION_COOKIE_NAME']}"
    # A trial on one's own machine is opened under several names.
    if address.scheme == "https" or not app.config["SETTINGS"].is_local:
        app.wsgi_app = _addressed_to(app.wsgi_app, address.scheme, address.netloc)  # type: ignore[method-assign,assignment]
    app.after_request(_redirect_to_own_address)


def forwarding(settings: Settings) -> dict[str, Any]:
    """Options for waitress. Even a trusted proxy is believed only about who its client is."""
    if not settings.trusted_proxy:
        return {}
    return {"trusted_proxy": settings.trusted_proxy, "trusted_proxy_headers": {"x-forwarded-for"}}


def local_path(wanted: str | None) -> str | None:
    """A destination that a request names, unless a browser could read it as another site."""
    if wanted and wanted.startswith("/") and not wanted.startswith("//"):
        return wanted if wanted.isprintable() and "\\" not in wanted else None
    return None


def _addressed_to(app: WSGIApplication, scheme: str, host: str) -> WSGIApplication:
    """Every library then sees the same address, the check of a form's referrer among them."""

    def addressed(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        environ.update({"wsgi.url_scheme": scheme, "HTTP_HOST": host})
        return app(environ, start_response)

    return addressed


def _redirect_to_own_address(response: Response) -> Response:
    """Werkzeug mends a path's slashes by a redirect that it builds on the Host header."""
    if response.status_code == 308 and response.location:
        path = urlsplit(response.location)._replace(scheme="", netloc="").geturl()
        response.location, response.data = current_settings().link(path), b""
    return response
