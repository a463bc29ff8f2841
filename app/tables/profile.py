"""What is shown of a table before it is used. Small, whatever the table's size."""

from pydantic import BaseModel

from app.tables.source import Layout, TableSource
from app.tables.spelling import name_key

# The roles that a table may fill, each with further names for it.
Wanted = tuple[tuple[str, tuple[str, ...]], ...]


class ColumnProfile(BaseModel):
    name: str
    filled: int
    distinct: int
    is_numeric: bool
    mean_length: float
    # The commonest values, as the table spells them, with their counts.
    values: list[tuple[str, int]]
    # Whether it would be read as labels, if the table is wide.
    holds_labels: bool

    @property
    def has_all_values(self) -> bool:
        return len(self.values) == self.distinct


class Profile(BaseModel):
    # Why the table cannot be read. Only the sheets are known then.
    error: str = ""
    sheet: str | None = None
    sheets: list[str] = []
    header_row: int | None = None
    rows: int = 0
    columns: list[ColumnProfile] = []
    # The first rows, each with its number, cut to what fits on a page.
    preview: list[tuple[int, list[str]]] = []
    notes: list[str] = []
    # The layout that it looks to have.
    layout: Layout = Layout.LONG

    def column(self, name: str) -> ColumnProfile | None:
        exact = (each for each in self.columns if each.name == name)
        alike = (each for each in self.columns if name_key(each.name) == name_key(name))
        return next(exact, None) or next(alike, None)


class ProfileOrder(BaseModel, frozen=True):
    source: TableSource
    # What the table is for, such as "labels", which may also be the name of its sheet.
    purpose: str
    wanted: Wanted
