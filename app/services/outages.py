"""Telling a full disk, or a busy or unreachable database, from a fault in the code."""

import errno
import sqlite3
from enum import Enum

import sqlalchemy as sa

from app.services.limiters import Busy

_NO_ROOM = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}
# When a full disk stops its log or that log's index from growing, SQLite reports an I/O error.
_SQLITE_NO_ROOM = {
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR_WRITE,
    sqlite3.SQLITE_IOERR_SHMSIZE,
}
_SQLITE_AWAY = {sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR}
_POSTGRESQL_DISK_FULL = "53100"
# A lock's timeout, and a deadlock.
_POSTGRESQL_BUSY = {"55P03", "40P01"}


class Outage(Enum):
    DISK = "The server's disk is full."
    DATABASE = "The database cannot be reached."
    BUSY = "The server is too busy just now."

    @property
    def message(self) -> str:
        return self.value


def outage_behind(error: BaseException | None) -> Outage | None:
    if error is None:
        return None
    if isinstance(error, OSError) and error.errno in _NO_ROOM:
        return Outage.DISK
    if code := getattr(error, "sqlite_errorcode", None):
        if code in _SQLITE_NO_ROOM:
            return Outage.DISK
        # The low byte is the kind of error.
        if code & 0xFF == sqlite3.SQLITE_BUSY:
            return Outage.BUSY
        return Outage.DATABASE if code & 0xFF in _SQLITE_AWAY else None
    if getattr(error, "sqlstate", None) == _POSTGRESQL_DISK_FULL:
        return Outage.DISK
    if getattr(error, "sqlstate", None) in _POSTGRESQL_BUSY:
        return Outage.BUSY
    if isinstance(error, Busy | sa.exc.TimeoutError):
        return Outage.BUSY
    if _is_lost_connection(error):
        return Outage.DATABASE
    return outage_behind(error.__cause__)


def _is_lost_connection(error: BaseException) -> bool:
    if not isinstance(error, sa.exc.DBAPIError) or isinstance(error.orig, sqlite3.Error):
        return False
    # An error that has no state never reached the server.
    unanswered = isinstance(error, sa.exc.OperationalError) and not getattr(
        error.orig, "sqlstate", None
    )
    return error.connection_invalidated or unanswered
