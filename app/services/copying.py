"""Copying all rows from one database to another, of either kind: to back up, restore or move."""

from typing import Any

import sqlalchemy as sa
from flask import Flask
from sqlalchemy.dialects.postgresql import REGCLASS

from app.errors import InputError
from app.models.base import Base
from app.models.core import Worker
from app.models.search import index_proposals
from app.services import queue
from app.services.database import db, is_sqlite, snapshot, transaction
from app.services.schema import is_current, migrate

_BATCH = 500
_SQLITE_COUNTERS = sa.table("sqlite_sequence", sa.column("name"), sa.column("seq"))


def copy_database(source: Flask, target: Flask) -> int:
    """Copy one moment of the source, which may be in use, and say how many rows that was.

    The target must hold no rows. It gets all of them, or none.
    """
    # A parent comes before its children.
    tables = [table for table in Base.metadata.sorted_tables if table is not Worker.__table__]
    with source.app_context(), snapshot() as reader:
        if not is_current(reader):
            raise InputError(
                "The database is from an earlier release. Use that release, or upgrade first."
            )
        migrate(target)
        with target.app_context(), transaction():
            writer = db.session.connection()
            if any(writer.scalar(sa.select(sa.exists().select_from(each))) for each in tables):
                raise InputError("The new database already holds data. Name an empty one.")
            copied = sum(_copy_table(table, reader, writer) for table in tables)
            index_proposals(writer)
            queue.requeue_waiting()
            if not is_sqlite():
                writer.exec_driver_sql("ANALYZE")
    return copied


def _copy_table(table: sa.Table, reader: sa.Connection, writer: sa.Connection) -> int:
    stored = sa.table(table.name, *(sa.column(each.name, _stored_type(each)) for each in table.c))
    cells = (
        sa.cast(cell, sa.Text) if isinstance(table.c[cell.name].type, sa.JSON) else cell
        for cell in stored.c
    )
    rows = sa.select(*cells).order_by(*(stored.c[each.name] for each in table.primary_key))
    copied = 0
    for batch in reader.execute(rows.execution_options(yield_per=_BATCH)).mappings().partitions():
        writer.execute(sa.insert(stored), [dict(row) for row in batch])
        copied += len(batch)
    if (key := table.autoincrement_column) is not None and (last := _last_number(key, reader)):
        _count_on_from(last, key, writer)
    return copied


def _stored_type(column: sa.Column[Any]) -> sa.types.TypeEngine[Any] | None:
    """JSON is copied as text, since parsing and writing it again could change its digest."""
    if isinstance(column.type, sa.JSON):
        return None
    return column.type.impl_instance if isinstance(column.type, sa.TypeDecorator) else column.type


def _last_number(key: sa.Column[int], reader: sa.Connection) -> int:
    """Deleted rows count, so that no proposal is given the number of a deleted draft."""
    if reader.dialect.name == "sqlite":
        counter = sa.select(_SQLITE_COUNTERS.c.seq).filter_by(name=key.table.name)
    else:
        counter = sa.select(sa.func.pg_sequence_last_value(sa.cast(_sequence(key), REGCLASS)))
    return max(reader.scalar(counter) or 0, reader.scalar(sa.select(sa.func.max(key))) or 0)


def _count_on_from(last: int, key: sa.Column[int], writer: sa.Connection) -> None:
    if writer.dialect.name != "sqlite":
        writer.execute(sa.select(sa.func.setval(_sequence(key), last)))
    elif key.table.kwargs.get("sqlite_autoincrement"):
        writer.execute(sa.delete(_SQLITE_COUNTERS).filter_by(name=key.table.name))
        writer.execute(sa.insert(_SQLITE_COUNTERS).values(name=key.table.name, seq=last))


def _sequence(key: sa.Column[int]) -> sa.ColumnElement[str]:
    return sa.func.pg_get_serial_sequence(key.table.name, key.name)
