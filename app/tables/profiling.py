"""Making a table's profile. A server runs this in a child process."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import cast

import polars as pl

from app.errors import InputError
from app.tables.formats.workbook import sheet_names
from app.tables.numbers import read_numbers
from app.tables.profile import ColumnProfile, Profile, ProfileOrder, Sample, Wanted
from app.tables.reading import read_as_laid_out
from app.tables.source import Layout
from app.tables.spelling import label_key, name_key, shortened
from app.tables.table import Table, says_missing
from app.tables.usual_names import likeness
from app.tables.wide import label_columns

_PREVIEW_ROWS = 5
_PREVIEW_COLUMNS = 30
_NAMED = 3
_LISTED_VALUES = 50
_LONGEST_LISTED = 200
_SAMPLE_ROWS = 1_000
# Only in a workbook this small is every sheet read to find the likeliest.
_COMPARED_BYTES = 2_000_000
_COMPARED_SHEETS = 12
_A_PERSON = re.compile(r"(annotator|rater|coder|worker|judge|participant|labell?er)", re.IGNORECASE)


def profile(order: ProfileOrder) -> Profile:
    source = order.source
    sheets = sheet_names(source.path)
    if source.sheet is None and len(sheets) > 1:
        source = replace(source, sheet=_likeliest_sheet(order, sheets))
    try:
        table = read_as_laid_out(source, _names(order.wanted))
    except InputError as error:
        return Profile(
            error=str(error), sheet=source.sheet, sheets=sheets, header_row=source.header_row
        )
    with_labels = set(label_columns(table, table.cells.columns[1:]))
    columns = [
        _column(cells, table.row_numbers, cells.name in with_labels) for cells in table.cells
    ]
    first_rows = table.cells.head(_PREVIEW_ROWS).rows()
    return Profile(
        name=source.name,
        sheet=table.sheet,
        sheets=sheets,
        header_row=table.header_row,
        rows=table.cells.height,
        columns=columns,
        preview=[
            (number, [shortened(cell or "") for cell in row[:_PREVIEW_COLUMNS]])
            for number, row in zip(table.row_numbers, first_rows, strict=False)
        ],
        notes=[note for note in table.notes if note != table.encoding_note],
        encoding_note=table.encoding_note,
        accented=_accented(table) if table.encoding_note else [],
        layout=_likeliest_layout(columns, table.cells.height),
    )


def _names(wanted: Wanted) -> list[str]:
    return [name for role, synonyms in wanted for name in (role, *synonyms)]


def _likeliest_sheet(order: ProfileOrder, sheets: list[str]) -> str | None:
    if named := [sheet for sheet in sheets if name_key(sheet) == order.purpose]:
        return named[0]
    if order.source.path.stat().st_size > _COMPARED_BYTES:
        return None
    fits = {}
    for sheet in sheets[:_COMPARED_SHEETS]:
        with suppress(InputError):
            table = read_as_laid_out(replace(order.source, sheet=sheet), _names(order.wanted))
            fits[sheet] = _roles_named(table, order.wanted), table.cells.width > 1
    return max(fits, key=fits.__getitem__, default=None)


def _roles_named(table: Table, wanted: Wanted) -> int:
    return sum(
        any(likeness(name, role, synonyms) for name in table.cells.columns)
        for role, synonyms in wanted
    )


def _accented(table: Table) -> list[str]:
    """The first rows may have no such letters. The shortest cells are likeliest to be names."""
    found = [
        value
        for cells in (pl.Series(table.cells.columns), *table.cells)
        for value in cells.filter(cells.str.contains(r"[^\x00-\x7f]"))
        .unique(maintain_order=True)
        .head(_PREVIEW_ROWS)
    ]
    return [shortened(value) for value in sorted(found, key=len)[:_PREVIEW_ROWS]]


def _column(cells: pl.Series, rows: pl.Series, holds_labels: bool) -> ColumnProfile:
    filled = cells.drop_nulls().rename("value")
    sample = filled.head(_SAMPLE_ROWS)
    counts = filled.value_counts()
    commonest = counts.top_k(4 * _LISTED_VALUES, by=["count", "value"], reverse=[False, True])
    merged: dict[str, tuple[str, int]] = {}
    for value, count in sorted(commonest.rows(), key=lambda row: (-row[1], row[0])):
        spelling, earlier = merged.get(label_key(value), (value, 0))
        merged[label_key(value)] = spelling, earlier + count
    listed = [each for each in merged.values() if len(each[0]) <= _LONGEST_LISTED]
    distinct = len(merged) + counts.height - commonest.height
    has_all_values = distinct == len(listed) <= _LISTED_VALUES
    first_rows = _first_rows(cells, rows) if has_all_values else {}
    numbers, missing, words = _sorted_out(counts["value"])
    not_numbers = _sample(cells, rows, words)
    lowest, highest = cast("float", numbers.min()), cast("float", numbers.max())
    number_count = len(filled) - (absent := _sample(cells, rows, missing)).count - not_numbers.count
    return ColumnProfile(
        name=cells.name,
        filled=len(filled),
        distinct=distinct,
        mean_length=sample.str.len_chars().sum() / max(len(sample), 1),
        values=listed[:_LISTED_VALUES],
        first_rows=[first_rows[label_key(value)] for value, _ in listed if has_all_values],
        span=(lowest, highest) if number_count > not_numbers.count else None,
        blanks=_sample(cells, rows, [None] if cells.has_nulls() else []),
        missing=absent,
        not_numbers=not_numbers,
        holds_labels=holds_labels,
    )


def _first_rows(cells: pl.Series, rows: pl.Series) -> dict[str, int]:
    return {label_key(cells[at] or ""): rows[at] for at in reversed(cells.arg_unique().to_list())}


def _sorted_out(values: pl.Series) -> tuple[pl.Series, pl.Series, pl.Series]:
    """The numbers, the values that say NA or the like, and those that `Table.numbers` refuses."""
    numbers = values.cast(pl.Float64, strict=False)
    if numbers.is_finite().sum() == len(values):
        return numbers, values.clear(), values.clear()
    is_missing = says_missing(values)
    missing, values = values.filter(is_missing), values.filter(~is_missing)
    # Reading a whole column of texts as numbers is not worth the time.
    if not values.head(_SAMPLE_ROWS).str.contains(r"^[\W\deE]+$").any():
        return numbers.clear(), missing, values
    numbers, ambiguous = read_numbers(values)
    is_refused = ambiguous | ~numbers.is_finite().fill_null(False)
    return numbers.filter(~is_refused), missing, values.filter(is_refused)


def _sample(cells: pl.Series, rows: pl.Series, values: pl.Series | list[None]) -> Sample:
    if not len(values):
        return Sample()
    wanted = pl.Series(values, dtype=pl.String).implode()
    indices = cells.is_in(wanted, nulls_equal=True).arg_true()
    first = [(rows[at], cells[at] and shortened(cells[at])) for at in indices.head(_NAMED)]
    return Sample(count=len(indices), first=first)


def _likeliest_layout(columns: list[ColumnProfile], rows: int) -> Layout:
    item, annotator = (
        max(columns, key=lambda column: likeness(column.name, role))
        for role in ("item", "annotator")
    )
    item_fit, annotator_fit = likeness(item.name, "item"), likeness(annotator.name, "annotator")
    key = annotator if annotator_fit > item_fit else item
    labels = [column for column in columns if column.holds_labels]
    names_both = item_fit and annotator_fit and item is not annotator
    # In a long table no column of ids is free of repeats.
    if names_both or len(labels) < 2 or 3 * key.distinct < 2 * rows:
        return Layout.LONG
    if all(_A_PERSON.match(column.name) for column in labels):
        return Layout.ANNOTATOR_COLUMNS
    if annotator_fit != item_fit:
        return Layout.ITEM_COLUMNS if annotator_fit > item_fit else Layout.ANNOTATOR_COLUMNS
    rows_are_people = any(_A_PERSON.match(value) for value, _ in key.values[:1])
    return (
        Layout.ITEM_COLUMNS if rows_are_people or len(labels) > rows else Layout.ANNOTATOR_COLUMNS
    )
