"""The database connection, and the transaction in which every change is made."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from flask import Flask, current_app, g
from sqlalchemy.orm import Session

from app.errors import InputError

# These are raised while the database is down or too busy. Trying again later may succeed.
OUTAGES = (sa.exc.OperationalError, sa.exc.TimeoutError)

_SQLITE_PRAGMAS = (
    "busy_timeout=30000",
    "journal_mode=WAL",
    "synchronous=FULL",
    "foreign_keys=ON",
    "secure_delete=ON",
    # Each subquery opens a temporary table, which otherwise starts by allocating a page cache.
    "temp_store=MEMORY",
    # Up to 32 MB, so that a query of a whole round reads each page once.
    "cache_size=-32000",
)
_POSTGRESQL_OPTIONS = {
    "pool_pre_ping": True,
    "isolation_level": "READ COMMITTED",
    "connect_args": {"connect_timeout": 5, "client_encoding": "utf8"},
}
# The lock's number spells "ESR". A host that freezes while holding it is cut off after a minute.
_POSTGRESQL_WRITE_LOCK = """
    SELECT set_config('lock_timeout', %s, true),
           set_config('idle_in_transaction_session_timeout', '60s', true),
           pg_advisory_xact_lock(4543314)
"""


class Database:
    """The current app's engine, and a session that lasts for one request, job or command."""

    @property
    def engine(self) -> sa.Engine:
        engine: sa.Engine = current_app.extensions["engine"]
        return engine

    @property
    def session(self) -> Session:
        if "db_session" not in g:
            # What is loaded stays usable after a commit. The next transaction refreshes it.
            g.db_session = Session(self.engine, expire_on_commit=False)
        session: Session = g.db_session
        return session


db = Database()


def init_app(app: Flask, address: str) -> None:
    url = _parse(address)
    on_sqlite = url.get_backend_name() == "sqlite"
    options = {} if on_sqlite else _POSTGRESQL_OPTIONS
    engine = sa.create_engine(url, pool_size=10, hide_parameters=True, **options)
    if on_sqlite:
        sa.event.listen(engine, "connect", _prepare_sqlite)
    app.extensions["engine"] = engine
    app.teardown_appcontext(_close_session)


def _close_session(_error: BaseException | None) -> None:
    if session := g.pop("db_session", None):
        session.close()


def _parse(address: str) -> sa.URL:
    with suppress(sa.exc.ArgumentError, ValueError):
        url = sa.make_url(address)
        if url.get_backend_name() in ("postgresql", "postgres"):
            return url.set(drivername="postgresql+psycopg")
        if url.drivername == "sqlite" and Path(url.database or "").is_absolute():
            return url
    raise InputError("ESR_DATABASE_URL should look like postgresql://user:password@host/database.")


def _prepare_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in _SQLITE_PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def is_sqlite() -> bool:
    return db.engine.dialect.name == "sqlite"


def whether(condition: sa.ColumnElement[bool]) -> sa.ColumnElement[bool]:
    """A condition as a column. Outside a CASE, SQLite works out both sides of every AND."""
    return sa.case((condition, sa.true()), else_=sa.false())


def reason_for(outage: Exception) -> str:
    """The driver's own first line, which holds neither the statement nor its values."""
    return str(getattr(outage, "orig", outage)).partition("\n")[0]


def take_write_lock(connection: sa.Connection, patience: str = "30s") -> None:
    """Take the one lock that all writers share, so that what a rule has checked stays true.

    A write takes milliseconds, and a single lock cannot deadlock. Readers never wait for it.
    """
    if is_sqlite():
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.exec_driver_sql(_POSTGRESQL_WRITE_LOCK, (patience,))


@contextmanager
def snapshot() -> Iterator[sa.Connection]:
    """Read everything as it stood at one moment, whatever is written meanwhile."""
    db.session.rollback()
    if is_sqlite():
        db.session.connection().exec_driver_sql("BEGIN")
    else:
        db.session.connection(execution_options={"isolation_level": "REPEATABLE READ"})
    try:
        yield db.session.connection()
    finally:
        db.session.rollback()


def is_writing() -> bool:
    return bool(db.session.info.get("writing"))


def pending(session: Session) -> dict[str, Any]:
    """What a transaction gathers for its commit. It is dropped when the transaction ends."""
    gathered: dict[str, Any] = session.info.setdefault("pending", {})
    return gathered


def has_committed() -> bool:
    """Whether this request, job or command has changed anything so far."""
    return bool(db.session.info.get("has_committed"))


@contextmanager
def transaction() -> Iterator[None]:
    """Commit what is done inside, or none of it. A nested use joins the outer one."""
    session = db.session
    if is_writing():
        yield
        return
    session.info["writing"] = True
    try:
        take_write_lock(session.connection())
        # Rules are checked on what is true under the lock, not on what was read before it.
        session.expire_all()
        yield
        session.commit()
        session.info["has_committed"] = True
    except BaseException:
        session.rollback()
        raise
    finally:
        session.info["writing"] = False
        session.info.pop("pending", None)


def operation[**P, T](function: Callable[P, T]) -> Callable[P, T]:
    """Run a function in a transaction, with its history event and any job that it queues."""

    @wraps(function)
    def in_transaction(*args: P.args, **kwargs: P.kwargs) -> T:
        with transaction():
            result = function(*args, **kwargs)
            db.session.flush()
            return result

    return in_transaction
