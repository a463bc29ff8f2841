"""How connections to SQLite are set up, and how its write-ahead log is checkpointed.

In versions with the WAL-reset bug (https://sqlite.org/wal.html#walresetbug), a checkpoint can lose
later commits if a writer restarts the log just as the checkpoint begins. There, we checkpoint only
under the write lock. The checkpoint on closing is safe: SQLite makes it only when it is alone.
"""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import sqlalchemy as sa

from app.services.locks import WAIT_SECONDS

# The length at which SQLite would checkpoint by itself.
_LONG_LOG_BYTES = 4_000_000
_PRAGMAS = (
    f"busy_timeout={WAIT_SECONDS * 1000}",
    "journal_mode=WAL",
    "synchronous=FULL",
    "foreign_keys=ON",
    "secure_delete=ON",
    # When the log restarts, its file is cut off, and keeps no earlier pages.
    "journal_size_limit=0",
    # Each subquery opens a temporary table, which otherwise starts by allocating a page cache.
    "temp_store=MEMORY",
    # Up to 32 MB, so that a query of a whole round reads each page once.
    "cache_size=-32000",
)


def has_wal_reset_bug() -> bool:
    version = sqlite3.sqlite_version_info
    first_fixed = {(3, 44): (3, 44, 6), (3, 50): (3, 50, 7)}.get(version[:2], (3, 51, 3))
    return version < first_fixed


def listen() -> None:
    """On every pool of the process, since DBOS makes engines of its own."""
    if not sa.event.contains(sa.Pool, "connect", _prepare):
        sa.event.listen(sa.Pool, "connect", _prepare)


def _prepare(connection: object, _record: object = None) -> None:
    if isinstance(connection, sqlite3.Connection):
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
        # Otherwise a statement that binds its LIMIT is compiled afresh each time that it runs.
        connection.setconfig(sqlite3.SQLITE_DBCONFIG_ENABLE_QPSG, True)
        if has_wal_reset_bug():
            connection.execute("PRAGMA wal_autocheckpoint=0")


def take_write_lock(connection: sa.Connection) -> None:
    connection.exec_driver_sql("BEGIN IMMEDIATE")
    if has_wal_reset_bug() and log_of(connection).stat().st_size > _LONG_LOG_BYTES:
        checkpoint(connection)
        # Only a transaction that begins after the checkpoint can restart the log.
        connection.exec_driver_sql("COMMIT")
        connection.exec_driver_sql("BEGIN IMMEDIATE")


def checkpoint(writer: sa.Connection) -> None:
    """Copy the log into the database, while `writer` holds the write lock.

    The other modes take that lock themselves, but go on without it if they cannot.
    """
    # As with SQLite's own checkpoints, one that fails, as on a full disk, is left to the next.
    with (
        suppress(sqlite3.OperationalError),
        closing(sqlite3.connect(str(writer.engine.url.database))) as other,
    ):
        _prepare(other)
        other.execute("PRAGMA wal_checkpoint(PASSIVE)")


def log_of(connection: sa.Connection) -> Path:
    """SQLite follows a symbolic link, and keeps the log beside the database itself."""
    return Path(f"{Path(str(connection.engine.url.database)).resolve()}-wal")
