"""The one reader of tables, for every upload and command."""

import polars as pl

from app.errors import InputError
from app.tables.source import TableSource
from app.tables.table import Table


def read_table(source: TableSource) -> Table:
    try:
        cells = pl.read_csv(source.path, infer_schema=False)
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{source.name} cannot be read as a table: {error}") from error
    cells = cells.select(pl.all().str.strip_chars().replace("", None))
    return Table(source.name, cells, pl.int_range(2, cells.height + 2, eager=True))
