"""Hosts that share a PostgreSQL server keep its time, so they agree on deadlines and on order."""

import time
from contextlib import suppress
from typing import Any

import sqlalchemy as sa

from app.models.base import correct_clock, now, turned_back

_COMPARED_EVERY_SECONDS = 10


def follow(engine: sa.Engine) -> None:
    next_at = 0.0

    # The driver is asked directly, so that the connection is handed on outside any transaction.
    @sa.event.listens_for(engine, "checkout")
    def compare(connection: Any, *_: object) -> None:
        nonlocal next_at
        if time.monotonic() < next_at:
            return
        next_at = time.monotonic() + _COMPARED_EVERY_SECONDS
        # A lost connection is reported by the query that comes next.
        with suppress(engine.dialect.loaded_dbapi.Error), connection.transaction():
            asked_at = now()
            [theirs] = connection.execute("SELECT clock_timestamp()").fetchone()
            theirs -= turned_back.get()
            # Only a time outside the wait for it proves the clocks apart.
            correct_clock(theirs - min(max(theirs, asked_at), now()))
