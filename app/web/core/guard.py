"""What every request must pass. A route needs an account unless it is marked `public`."""

from flask import Flask, Response, redirect, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user
from flask_wtf import CSRFProtect
from werkzeug.routing import IntegerConverter

from app.models.accounts import User
from app.services.application import current_settings
from app.services.database import db
from app.tables.source import MAX_TABLE_BYTES
from app.web.core.endpoints import is_api, is_public, is_static
from app.web.core.failures import keep_writing

csrf = CSRFProtect()

_CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'"
)
_MEGABYTE = 1000 * 1000


class IdConverter(IntegerConverter):
    """Longer numbers name nothing, and would overflow the database's integers."""

    regex = r"[0-9]{1,9}"


def init_app(app: Flask) -> None:
    app.config.update(
        # A form may stay open for as long as the session lasts.
        WTF_CSRF_TIME_LIMIT=None,
        SESSION_COOKIE_NAME="esr_demo" if app.config["SETTINGS"].is_demo else "esr",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=app.config["SETTINGS"].base_url.startswith("https:"),
        MAX_CONTENT_LENGTH=2 * MAX_TABLE_BYTES + 10 * _MEGABYTE,
        MAX_FORM_MEMORY_SIZE=10 * _MEGABYTE,
        MAX_FORM_PARTS=5000,
    )
    app.url_map.converters["int"] = IdConverter
    app.before_request(_require_account)
    app.after_request(_add_headers)
    csrf.init_app(app)


def actor() -> User:
    """The row itself, where `current_user` is a proxy for it."""
    return db.session.get_one(User, current_user.id)


def _require_account() -> ResponseReturnValue | None:
    # The API asks for a token instead.
    if is_static() or is_api() or is_public():
        return None
    if current_user.is_authenticated:
        return None
    if request.method == "POST":
        return keep_writing()
    return redirect(url_for("security.login", next=request.full_path.rstrip("?")))


def _framing(response: Response) -> str:
    """The only frame is that of a proposal's PDF, beside a reader's form."""
    if request.endpoint == "proposals.file" and response.mimetype == "application/pdf":
        return "frame-ancestors 'self'"
    if request.endpoint == "panel.review":
        return "frame-src 'self'; frame-ancestors 'none'"
    return "frame-ancestors 'none'"


def _add_headers(response: Response) -> Response:
    headers = response.headers
    headers.setdefault(
        "Content-Security-Policy", f"{_CONTENT_SECURITY_POLICY}; {_framing(response)}"
    )
    headers["X-Content-Type-Options"] = "nosniff"
    headers["Referrer-Policy"] = "same-origin"
    if current_settings().base_url.startswith("https:"):
        headers["Strict-Transport-Security"] = "max-age=31536000"
    if not is_static():
        headers["Cache-Control"] = "no-store"
    return response
