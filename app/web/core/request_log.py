"""One line in the log for each request, under an id that its answer carries too."""

import logging
import secrets
import time

from flask import Flask, Response, g, request, request_finished, request_started

from app.services import logs

logger = logging.getLogger(__name__)


def init_app(app: Flask) -> None:
    # Signals come before and after every hook, whichever of them answers the request.
    request_started.connect(_begin, app)
    request_finished.connect(_finish, app)
    app.teardown_request(_forget)


def _begin(_app: Flask) -> None:
    g.request_id, g.started_at = secrets.token_hex(6), time.perf_counter()
    logs.label.set(g.request_id)


def _finish(_app: Flask, response: Response) -> None:
    response.headers["X-Request-ID"] = g.request_id
    is_routine = request.endpoint in ("static", "bootstrap.static", "health.healthz")
    level = logging.DEBUG if is_routine and response.status_code < 400 else logging.INFO
    if logger.isEnabledFor(level):
        milliseconds = 1000 * (time.perf_counter() - g.started_at)
        logger.log(level, "%s %s %.0f ms", _route(), response.status_code, milliseconds)


def _forget(_error: BaseException | None) -> None:
    logs.label.set(logs.UNLABELLED)


def _route() -> str:
    """Of the address only its numbers: the rest may be a one-time link, or words searched for."""
    if request.url_rule is None:
        return "(no such route)"
    route = request.url_rule.rule
    for name, value in (request.view_args or {}).items():
        route = route.replace(f"<int:{name}>", str(value))
    return f"{request.method} {route}"
