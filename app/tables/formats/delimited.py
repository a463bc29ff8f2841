"""CSV and TSV, given as UTF-8."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import polars as pl

from app.errors import InputError
from app.tables.formats.grid import Grid
from app.tables.limits import check_shape
from app.tables.spelling import cells_listed, shortened

# Of two that fit equally well the earlier wins, since commas also stand in numbers and prose.
_SEPARATORS = (b"\t", b";", b"|", b",")
_QUOTED = rb'"[^"]*+(?:""[^"]*+)*+"'
_ROWS_NAMED = 5
_SAMPLE_ROWS = 200
_SAMPLE_BYTES = 1 << 18
_COUNTED_BYTES = 1 << 20


def read_delimited(name: str, data: bytes) -> Grid:
    if b"\n" not in data[: 4 * _SAMPLE_BYTES].rstrip():
        data = data.replace(b"\r", b"\n")
    # On Windows, Python's csv module writes this line ending unless it is told otherwise.
    data = data.replace(b"\r\r\n", b"\n")
    separator = max(_SEPARATORS, key=lambda each: _fit(_sample_widths(data, each)))
    widths = _sample_widths(data, separator)
    if max(widths, default=1) == 1:
        separator = b","
    width = max(widths, default=1)
    check_shape(name, columns=width)
    data = _with_regular_quotes(name, data, separator)
    # One row is the header.
    check_shape(name, rows=_count_rows(data) - 1, columns=width)
    try:
        cells = _scan(data, separator, width, truncate=False).collect()
    except pl.exceptions.ComputeError, pl.exceptions.SchemaError:
        _refuse_overflow(name, data, separator, width)
        cells = _scan(data, separator, width, truncate=True).collect()
    return Grid(cells, usual_width=max(widths, key=widths.__getitem__, default=1))


def refuse_strays(name: str, strays: Iterator[tuple[int, str]]) -> None:
    """Each is a row's number, and its first filled cell beyond the last column."""
    if not (first := list(islice(strays, _ROWS_NAMED))):
        return
    (row, value), *others = first
    count = len(first) + sum(1 for _ in strays)
    raise InputError(
        f"{name}, row {row}: “{shortened(value)}” stands beyond the last column, so the row has "
        "too many cells. Put quotes around a cell that holds the separator, or name the column."
        + (f" There are {count:,} such rows, among them {cells_listed(others)}." if others else "")
    )


def _count_rows(data: bytes) -> int:
    """Counted here, so that a refusal comes before polars reserves its memory."""
    rows, in_quotes = 0, 0
    for start in range(0, len(data), _COUNTED_BYTES):
        stretches = data[start : start + _COUNTED_BYTES].split(b'"')
        rows += b"".join(stretches[in_quotes::2]).count(b"\n")
        in_quotes = (in_quotes + len(stretches) - 1) % 2
    return rows + (not data.endswith(b"\n"))


def _scan(data: bytes, separator: bytes, width: int, *, truncate: bool) -> pl.LazyFrame:
    return pl.scan_csv(
        data,
        has_header=False,
        separator=separator.decode(),
        schema={f"column_{index}": pl.String for index in range(width)},
        missing_columns="insert",
        extra_columns="ignore" if truncate else "raise",
        truncate_ragged_lines=truncate,
    )


def _sample_widths(data: bytes, separator: bytes) -> Counter[int]:
    """How many of the first rows have each number of cells."""
    sample = _cell_with_quotes(separator).sub(b"x", data[:_SAMPLE_BYTES].lstrip(b"\r\n"))
    lines = sample.split(b"\n", _SAMPLE_ROWS)[:_SAMPLE_ROWS]
    return Counter(line.count(separator) + 1 for line in lines if line.strip())


def _fit(widths: Counter[int]) -> int:
    """The right separator splits every row, and most of them alike."""
    split = [rows for width, rows in widths.items() if width > 1]
    return sum(split) + max(split, default=0)


def _cell_with_quotes(separator: bytes) -> re.Pattern[bytes]:
    """Matches a quoted cell, as group 1, or else a bare cell that has a quote in it."""
    start, end = _cell_bounds(separator)
    inside = re.escape(separator) + rb"\n"
    return re.compile(
        rb'%b(?: *+(%b) *+%b|[^%b"]*+"[^%b]*+)' % (start, _QUOTED, end, inside, inside)
    )


def _cell_bounds(separator: bytes) -> tuple[bytes, bytes]:
    mark = re.escape(separator)
    return rb"(?<![^%b\n])" % mark, rb"(?=%b|\r?\n|\Z)" % mark


def _with_regular_quotes(name: str, data: bytes, separator: bytes) -> bytes:
    """Quote cells such as `5" nail`: polars takes any quote as the start of a quoted stretch."""
    start, end = _cell_bounds(separator)
    regular = rb'(?:[^"]*+%b%b%b)*+[^"]*+' % (start, _QUOTED, end)
    if b'"' not in data or re.fullmatch(regular, data):
        return data
    cells = _cell_with_quotes(separator)
    mended, done = bytearray(), 0
    for match in cells.finditer(data):
        cell = match[0]
        # Tab-separated files are often written with no quoting at all.
        if not match[1] and cell.startswith(b'"') and cell.count(b'"') % 2 and separator != b"\t":
            row = cells.sub(b"", data[: match.start()]).count(b"\n") + 1
            raise InputError(
                f"{name}, row {row}: the quote that opens {shortened(cell.decode())} is not "
                "closed. Close it, and write any quote inside a quoted cell twice."
            )
        mended += data[done : match.start()]
        mended += match[1] or b'"%b"' % cell.replace(b'"', b'""')
        done = match.end()
    mended += data[done:]
    return bytes(mended)


def _refuse_overflow(name: str, data: bytes, separator: bytes, width: int) -> None:
    """Refuse the rows that have a filled cell beyond the last column."""
    mark = re.escape(separator)
    cell = rb"(?:%b\r?|[^%b\n]*+)" % (_QUOTED, mark)
    blanks = rb'(?:%b|""(?!")|[ \r])*+' % mark
    fitting = re.compile(
        rb"(?>%b(?:%b%b){0,%d})%b(?:\n|\Z|(%b)(?:%b%b)*+\n?)"
        % (cell, mark, cell, width - 1, blanks, cell, mark, cell)
    )
    matches = enumerate(fitting.finditer(data), start=1)
    refuse_strays(
        name, ((row, match[1].decode()) for row, match in matches if (match[1] or b"").strip())
    )
