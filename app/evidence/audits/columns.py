"""Reading the kinds of column that several audits have, within limits that keep reports small."""

import polars as pl

from app.errors import InputError
from app.evidence.run import Run
from app.tables.table import Table

MOST_GROUPS = 200
LONGEST_NAME = 200
MOST_STORED = 500
_LARGEST = 1e100


def names(table: Table, column: str) -> pl.Series:
    """A column whose cells the report will repeat, each as it is written."""
    cells = table.text(column)
    too_long = cells.str.len_chars() > LONGEST_NAME
    table.refuse(too_long, column, f"is over {LONGEST_NAME} characters, too long for a name")
    return cells


def categories(table: Table, column: str, most: int = MOST_GROUPS) -> pl.Series:
    """A column of a few recurring values, each in its commonest spelling."""
    cells = names(table, column)
    if (distinct := cells.drop_nulls().str.to_lowercase().n_unique()) > most:
        raise InputError(
            f"{table.name}, column “{cells.name}”: it has {distinct:,} different values, and the "
            f"limit is {most:,}. Choose another column, or merge its values into broader ones."
        )
    return table.labels(column).replace(table.spellings(column))


def measurements(table: Table, column: str) -> pl.Series:
    """Numbers that can be summed and squared without overflowing."""
    numbers = table.numbers(column)
    table.refuse(numbers.abs() > _LARGEST, column, "is too large")
    return numbers


def stored[Entry](run: Run, entries: dict[str, Entry]) -> dict[str, Entry]:
    """The command prints every entry. A server keeps the first few hundred."""
    return entries if run.outputs is None else dict(list(entries.items())[:MOST_STORED])
