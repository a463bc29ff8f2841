"""Turning a table with a column for each annotator or item into one with a row for each label."""

from collections import Counter
from dataclasses import replace

import polars as pl

from app.errors import InputError
from app.tables.limits import check_shape
from app.tables.source import Layout, Roles
from app.tables.spelling import MISSING, counted, label_key, name_key, shortened
from app.tables.table import Table
from app.tables.usual_names import ASSIGNMENT_STATUS, describes_a_row, likeness

_COMPARED_LABELS = 1_000
# A label counts as shared if it is in this share of the columns that the most widespread one is in.
_LEAST_SPREAD = 0.2


def melt(table: Table, layout: Layout, roles: Roles) -> Table:
    by_item = layout == Layout.ANNOTATOR_COLUMNS
    row_role, row_name = ("item", roles.item) if by_item else ("annotator", roles.annotator)
    heading_name = roles.annotator if by_item else roles.item
    key = key_column(table, row_role) if row_name == row_role else table.text(row_name).name
    asked_for = {key, *filter(None, map(table.find, (*roles.names, ASSIGNMENT_STATUS)))}
    ignored = {table.text(name).name for name in roles.ignored}
    others = [name for name in table.cells.columns if name not in asked_for]
    melted = label_columns(table, [name for name in others if name not in ignored])
    if not melted:
        raise InputError(f"{table.name} has no columns of labels beside “{key}”.")
    if not likeness(key, row_role) and _holds_labels_too(table, key, melted):
        raise InputError(
            f"{table.name}: column “{shortened(key)}” holds labels, so nothing says which "
            f"{row_role} each row is. Add a column called “{row_role}”."
        )
    labels = _stacked(table, melted)
    rows = labels["row"]
    headings = pl.Series([table.heading(name) for name in melted]).gather(labels["column"])
    columns = {row_name: table.cells[key].gather(rows), heading_name: headings}
    columns[roles.label] = labels["label"]
    taken = set(map(name_key, columns))
    for name in table.cells.columns:
        if name in asked_for and name_key(name) not in taken:
            columns[name] = table.cells[name].gather(rows)
    return replace(
        table,
        cells=pl.DataFrame(columns),
        row_numbers=table.row_numbers.gather(rows),
        notes=[*table.notes, *_notes(table, others, melted, labels.height)],
        headings={},
        origins={roles.label: headings, heading_name: headings},
    )


def key_column(table: Table, role: str) -> str:
    """The column that says which item or annotator a row is: by its name, or else the first."""
    return max(table.cells.columns, key=lambda name: likeness(name, role))


def label_columns(table: Table, candidates: list[str]) -> list[str]:
    """The candidates that hold labels, and not times, texts or other facts about the row."""
    named = [
        name for name in candidates if table.headings.get(name, name) and not describes_a_row(name)
    ]
    labels = {name: _label_counts(table, name) for name in named}
    spread = Counter(label for counts in labels.values() for label in counts)
    widespread = max(2, _LEAST_SPREAD * max(spread.values(), default=0))

    def is_alike(name: str) -> bool:
        # Someone who labelled only a few items may well have met only a rare class.
        filled = table.cells[name].count()
        given = filled * labels[name].total() / max(1, min(filled, _COMPARED_LABELS))
        enough = widespread if 2 * given > table.cells.height else 2
        shared = sum(count for label, count in labels[name].items() if spread[label] >= enough)
        return 2 * shared >= labels[name].total()

    alike = list(filter(is_alike, named))
    # Where few columns share values, as on a continuous scale, values cannot tell them apart.
    return alike if len(alike) >= 2 else named


def _holds_labels_too(table: Table, key: str, melted: list[str]) -> bool:
    ids = _label_counts(table, key)
    labels = {label for name in melted for label in _label_counts(table, name)}
    return len(ids) < ids.total() and ids.keys() <= labels


def _label_counts(table: Table, column: str) -> Counter[str]:
    """Among its first filled cells, other than NA and the like."""
    counts: Counter[str] = Counter()
    cells = table.cells[column].drop_nulls().head(_COMPARED_LABELS).to_list()
    for value, count in Counter(cells).items():
        if (label := label_key(value)) not in MISSING:
            counts[label] += count
    return counts


def _stacked(table: Table, melted: list[str]) -> pl.DataFrame:
    """Each filled cell, with the index of its row and its column, in reading order."""
    columns = [table.cells[name] for name in melted]
    check_shape(
        f"{table.name}, with a row for each label,", rows=sum(map(pl.Series.count, columns))
    )
    parts = [
        pl.DataFrame(
            {"row": cells.is_not_null().arg_true(), "label": cells.drop_nulls()}
        ).with_columns(column=pl.lit(index, pl.UInt32))
        for index, cells in enumerate(columns)
    ]
    return pl.concat(parts).sort("row", "column")


def _notes(table: Table, others: list[str], melted: list[str], label_count: int) -> list[str]:
    """Columns are named by position, since readers see the notes and a heading may be a name."""
    notes = []
    left_out = set(others) - set(melted)
    places = [str(place) for place, name in enumerate(table.cells.columns, 1) if name in left_out]
    if places:
        notes.append(
            f"{table.name}: {counted(len(places), 'column')} left out as holding no labels "
            f"(from the left, number {', '.join(places)})."
        )
    if empty := table.cells.height * len(melted) - label_count:
        notes.append(f"{table.name}: {counted(empty, 'empty cell')} taken as no label given.")
    return notes
