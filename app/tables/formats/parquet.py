"""Parquet."""

from pathlib import Path

import polars as pl
import polars.selectors as cs

from app.errors import InputError
from app.tables.formats.grid import Grid
from app.tables.limits import check_shape, check_size

_FIRST_SLICE_ROWS = 64
_SLICE_BYTES = 30_000_000


def read_parquet(name: str, path: Path) -> Grid:
    try:
        frame = pl.scan_parquet(path, glob=False, hive_partitioning=False)
        schema = frame.collect_schema()
        rows = frame.select(pl.len()).collect().item()
        check_shape(name, rows=rows, columns=len(schema))
        flat = {each: kind for each, kind in schema.items() if not kind.is_nested()}
        frame = frame.select(
            _as_text(cs.by_index(index).as_expr(), kind).alias(str(index))
            for index, (each, kind) in enumerate(schema.items())
            if each in flat
        )
        if flat:
            _check_unpacked_size(name, frame, rows)
        cells = frame.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"{name} is a Parquet file that is damaged or cut short.") from error
    return Grid(cells, names=list(flat), nested=[each for each in schema if each not in flat])


def _as_text(column: pl.Expr, kind: pl.DataType) -> pl.Expr:
    if kind.is_float():
        # pandas keeps whole numbers as floats once one is missing, ids among them.
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if kind.is_temporal():
        return column.dt.to_string()
    if kind == pl.Binary:
        return column.bin.encode("hex")
    return column.cast(pl.String)


def _check_unpacked_size(name: str, frame: pl.LazyFrame, rows: int) -> None:
    """Measure the text slice by slice, since a small file can unpack to any size."""
    start, length, size = 0, _FIRST_SLICE_ROWS, 0
    while start < rows:
        lengths = pl.all().str.len_bytes().fill_null(0).cast(pl.Int64).sum() + pl.len()
        added = sum(frame.slice(start, length).select(lengths).collect().row(0))
        size += added
        check_size(name, size, unpacked=True)
        start += length
        length = max(1, min(length * 8, length * _SLICE_BYTES // max(added, 1)))
