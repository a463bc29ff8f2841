"""A table of text cells, and the ways to read a column as ids, labels or numbers."""

from dataclasses import dataclass, field

import polars as pl

from app.errors import InputError


@dataclass(frozen=True)
class Table:
    name: str
    # Every cell is trimmed text, or null where it is blank.
    cells: pl.DataFrame
    # Each row's number as the user's editor shows it.
    row_numbers: pl.Series
    notes: list[str] = field(default_factory=list)

    def find(self, column: str) -> str | None:
        """The table's own spelling of a column, whatever case and spaces it is asked for in."""
        wanted = column.strip().casefold()
        return next((name for name in self.cells.columns if name.casefold() == wanted), None)

    def text(self, column: str) -> pl.Series:
        found = self.find(column)
        if found is None:
            present = ", ".join(self.cells.columns[:20])
            raise InputError(f"{self.name} has no column “{column}”. Its columns are: {present}.")
        return self.cells[found]

    def labels(self, column: str) -> pl.Series:
        """The column with one spelling per value, so that `Yes` is `yes` and `3.0` is `3`."""
        cells = self.text(column)
        spellings = {value: label_key(value) for value in cells.drop_nulls().unique()}
        return cells.replace(spellings)

    def numbers(self, column: str) -> pl.Series:
        cells = self.text(column)
        numbers = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        unreadable = cells.is_not_null() & ~numbers.is_finite().fill_null(False)
        if unreadable.any():
            raise self.cell_error(unreadable.arg_true()[0], column, "is not a number")
        return numbers

    def cell_error(self, index: int, column: str, problem: str) -> InputError:
        cells = self.text(column)
        return InputError(
            f"{self.name}, row {self.row_numbers[index]}, column “{cells.name}”: "
            f"“{cells[index] or ''}” {problem}."
        )


def label_key(value: str) -> str:
    """The spelling under which a label is compared."""
    try:
        return f"{float(value):.15g}"
    except ValueError:
        return value.strip().casefold()
