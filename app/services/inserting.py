"""Adding thousands of rows to a table, several times faster than `insert` does on PostgreSQL."""

from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from app.services.database import db, is_sqlite

Rows = Sequence[Mapping[str, Any]]

_NEXT_IDS = """
    SELECT nextval((SELECT pg_get_serial_sequence(%s, 'id')::regclass)) FROM generate_series(1, %s)
"""


def insert_rows(table: sa.FromClause, rows: Rows) -> None:
    """The rows name the same columns, and the others get their defaults."""
    if not rows:
        return
    connection = db.session.connection()
    given = [each for each in table.c if each.name in rows[0] or each.default is not None]
    values = zip(*(_stored(each, rows, connection.dialect) for each in given), strict=True)
    quote = connection.dialect.identifier_preparer.quote
    target = f"{quote(table.description)} ({', '.join(quote(each.name) for each in given)})"
    if is_sqlite():
        marks = ", ".join("?" * len(given))
        connection.exec_driver_sql(f"INSERT INTO {target} VALUES ({marks})", list(values))
        return
    failure = connection.dialect.loaded_dbapi.Error
    try:
        with connection.connection.cursor().copy(f"COPY {target} FROM STDIN") as copy:
            for row in values:
                copy.write_row(row)
    except failure as error:
        # As any other statement would raise it, so that an outage is known for one.
        raise sa.exc.DBAPIError.instance(None, None, error, failure) from error


def insert_with_ids(table: sa.FromClause, rows: Rows) -> Sequence[int]:
    """Returns the id that each row was given."""
    connection = db.session.connection()
    if is_sqlite():
        insert_rows(table, rows)
        # There is one writer at a time, so its ids are consecutive.
        last = connection.exec_driver_sql("SELECT last_insert_rowid()").scalar_one()
        return range(last - len(rows) + 1, last + 1)
    ids = connection.exec_driver_sql(_NEXT_IDS, (table.description, len(rows))).scalars().all()
    insert_rows(table, [{**row, "id": each} for row, each in zip(rows, ids, strict=True)])
    return ids


def _stored(column: Any, rows: Rows, dialect: sa.Dialect) -> list[Any]:
    """A column's values as the driver takes them."""
    if column.name in rows[0]:
        values = [row[column.name] for row in rows]
    elif column.default.is_callable:
        values = [column.default.arg(None) for _ in rows]
    else:
        values = [column.default.arg] * len(rows)
    if (convert := column.type.dialect_impl(dialect).bind_processor(dialect)) is None:
        return values
    # Rows share many values, such as the time.
    converted = {key: convert(value) for key, value in {id(each): each for each in values}.items()}
    return [converted[id(each)] for each in values]
