"""`IN` for thousands of values, which PostgreSQL takes several times faster as one array."""

from collections.abc import Collection
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.orm import QueryableAttribute
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement


def among(
    column: QueryableAttribute[Any] | sa.ColumnElement[Any],
    values: Collection[object] | sa.BindParameter[Any],
) -> sa.ColumnElement[bool]:
    """A parameter's value must be a list."""
    given = values if isinstance(values, sa.BindParameter) else sa.bindparam(None, list(values))
    array = sa.type_coerce(given, sa.ARRAY(column.type))
    return _Among(column == sa.any_(array), column.in_(given))


class _Among(FunctionElement[bool]):
    inherit_cache = True


@compiles(_Among)
def _compile(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    # Given one JSON array, SQLite's planner would not know how long the list is.
    in_array, in_list = element.clauses
    chosen = in_array if compiler.dialect.name == "postgresql" else in_list
    return compiler.process(chosen, **options)
