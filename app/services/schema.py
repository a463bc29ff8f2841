"""Bringing the database up to date."""

import logging
from typing import Any, Literal

import sqlalchemy as sa
from flask import Flask
from flask_alembic import Alembic

from app.models.base import Base
from app.services import queue
from app.services.database import is_sqlite
from app.services.resources import MIGRATIONS


def alembic_for(app: Flask) -> Alembic:
    # Without a handler, Flask-Alembic adds one that narrates every start.
    logging.getLogger("alembic").addHandler(logging.lastResort or logging.NullHandler())
    app.config["ALEMBIC"] = {"script_location": str(MIGRATIONS)}
    app.config["ALEMBIC_CONTEXT"] = {
        "include_name": _is_ours,
        "render_as_batch": True,
        "render_item": _render_stored_type,
    }
    return Alembic(app, metadatas=Base.metadata, run_mkdir=False, command_name="")


def migrate(app: Flask) -> None:
    alembic = alembic_for(app)
    with app.app_context():
        connection = alembic.migration_context.connection
        assert connection is not None
        if is_sqlite():
            # A batch migration drops and remakes a table, which must not touch its children.
            connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        alembic.upgrade()
        connection.commit()
        # Its settings must not return to the pool.
        connection.invalidate()
        queue.migrate()


def _is_ours(name: str | None, type_: str, _parents: object) -> bool:
    """On SQLite, the tables of DBOS stand among ours."""
    return type_ != "table" or name in Base.metadata.tables


def _render_stored_type(type_: str, item: Any, _context: object) -> str | Literal[False]:
    """Migrations name what is stored, so that they never import models that will change."""
    if type_ == "type" and isinstance(item, sa.TypeDecorator):
        return f"sa.{type(item.impl_instance).__name__}()"
    return False
