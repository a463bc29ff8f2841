"""The one reader of tables, for every upload and command."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import compress

import polars as pl

from app.errors import InputError
from app.tables.formats.delimited import read_delimited, refuse_strays
from app.tables.formats.grid import Grid
from app.tables.formats.parquet import read_parquet
from app.tables.formats.records import looks_like_json, read_records
from app.tables.header import SEARCHED_ROWS, find_header
from app.tables.limits import check_shape, check_size
from app.tables.source import Layout, Roles, TableSource
from app.tables.spelling import counted, listed
from app.tables.table import Table
from app.tables.wide import melt
from app.text import decode
lazy from app.tables.formats.workbook import read_workbook

_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    b"%PDF-": "a PDF",
    b"\x1f\x8b": "a compressed file",
    b"$FL2": "an SPSS file",
}
_ROW = "row"


def read_table(source: TableSource, roles: Roles | None = None, *, trim: bool = True) -> Table:
    """The table in long form, whatever its format and layout."""
    roles = roles or Roles()
    table = read_as_laid_out(source, roles.names, trim=trim)
    return table if source.layout == Layout.LONG else melt(table, source.layout, roles)


def read_as_laid_out(
    source: TableSource, expected: Collection[str] = (), *, trim: bool = True
) -> Table:
    """`expected` are column names that may occur, which help to find the header."""
    grid = _read_grid(source)
    if grid.nested and not grid.names:
        raise InputError(
            f"{source.name} is not a table of flat records: {listed(grid.nested)} hold lists or "
            "records. Save it with one record for each row."
        )
    rows = _filled_rows(grid.cells, trim=trim)
    if rows.is_empty():
        raise InputError(f"{source.name} has no rows.")
    if grid.names is not None:
        table = _table(source.name, rows, grid.names)
    elif source.header_row == 0:
        rows = _within(source.name, rows, grid, grid.usual_width or rows.width - 1)
        table = _table(source.name, rows, [str(place) for place in range(1, rows.width)])
        table = replace(table, header_row=0)
    else:
        table = _under_header(source, rows, grid, expected)
    if table.cells.is_empty():
        raise InputError(f"{source.name} has column names, but no rows under them.")
    check_shape(source.name, rows=table.cells.height)
    if len(grid.sheets) > 1 and not source.sheet:
        table.notes.append(
            f"{source.name} has {len(grid.sheets)} sheets, and only “{grid.sheet}” was read."
        )
    return replace(
        table,
        notes=[*filter(None, [grid.encoding_note]), *table.notes],
        encoding_note=grid.encoding_note,
        sheet=grid.sheet,
        sheets=grid.sheets,
        nested=grid.nested,
    )


def _read_grid(source: TableSource) -> Grid:
    name, path = source.name, source.path
    check_size(name, path.stat().st_size)
    with path.open("rb") as stream:
        opening = stream.read(8)
    if opening.startswith(b"PK\x03\x04"):
        return read_workbook(name, path, source.sheet)
    if source.sheet:
        raise InputError(f"{name} is not a workbook, so it has no sheet “{source.sheet}”.")
    if opening.startswith(b"PAR1") and not opening.decode("latin-1").isprintable():
        return read_parquet(name, path)
    for signature, what in _OTHER_FORMATS.items():
        if opening.startswith(signature):
            raise InputError(f"{name} is {what}. Save the table as CSV or XLSX.")
    data, notes = _as_utf8(source)
    if not data or data.isspace():
        raise InputError(f"{name} is empty.")
    read = read_records if looks_like_json(data) else read_delimited
    return replace(read(name, data), encoding_note=next(iter(notes), None))


def _as_utf8(source: TableSource) -> tuple[bytes, list[str]]:
    if (decoded := decode(source.name, source.path.read_bytes())) is None:
        raise InputError(
            f"{source.name} is not a table in CSV, TSV, XLSX, Parquet or JSON. "
            "If it is text, save it as UTF-8, with no null characters."
        )
    return decoded.text.encode(), decoded.notes


def _filled_rows(cells: pl.DataFrame, *, trim: bool) -> pl.DataFrame:
    """The rows that hold anything, each with its number in a last column."""
    if cells.is_empty():
        return cells
    # Trimming copies a column, and most need none. Streaming finds that out a part at a time.
    changes = (pl.all().str.strip_chars() != pl.all()) | (pl.all() == "")
    is_untidy = cells.lazy().select(changes.any()).collect(engine="streaming").row(0)
    untidy = pl.col(list(compress(cells.columns, is_untidy)))
    trimmed = untidy.str.strip_chars()
    filled = trimmed.replace("", None) if trim else pl.when(trimmed != "").then(untidy)
    return (
        cells.with_columns(filled)
        .with_columns(pl.int_range(1, pl.len() + 1).alias(_ROW))
        .filter(pl.any_horizontal(pl.exclude(_ROW).is_not_null()))
    )


def _under_header(
    source: TableSource, rows: pl.DataFrame, grid: Grid, expected: Collection[str]
) -> Table:
    if source.header_row is None:
        index = find_header(rows.head(SEARCHED_ROWS).drop(_ROW).rows(), expected)
    elif source.header_row <= rows[_ROW][-1] and source.header_row in rows[_ROW]:
        index = (rows[_ROW] < source.header_row).arg_true().len()
    else:
        raise InputError(f"{source.name}, row {source.header_row}: it holds no column names.")
    *names, header_row = rows.row(index)
    width = max(place for place, name in enumerate(names, start=1) if name)
    body = _within(source.name, rows.slice(index + 1), grid, width)
    names = names[: body.width - 1]
    data = _without_further_headers(body, names)
    table = _table(source.name, data, names)
    if left_out := index + body.height - data.height:
        table.notes.append(
            f"{source.name}: the column names are in row {header_row}. "
            f"Left out as titles or further headings: {counted(left_out, 'row')}."
        )
    return replace(table, header_row=header_row)


def _within(name: str, rows: pl.DataFrame, grid: Grid, width: int) -> pl.DataFrame:
    """In delimited text, refuse a row that has a filled cell beyond the last column."""
    beyond = rows.columns[width:-1]
    if grid.usual_width is None or not beyond:
        return rows
    refuse_strays(name, rows.select(_ROW, pl.coalesce(beyond)).drop_nulls().iter_rows())
    return rows.drop(beyond)


def _without_further_headers(body: pl.DataFrame, names: Sequence[str | None]) -> pl.DataFrame:
    """Qualtrics writes two more rows of headings, and files that were joined repeat theirs."""
    if body.height > 1 and (body.item(1, 0) or "").startswith('{"ImportId"'):
        body = body.slice(2)
    if len(names) == 1 or any(name and name.isdecimal() for name in names):
        return body
    same = (pl.nth(place).eq_missing(pl.lit(name)) for place, name in enumerate(names))
    return body.filter(~pl.all_horizontal(same))


def _table(name: str, rows: pl.DataFrame, names: Sequence[str | None]) -> Table:
    columns: dict[str, pl.Series] = {}
    headings: dict[str, str | None] = {}
    for place, (given, cells) in enumerate(zip(names, rows.drop(_ROW), strict=True), start=1):
        heading = (given or "").strip() or None
        if heading is None and cells.null_count() == len(cells):
            continue
        unique = heading or f"Column {place}"
        while unique in columns:
            unique += f" ({place})"
        columns[unique], headings[unique] = cells, heading
    return Table(name, pl.DataFrame(columns), rows[_ROW], headings=headings)
