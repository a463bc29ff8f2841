"""Backing up an installation while it runs, and restoring one.

A backup holds its rows as a SQLite file whichever database they came from, so it can be restored
into either.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa
from flask import Flask

from app.errors import InputError
from app.models.accounts import User
from app.services import archives, files
from app.services.application import create_storage
from app.services.copying import copy_database
from app.services.database import db
from app.services.keys import key_paths
from app.services.schema import migrate
from app.workflow.admin.stored_files import remove_unless_needed
from config import Settings


@dataclass(frozen=True)
class Backup:
    rows: int
    files: int
    size: int


def back_up(app: Flask, path: Path) -> Backup:
    """The archive appears under its name only once it is whole."""
    settings: Settings = app.config["SETTINGS"]
    if path.exists() and (not path.is_file() or path.stat().st_size):
        raise InputError(f"{path} exists already. Give the backup a name of its own.")
    with app.app_context(), _folder_in(path.parent, ".backing-up-") as scratch:
        # A file is stored before its row, so all that the copied rows name are there afterwards.
        files.hold()
        with _installation_in(scratch, settings) as copy:
            rows = copy_database(app, copy)
            with copy.app_context():
                # Only the main file is packed, so nothing may be left in SQLite's log.
                db.session.execute(sa.text("PRAGMA wal_checkpoint(TRUNCATE)"))
        stored = files.stored_paths()
        members = {archives.DATABASE: scratch / archives.DATABASE} | {
            each.relative_to(settings.data_dir).as_posix(): each
            for each in (*key_paths(settings), *stored)
        }
        archives.pack(members, scratch / "archive")
        (scratch / "archive").replace(path)
    files.sync(path.parent)
    return Backup(rows, len(stored), path.stat().st_size)


def restore(settings: Settings, path: Path) -> datetime:
    """Returns when the backup was made. If this fails, it can simply be run again."""
    folder = settings.data_dir
    # Any command makes the session key, which guards nothing until someone has an account.
    keys = [each for each in key_paths(settings) if each.name != "session"]
    if keys or any(folder.glob("files/*/*")):
        raise InputError(
            f"{folder} already holds an installation, which a restore never overwrites. "
            "Give ESR_DATA_DIR an empty folder."
        )
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _folder_in(folder, ".restoring-") as scratch:
        manifest = archives.unpack(path, scratch)
        with (
            _installation_in(scratch, settings) as source,
            _installation_in(scratch, settings, settings.database) as target,
        ):
            migrate(source)
            _require_empty(target)
            with _moved(("keys", "files"), scratch, folder):
                copy_database(source, target)
    with _installation_in(folder, settings, settings.database) as app, app.app_context():
        remove_unless_needed([each.name for each in files.stored_paths()])
    return manifest.made_at


def _require_empty(target: Flask) -> None:
    """Asked before the copy, which would first upgrade whatever it found there."""
    with target.app_context():
        has_table = sa.inspect(db.session.connection()).has_table(User.__tablename__)
        if has_table and db.session.scalar(sa.select(sa.func.count(User.id))):
            raise InputError(
                "The database already holds data, which a restore never overwrites. "
                "Name an empty one."
            )


@contextmanager
def _moved(names: tuple[str, ...], source: Path, target: Path) -> Iterator[None]:
    """Move folders into place, and remove them again if the block fails."""
    try:
        for name in names:
            shutil.rmtree(target / name, ignore_errors=True)
            if (source / name).exists():
                shutil.move(source / name, target / name)
        files.sync(target)
        yield
    except BaseException:
        for name in names:
            shutil.rmtree(target / name, ignore_errors=True)
        raise


@contextmanager
def _folder_in(parent: Path, prefix: str) -> Iterator[Path]:
    """Private, and on the same disk as where its content will go."""
    if not parent.is_dir():
        raise InputError(f"There is no folder {parent}.")
    with TemporaryDirectory(prefix=prefix, dir=parent) as folder:
        yield Path(folder).resolve()


@contextmanager
def _installation_in(
    folder: Path, settings: Settings, database_url: str | None = None
) -> Iterator[Flask]:
    app = create_storage(
        settings.model_copy(update={"data_dir": folder, "database_url": database_url})
    )
    try:
        yield app
    finally:
        with app.app_context():
            db.engine.dispose()
