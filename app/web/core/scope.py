"""What lasts as long as a request: its time of arrival, its turn to run and its kind of lock."""

from contextlib import ExitStack

from flask import Flask, g, request, request_started

from app.models.base import now
from app.services import locks
from app.services.admission import admitted
from app.services.arrival import arrival
from app.services.database import locking


def init_app(app: Flask) -> None:
    # The signal comes before every hook that could wait.
    request_started.connect(_begin, app)
    app.teardown_request(_end)


def _begin(_app: Flask) -> None:
    g.request_scope = scope = ExitStack()
    scope.callback(arrival.reset, arrival.set(now()))
    if request.endpoint != "health.healthz":
        scope.enter_context(admitted())
    named = request.view_args or {}
    # Under a round's address, a step on one proposal can move others, as on an agenda.
    if "number" in named and "round_id" not in named:
        scope.enter_context(locking(locks.on_proposal(named["number"])))


def _end(_error: BaseException | None) -> None:
    if scope := g.pop("request_scope", None):
        scope.close()
