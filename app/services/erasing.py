"""Erasing from SQLite's files what was deleted or written over.

`secure_delete` blanks a row where it stood. Its words also stay in the full-text index, in the log,
and now and then in the unused part of a page from which the row was once moved.
"""

import time

import sqlalchemy as sa

from app.models.search import SEARCH_TEXTS
from app.services import sqlite
from app.services.database import db, transaction

# Up to these sizes, rewriting the whole at once holds the write lock for a fraction of a second.
_MOST_ROWS_TO_REBUILD = 1000
_MOST_BYTES_TO_VACUUM = 50_000_000
_PAGES_A_STEP = 200
# A writer in another process looks at the lock every 100 ms.
_PAUSE_SECONDS = 0.12
_LOG_ATTEMPTS = 20


def erase_deleted() -> None:
    _clean_index()
    size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    if _run(size).scalar_one() <= _MOST_BYTES_TO_VACUUM:
        _run("VACUUM")
    _restart_log()


def _clean_index() -> None:
    """FTS5's own `secure-delete` would make the index unreadable to SQLite before 3.42."""
    rows = db.session.execute(sa.select(sa.func.count()).select_from(SEARCH_TEXTS)).scalar_one()
    if rows <= _MOST_ROWS_TO_REBUILD:
        with transaction():
            _run("INSERT INTO search_texts(search_texts) VALUES ('rebuild')")
    else:
        # A merge drops deleted words only if it writes to the index's top level. That is certain
        # when it finds segments on two levels, as the second does.
        _merge_index()
        _merge_index()


def _merge_index() -> None:
    with transaction():
        # This adds a segment, since FTS5 leaves a single one as it is.
        _run("INSERT INTO search_texts(rowid, heading) VALUES (0, 'x')")
        _run("DELETE FROM search_texts WHERE rowid = 0")
    # A negative number starts a merge of all segments, and a positive one goes on with it.
    pages = -_PAGES_A_STEP
    while _merge_step(pages):
        pages = _PAGES_A_STEP
        time.sleep(_PAUSE_SECONDS)


def _merge_step(pages: int) -> bool:
    """Whether there was anything to merge."""
    with transaction():
        before: int = _run("SELECT total_changes()").scalar_one()
        _run(f"INSERT INTO search_texts(search_texts, rank) VALUES ('merge', {pages})")
        after: int = _run("SELECT total_changes()").scalar_one()
    return after - before > 1


def _restart_log() -> None:
    """The first write after a checkpoint restarts it, unless someone is still reading from it."""
    header = _log_header()
    for _ in range(_LOG_ATTEMPTS):
        with transaction():
            sqlite.checkpoint(db.session.connection())
        with transaction():
            _run("PRAGMA user_version=0")
        if _log_header() != header:
            return
        time.sleep(_PAUSE_SECONDS)


def _log_header() -> bytes:
    with sqlite.log_of(db.session.connection()).open("rb") as log:
        return log.read(32)


def _run(statement: str) -> sa.CursorResult[int]:
    return db.session.connection().exec_driver_sql(statement)
