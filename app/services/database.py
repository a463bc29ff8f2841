"""The database connection, and the transaction in which every change is made."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from inspect import iscoroutinefunction
from typing import ParamSpec, TypeVar

import sqlalchemy as sa
from flask import Flask
from flask_sqlalchemy_lite import SQLAlchemy

P = ParamSpec("P")
T = TypeVar("T")

# What is loaded stays usable after a commit. The next transaction refreshes it.
db = SQLAlchemy(session_options={"expire_on_commit": False})

# What is raised while the database is away, or too busy. Trying again later may succeed.
OUTAGES = (sa.exc.OperationalError, sa.exc.TimeoutError)


def init_app(app: Flask, url: str) -> None:
    app.config["SQLALCHEMY_ENGINES"] = {"default": {"url": url, "pool_size": 10}}
    db.init_app(app)
    # Nothing here is async, and closing async sessions starts an event loop on every request.
    app.teardown_appcontext_funcs = [
        close for close in app.teardown_appcontext_funcs if not iscoroutinefunction(close)
    ]
    with app.app_context():
        if is_sqlite():
            sa.event.listen(db.engine, "connect", _prepare_sqlite)


def _prepare_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in ("busy_timeout=30000", "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


def is_sqlite() -> bool:
    return db.engine.dialect.name == "sqlite"


def reason_for(outage: Exception) -> str:
    """The driver's own first line, which holds neither the statement nor its values."""
    return str(getattr(outage, "orig", outage)).partition("\n")[0]


def lock_name(name: str) -> None:
    """Make transactions that lock the same name take turns. On SQLite, all writers already do."""
    if not is_sqlite():
        db.session.execute(sa.select(sa.func.pg_advisory_xact_lock(sa.func.hashtext(name))))


def is_writing() -> bool:
    return bool(db.session.info.get("writing"))


@contextmanager
def transaction() -> Iterator[None]:
    """Commit what is done inside, or none of it. A nested use joins the outer one."""
    session = db.session
    if is_writing():
        yield
        return
    if is_sqlite():
        # Take the write lock first: a read that SQLite must later upgrade fails under load.
        session.connection().exec_driver_sql("BEGIN IMMEDIATE")
    # Rules are checked on what is true under the lock, not on what was read before it.
    session.expire_all()
    session.info["writing"] = True
    try:
        yield
        session.commit()
    except BaseException:
        session.rollback()
        raise
    finally:
        session.info["writing"] = False


def operation(function: Callable[P, T]) -> Callable[P, T]:
    """Run a function in a transaction, with its history event and any job that it queues."""

    @wraps(function)
    def in_transaction(*args: P.args, **kwargs: P.kwargs) -> T:
        with transaction():
            result = function(*args, **kwargs)
            db.session.flush()
            return result

    return in_transaction
