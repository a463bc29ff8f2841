"""`esr move`."""

from pathlib import Path

import click
from flask import Flask

from app.cli.settings import load_settings
from app.errors import InputError
from app.factory import create_core
from app.services.copying import copy_database
from app.services.database import db, is_sqlite
from app.services.schema import migrate, retired_sqlite_file, sqlite_file
from app.services.templating import counted
from app.workflow.reporting.verification import verify_everything


@click.command()
def move() -> None:
    """Move the data folder's SQLite database to the PostgreSQL one that ESR_DATABASE_URL names.

    Stop ESR Desk first. Files and keys stay where they are. Ends by verifying, and exits 1 on a
    mismatch.
    """
    settings = load_settings()
    source = create_core(settings.model_copy(update={"database_url": None}))
    target = create_core(settings)
    with target.app_context():
        if is_sqlite():
            raise InputError("Set ESR_DATABASE_URL to an empty PostgreSQL database.")
    with source.app_context():
        old, retired = sqlite_file(), retired_sqlite_file()
    if not old.exists():
        raise InputError(f"{settings.data_dir} holds no SQLite database to move.")
    _require_unused(source, old)
    migrate(source)
    rows = copy_database(source, target)
    with target.app_context():
        found = verify_everything()
    if found.faults:
        click.echo("\n".join([*found.faults, "The copy does not verify. Keep using SQLite."]))
        raise SystemExit(1)
    _require_unused(source, old)
    old.rename(retired)
    checked = f"{counted(found.proposals, 'proposal')} and {counted(found.files, 'file')}"
    click.echo(f"Moved {counted(rows, 'row')}. Checked {checked}: all is in order.")
    click.echo(f"Keep ESR_DATABASE_URL set from now on. The old database is at {retired}.")


def _require_unused(source: Flask, database: Path) -> None:
    """SQLite removes its log when the last connection closes, so one that stays is in use."""
    with source.app_context():
        with db.engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA schema_version")
        db.engine.dispose()
    if Path(f"{database}-wal").exists():
        raise InputError("ESR Desk is still running on this folder. Stop it, then move.")
