"""What is shown of a table before it is used. Small, whatever the table's size."""

from pydantic import BaseModel

from app.tables.source import Layout, TableSource
from app.tables.spelling import name_key

# The roles that a table may fill, each with further names for it.
Wanted = tuple[tuple[str, tuple[str, ...]], ...]


class Sample(BaseModel):
    """How many cells of some sort a column has, and the first few, each with its row."""

    count: int = 0
    first: list[tuple[int, str | None]] = []


class ColumnProfile(BaseModel):
    name: str
    filled: int
    distinct: int
    mean_length: float
    # The commonest values, as the table spells them, with their counts.
    values: list[tuple[str, int]]
    # The row in which each of these first stands, if they are all that it has.
    first_rows: list[int]
    # Its lowest and highest number, if it holds mostly numbers.
    span: tuple[float, float] | None
    blanks: Sample
    # NA or the like.
    missing: Sample
    not_numbers: Sample
    # Whether it would be read as labels, if the table is wide.
    holds_labels: bool

    @property
    def is_numeric(self) -> bool:
        return self.span is not None

    @property
    def has_all_values(self) -> bool:
        return len(self.values) == self.distinct


class Profile(BaseModel):
    name: str = ""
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
    # For text that is not in Unicode: how it was read, and cells in which that would show.
    encoding_note: str | None = None
    accented: list[str] = []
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
