"""The database connection, and the transaction in which every change is made."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import wraps
from pathlib import Path
from threading import Semaphore
from typing import Any
from weakref import WeakValueDictionary

import sqlalchemy as sa
from flask import Flask, current_app, g, has_app_context
from sqlalchemy.orm import Session

from app.errors import InputError
from app.services import locks, sqlite
from app.services.admission import make_way
from app.services.limiters import Busy, Limiter
from app.services.locks import Lock

# These are raised while the database is down or too busy. Trying again later may succeed.
OUTAGES = (sa.exc.OperationalError, sa.exc.TimeoutError, Busy)

_POSTGRESQL_OPTIONS = {
    "pool_pre_ping": True,
    "isolation_level": "READ COMMITTED",
    "connect_args": {"connect_timeout": 5, "client_encoding": "utf8"},
}
# Writers wait for their turn without a connection, so that readers always find one.
_WRITING_AT_ONCE = 10
_MOST_WRITERS = 150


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
_lock = ContextVar("lock", default=locks.EVERYTHING)


class _Writers:
    """One thread of a process asks the database for each lock, and the rest queue here."""

    def __init__(self) -> None:
        self._places = Limiter(at_once=_MOST_WRITERS, waiting=0)
        self._connections = Limiter(at_once=_WRITING_AT_ONCE, waiting=_MOST_WRITERS)
        self._queues: WeakValueDictionary[Lock, Limiter] = WeakValueDictionary()
        self._guard = Semaphore()

    @contextmanager
    def turn(self, lock: Lock) -> Iterator[None]:
        with self._guard:
            if (queue := self._queues.get(lock)) is None:
                queue = self._queues[lock] = Limiter(at_once=1, waiting=_MOST_WRITERS)
        with (
            self._places.turn(),
            queue.turn(release_connection),
            self._connections.turn(release_connection),
        ):
            yield


def init_app(app: Flask, address: str) -> None:
    url = _parse(address)
    on_sqlite = url.get_backend_name() == "sqlite"
    options = {} if on_sqlite else _POSTGRESQL_OPTIONS
    engine = sa.create_engine(
        url, pool_size=10, pool_use_lifo=True, hide_parameters=True, **options
    )
    if on_sqlite:
        sqlite.listen()
    app.extensions.update(engine=engine, writers=_Writers())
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


def is_sqlite() -> bool:
    return db.engine.dialect.name == "sqlite"


def whether(condition: sa.ColumnElement[bool]) -> sa.ColumnElement[bool]:
    """A condition as a column. Outside a CASE, SQLite works out both sides of every AND."""
    return sa.case((condition, sa.true()), else_=sa.false())


def reason_for(outage: Exception) -> str:
    """The driver's own first line, which holds neither the statement nor its values."""
    return str(getattr(outage, "orig", outage)).partition("\n")[0]


def take_write_lock(
    connection: sa.Connection, lock: Lock = locks.EVERYTHING, seconds: int | None = None
) -> None:
    if is_sqlite():
        sqlite.take_write_lock(connection)
    else:
        lock.take(connection, seconds or locks.WAIT_SECONDS)


@contextmanager
def locking(lock: Lock) -> Iterator[None]:
    """Have the transactions that begin inside take this lock."""
    token = _lock.set(lock)
    try:
        yield
    finally:
        _lock.reset(token)


def lock_proposals(numbers: Collection[int]) -> None:
    """Under a bulk lock, call this before reading what is to change, and before `lock_name`."""
    if _is_beside_others() and numbers:
        locks.take_proposals(db.session.connection(), numbers)


def lock_name(name: str) -> None:
    """Call this before reading a fact that proposals share, such as a budget, to change it."""
    if _is_beside_others():
        locks.take_name(db.session.connection(), name)


def _is_beside_others() -> bool:
    held: Lock = db.session.info.get("lock", locks.EVERYTHING)
    return held != locks.EVERYTHING


def release_connection() -> None:
    """Before a long wait outside any transaction. What was loaded is read again when it is used."""
    make_way()
    if has_app_context() and not is_writing():
        db.session.rollback()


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
    return "lock" in db.session.info


def pending(session: Session) -> dict[str, Any]:
    """What a transaction gathers for its commit. It is dropped when the transaction ends."""
    gathered: dict[str, Any] = session.info.setdefault("pending", {})
    return gathered


def has_committed() -> bool:
    """Whether this request, job or command has changed anything so far."""
    return bool(db.session.info.get("has_committed"))


@contextmanager
def transaction(lock: Lock | None = None) -> Iterator[None]:
    """Commit what is done inside, or none of it. A nested use joins the outer one, and its lock."""
    session = db.session
    if is_writing():
        yield
        return
    lock = locks.EVERYTHING if is_sqlite() else lock or _lock.get()
    make_way()
    with current_app.extensions["writers"].turn(lock):
        session.info["lock"] = lock
        try:
            take_write_lock(session.connection(), lock)
            # Rules are checked on what is true under the lock, not on what was read before it.
            session.expire_all()
            yield
            session.commit()
            session.info["has_committed"] = True
        except BaseException:
            session.rollback()
            raise
        finally:
            del session.info["lock"]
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
