"""A table of text cells, and the ways to read a column as ids, labels or numbers."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

import polars as pl

from app.errors import InputError
from app.tables.numbers import read_numbers
from app.tables.spelling import (
    MISSING,
    cells_listed,
    counted,
    label_key,
    listed,
    name_key,
    shortened,
)

_ROWS_NAMED = 5


def says_missing(cells: pl.Series, keep: Collection[str] = ()) -> pl.Series:
    """Which cells say NA or the like, other than the values in `keep`."""
    marks = MISSING.difference(map(label_key, keep))
    return cells.str.contains(f"(?i)^(?:{'|'.join(marks)})$").fill_null(False)


@dataclass(frozen=True)
class Table:
    name: str
    # Every cell is trimmed text, or null where it is blank.
    cells: pl.DataFrame
    # Each row's number as the user's editor shows it.
    row_numbers: pl.Series
    # What was left out or assumed, for the report. They never quote a cell.
    notes: list[str] = field(default_factory=list)
    # Each column's heading in the file, where two may be alike and some may be missing.
    headings: dict[str, str | None] = field(default_factory=dict)
    # For a column made from a wide table, the heading that each cell stood under.
    origins: dict[str, pl.Series] = field(default_factory=dict)
    # Columns that were left out because they hold lists or records.
    nested: list[str] = field(default_factory=list)
    # The note on how its text was decoded, if it is not in Unicode.
    encoding_note: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    sheets: list[str] = field(default_factory=list)

    def heading(self, column: str) -> str:
        return self.headings.get(column) or column

    def find(self, column: str) -> str | None:
        """The table's own spelling of a column, whatever case and spaces it is asked for in."""
        if column in self.cells:
            return column
        wanted = name_key(column)
        return next((name for name in self.cells.columns if name_key(name) == wanted), None)

    def text(self, column: str) -> pl.Series:
        found = self.find(column)
        if found is None:
            if name_key(column) in map(name_key, self.nested):
                raise InputError(
                    f"{self.name}, column “{column}”: it holds lists or records, "
                    "where each row needs a single value."
                )
            raise InputError(
                f"{self.name} has no column “{shortened(column)}”. "
                f"Its columns are {listed(self.cells.columns)}. {self.encoding_note or ''}".strip()
            )
        cells = self.cells[found]
        twins = (name for name, heading in self.headings.items() if heading == found)
        if any(not self.cells[twin].equals(cells) for twin in twins if twin != found):
            raise InputError(
                f"{self.name} has several columns called “{found}”, and they differ. "
                "Rename or remove all but one."
            )
        return cells

    def labels(self, column: str) -> pl.Series:
        """The column with one spelling per value, so that `Yes` is `yes` and `3.0` is `3`."""
        cells = self.text(column)
        spellings = {value: label_key(value) for value in cells.drop_nulls().unique()}
        changed = {value: key for value, key in spellings.items() if value != key}
        return cells.replace(changed) if changed else cells

    def missing(self, column: str, keep: Collection[str] = ()) -> pl.Series:
        return says_missing(self.text(column), keep)

    def with_missing_as_blank(self, column: str, keep: Collection[str] = ()) -> Table:
        missing = self.missing(column, keep)
        if not missing.any():
            return self
        return replace(self, cells=self.cells.with_columns(self.text(column).set(missing, None)))

    def spellings(self, column: str) -> dict[str, str]:
        """For each value that `labels` gives, the way that the table most often writes it."""
        counts = self.text(column).drop_nulls().rename("value").value_counts()
        rarest_first = counts.sort("count", "value", descending=[False, True])["value"]
        return {label_key(value): value for value in rarest_first}

    def numbers(self, column: str) -> pl.Series:
        cells = self.text(column)
        numbers, ambiguous = read_numbers(cells)
        self.refuse(
            cells.is_not_null() & ~numbers.is_finite().fill_null(False), column, "is not a number"
        )
        self.refuse(
            ambiguous,
            column,
            "could have decimals or thousands. Use one decimal mark throughout the column, "
            "best a point, and no mark between thousands",
        )
        return numbers.rename(cells.name)

    def filter(self, keep: pl.Series) -> Table:
        return replace(
            self,
            cells=self.cells.filter(keep),
            row_numbers=self.row_numbers.filter(keep),
            notes=list(self.notes),
            origins={name: each.filter(keep) for name, each in self.origins.items()},
        )

    def without(self, unwanted: pl.Series, reason: str) -> Table:
        """Leave rows out, and count them in the notes. A reason reads like "with no score"."""
        if not unwanted.any():
            return self
        rows = self.row_numbers.filter(unwanted)
        if len(rows) == self.cells.height:
            raise InputError(f"{self.name} has only rows {reason}.")
        distinct = rows.unique(maintain_order=True)
        first = ", ".join(map(str, distinct.head(_ROWS_NAMED)))
        more = " and others" if len(distinct) > _ROWS_NAMED else ""
        table = self.filter(~unwanted.fill_null(False))
        table.notes.append(
            f"{self.name}: left out {counted(len(rows), 'label' if self.origins else 'row')} "
            f"{reason} ({'row' if len(distinct) == 1 else 'rows'} {first}{more})."
        )
        return table

    def without_blanks(self, *columns: str) -> Table:
        """Leave out, and count in the notes, the rows that are blank in any of these columns."""
        table = self
        for column in columns:
            cells = table.text(column)
            table = table.without(cells.is_null(), f"with nothing under “{cells.name}”")
        return table

    def one_per(self, key: str, values: pl.Series) -> pl.DataFrame:
        """The columns `key` and `value`, with a row for each key that has a value.

        `values` is a column as `text`, `labels` or `numbers` gave it. Two that differ are refused.
        """
        keys = self.text(key)
        pairs = pl.DataFrame({"key": keys, "value": values}).with_row_index().drop_nulls()
        distinct = pairs.unique(["key", "value"], keep="first", maintain_order=True)
        seconds = distinct.filter(~pl.col("key").is_first_distinct())
        if not seconds.is_empty():
            repeated = seconds["key"][0]
            first = distinct.filter(pl.col("key") == repeated)["index"][0]
            raise self._cell_error(
                seconds["index"],
                values.name,
                f"differs from “{shortened(self.text(values.name)[first])}” in row "
                f"{self.row_numbers[first]}, for the same {keys.name} “{shortened(repeated)}”",
            )
        return distinct.drop("index")

    def refuse(self, wrong: pl.Series, column: str, problem: str) -> None:
        """Raise the error of the cells that are marked as wrong, if any is."""
        if wrong.any():
            raise self._cell_error(wrong.arg_true(), column, problem)

    def _cell_error(self, indices: pl.Series, column: str, problem: str) -> InputError:
        """`problem` is that of the first cell."""
        cells = self.text(column)
        index, *others = indices.head(_ROWS_NAMED)
        heading = self.origins[cells.name][index] if cells.name in self.origins else cells.name
        value = "the empty cell" if cells[index] is None else f"“{shortened(cells[index])}”"
        further = cells_listed((self.row_numbers[each], cells[each]) for each in others)
        return InputError(
            f"{self.name}, row {self.row_numbers[index]}, column “{shortened(heading)}”: "
            f"{value} {problem}."
            + (f" There are {len(indices):,} such cells, among them {further}." if others else "")
        )
