"""Bringing the database up to date."""

import fcntl
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, Literal

import sqlalchemy as sa
from alembic.autogenerate.api import AutogenContext
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from flask import Flask
from flask_alembic import Alembic

from app.errors import InputError
from app.models.base import Base, Words
from app.services import queue
from app.services.application import current_settings
from app.services.database import db, is_sqlite, reason_for, take_write_lock
from app.services.resources import MIGRATIONS

logger = logging.getLogger(__name__)


def alembic_for(app: Flask) -> Alembic:
    # Without a handler, Flask-Alembic adds one that narrates every start.
    logging.getLogger("alembic").addHandler(logging.lastResort or logging.NullHandler())
    app.config["ALEMBIC"] = {"script_location": str(MIGRATIONS)}
    app.config["ALEMBIC_CONTEXT"] = {
        "include_name": _is_ours,
        "render_as_batch": True,
        "render_item": _render_stored_type,
    }
    engine = app.extensions["engine"]
    return Alembic(app, metadatas=Base.metadata, engines=engine, run_mkdir=False, command_name="")


def migrate(app: Flask) -> None:
    """Of several processes that start together, one migrates, and the others wait for it."""
    alembic = alembic_for(app)
    with app.app_context(), _lock_on_this_host():
        with _connect() as connection:
            is_behind = not is_current(connection)
        if is_behind:
            _upgrade(alembic)
        queue.migrate()
        if mend := app.extensions.get("after_migration"):
            mend()


def is_current(connection: sa.Connection) -> bool:
    """Whether the database needs no migration. One that is newer than this code is refused."""
    known, revision = _latest_first(MIGRATIONS), _revision_of(connection)
    if revision not in (None, *known):
        raise InputError(
            f"The database was upgraded by a newer ESR Desk (to schema {revision}), and this one "
            "cannot use it. Install the newer release here too, or restore an earlier backup."
        )
    return revision == known[0]


@cache
def _latest_first(folder: Path) -> list[str]:
    scripts = ScriptDirectory(folder, version_locations=[folder])
    return [script.revision for script in scripts.walk_revisions()]


def sqlite_file() -> Path:
    return Path(str(db.engine.url.database))


def retired_sqlite_file() -> Path:
    """Where the SQLite database is put once its rows have moved to PostgreSQL."""
    return sqlite_file().with_suffix(".moved.sqlite3")


def _connect() -> sa.Connection:
    if is_sqlite() and retired_sqlite_file().exists() and not sqlite_file().exists():
        raise InputError("This installation has moved to PostgreSQL. Set ESR_DATABASE_URL.")
    try:
        return db.engine.connect()
    except sa.exc.DBAPIError as error:
        raise InputError(f"The database cannot be opened: {reason_for(error)}") from error


@contextmanager
def _lock_on_this_host() -> Iterator[None]:
    """SQLite fails, where it might wait, when two processes open a new database at once."""
    if not is_sqlite():
        yield
        return
    with (current_settings().data_dir / "migration.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _upgrade(alembic: Alembic) -> None:
    connection = alembic.migration_context.connection
    assert connection is not None
    try:
        if is_sqlite():
            # A batch migration drops and remakes a table, which must not touch its children.
            connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
            take_write_lock(connection)
            _keep_a_copy(_revision_of(connection))
        else:
            _require_utf8(connection)
            take_write_lock(connection, seconds=3600)
        alembic.upgrade()
        connection.commit()
    finally:
        # Its settings must not return to the pool.
        connection.invalidate()


def _revision_of(connection: sa.Connection) -> str | None:
    return MigrationContext.configure(connection).get_current_revision()


def _keep_a_copy(revision: str | None) -> None:
    if revision is None:
        return
    copy = sqlite_file().with_suffix(f".schema-{revision}.sqlite3")
    unfinished = copy.with_suffix(".part")
    unfinished.unlink(missing_ok=True)
    with db.engine.connect() as reader:
        reader.exec_driver_sql("VACUUM INTO ?", (str(unfinished),))
    unfinished.replace(copy)
    logger.warning("Upgrading the database. A copy from before is at %s.", copy)


def _require_utf8(connection: sa.Connection) -> None:
    if connection.scalar(sa.text("SHOW server_encoding")) != "UTF8":
        raise InputError(
            "The database cannot hold every script. "
            "Make it with: createdb --encoding=UTF8 --template=template0"
        )


def _is_ours(name: str | None, type_: str, _parents: object) -> bool:
    """On SQLite, the tables of DBOS stand among ours."""
    return type_ != "table" or name in Base.metadata.tables


def _render_stored_type(type_: str, item: Any, _context: AutogenContext) -> str | Literal[False]:
    """Migrations name what is stored, so that they never import models that will change."""
    if type_ != "type":
        return False
    # The template of a migration defines these two.
    if isinstance(item, Words):
        return "TEXT"
    if isinstance(item, sa.BigInteger):
        return "INTEGER"
    return isinstance(item, sa.TypeDecorator) and f"sa.{type(item.impl_instance).__name__}()"
