"""Where a table is, and how it is laid out."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

MAX_TABLE_BYTES = 200 * 1000 * 1000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000


class Layout(StrEnum):
    LONG = "long"
    ANNOTATOR_COLUMNS = "annotator-columns"
    ITEM_COLUMNS = "item-columns"


@dataclass(frozen=True)
class TableSource:
    path: Path
    # The user's own name for the file: stored files are named by their digest.
    name: str
    sheet: str | None = None
    # Counted from 1. With 0 there is no header, and with None it is looked for.
    header_row: int | None = None
    layout: Layout = Layout.LONG


@dataclass(frozen=True)
class Roles:
    """The names under which a table's columns will be asked for."""

    item: str = "item"
    annotator: str = "annotator"
    label: str = "label"
    # Any others. In a wide table these describe the row, and hold no labels.
    attributes: tuple[str, ...] = ()
    # Columns of a wide table that are to be left out.
    ignored: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return (self.item, self.annotator, self.label, *self.attributes)
