"""Answering the pages of bulk work in a second process, one request at a time.

A process runs one thread's Python at a time, so seconds of an import would slow every PI's save.
"""

import gc
import sys
from collections.abc import Callable, Iterable
from functools import cache, wraps
from io import BytesIO
from pkgutil import resolve_name
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, Request, request
from werkzeug.exceptions import HTTPException
from werkzeug.test import run_wsgi_app

from app.services import logs, queue
from app.services.database import OUTAGES, is_sqlite, transaction
from app.services.limiters import Limiter
from app.services.processes import KeptChild, Limits, Stopped
from app.web.core.failures import fail
from config import Settings

View = Callable[..., Any]
Answer = tuple[str, list[tuple[str, str]], bytes]

_LIMITS = Limits(seconds=120, megabytes=2048, advice="Try it in smaller parts.")
# No bulk page takes a larger body, and refusing one is quick.
_MOST_BYTES = 32 * 1000 * 1000
_FAILURE = "esr.bulk_failure"


def bulk(*methods: str) -> Callable[[View], View]:
    """Mark a view whose work under these methods grows with the size of a round."""

    def mark(view: View) -> View:
        @wraps(view)
        def unless_failed(**arguments: object) -> Any:
            if isinstance(failure := request.environ.get(_FAILURE), OUTAGES):
                raise failure
            if failure:
                message = f"{failure} If you send it again, nothing is done twice."
                return fail(503, "That did not finish", message, can_resend=True)
            return view(**arguments)

        unless_failed.bulk_methods = methods  # type: ignore[attr-defined]
        return unless_failed

    return mark


class BulkDispatcher:
    """The app as the server runs it."""

    def __init__(self, app: Flask) -> None:
        self._app, self._child = app, KeptChild()
        self._limiter = Limiter(at_once=1, waiting=8, seconds=60)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if not self._is_bulk(environ):
            return self._app(environ, start_response)
        try:
            with self._limiter.turn():
                self._let_writers_pass()
                status, headers, body = self._ask_child(environ)
        except (*OUTAGES, Stopped) as failure:
            return self._app(environ | {_FAILURE: failure}, start_response)
        start_response(status, headers)
        return [body]

    def _is_bulk(self, environ: WSGIEnvironment) -> bool:
        app, asked = self._app, Request(environ, populate_request=False)
        try:
            endpoint, _ = app.url_map.bind("").match(asked.path, asked.method)
        except HTTPException:
            return False
        return (
            asked.method in getattr(app.view_functions[endpoint], "bulk_methods", ())
            and (asked.content_length or 0) <= _MOST_BYTES
            # A stranger is turned away without taking anyone's place in the queue.
            and "session_key" in (app.session_interface.open_session(app, asked) or {})
        )

    def _let_writers_pass(self) -> None:
        """On SQLite, those who waited for the last bulk write must not wait for the next too."""
        with self._app.app_context():
            if is_sqlite():
                with transaction():
                    pass

    def _ask_child(self, environ: WSGIEnvironment) -> Answer:
        body = environ["wsgi.input"].read()
        environ["wsgi.input"] = BytesIO(body)
        texts = {name: value for name, value in environ.items() if isinstance(value, str)}
        settings = self._app.config["SETTINGS"]
        answer: Answer = self._child.run(
            f"{__name__}:_answer", settings, texts, body, limits=_LIMITS
        )
        return answer


def _answer(settings: Settings, texts: dict[str, str], body: bytes) -> Answer:
    environ = {**texts, "wsgi.input": BytesIO(body), "wsgi.errors": sys.stderr}
    app = _app_with(settings)
    # Searching thousands of loaded rows for garbage would hold the write lock a quarter longer.
    gc.disable()
    try:
        chunks, status, headers = run_wsgi_app(app, environ, buffered=True)
    finally:
        gc.enable()
    return status, headers.to_wsgi_list(), b"".join(chunks)


@cache
def _app_with(settings: Settings) -> Flask:
    logs.start(settings.log_level, sys.stdout)
    app: Flask = resolve_name("app.web:create_app")(settings)
    with app.app_context():
        queue.connect()
    return app
