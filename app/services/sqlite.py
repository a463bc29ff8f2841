"""How a connection to SQLite is set up."""

import sqlite3

from app.services.locks import WAIT_SECONDS

_PRAGMAS = (
    f"busy_timeout={WAIT_SECONDS * 1000}",
    "journal_mode=WAL",
    "synchronous=FULL",
    "foreign_keys=ON",
    "secure_delete=ON",
    # Each subquery opens a temporary table, which otherwise starts by allocating a page cache.
    "temp_store=MEMORY",
    # Up to 32 MB, so that a query of a whole round reads each page once.
    "cache_size=-32000",
)


def prepare(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
