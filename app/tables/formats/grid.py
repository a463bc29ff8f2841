"""The cells of a file, before any meaning is given to them."""

from dataclasses import dataclass, field

import polars as pl


@dataclass(frozen=True)
class Grid:
    # All cells are text, in the rows that the user's editor shows. The column names are arbitrary.
    cells: pl.DataFrame
    # The column names, in formats that keep them apart from the rows.
    names: list[str] | None = None
    # Columns that were left out because they hold lists or records.
    nested: list[str] = field(default_factory=list)
    # In delimited text, how many cells most rows have. A stray separator makes more.
    usual_width: int | None = None
    encoding_note: str | None = None
    sheet: str | None = None
    sheets: list[str] = field(default_factory=list)
