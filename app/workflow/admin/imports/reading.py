"""Reading an officer's table, whose columns are known by their usual names."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from app.errors import InputError
from app.models.content import MAX_LINE_LENGTH, MAX_TEXT_LENGTH
from app.models.folding import folded
from app.services import files
from app.tables.source import TableSource
from app.tables.spelling import listed
from app.text import clean_line, clean_text
from app.workflow.accounts.people import normal_email
lazy from app.tables.reading import read_as_laid_out

MAX_IMPORT_ROWS = 2000
# A unit or a remark, as in "Amount (GBP)".
_IN_BRACKETS = re.compile(r"\(.*\)")


class ImportFile(NamedTuple):
    digest: str
    name: str
    sheet: str = ""


@dataclass(frozen=True)
class Column:
    name: str
    help: str
    # What else it is called, the likeliest first.
    synonyms: tuple[str, ...] = ()
    required: bool = False
    is_prose: bool = False
    is_address: bool = False


@dataclass(frozen=True)
class Record:
    row: int
    # By the name of the column. Blank where the cell is, or the table has no such column.
    cells: dict[str, str]
    # What is wrong with it, whatever it is a record of.
    fault: str | None


@dataclass(frozen=True)
class Rows:
    file: ImportFile
    records: list[Record]
    notes: list[str]


def read_rows(file: ImportFile, columns: Sequence[Column]) -> Rows:
    source = TableSource(files.path_of(file.digest), file.name, sheet=file.sheet or None)
    usual_names = [name for column in columns for name in (column.name, *column.synonyms)]
    table = read_as_laid_out(source, usual_names)
    if table.cells.height > MAX_IMPORT_ROWS:
        raise InputError(
            f"{file.name} has {table.cells.height:,} rows. "
            f"The limit is {MAX_IMPORT_ROWS:,} in one import."
        )
    headings = _headings(file.name, table.cells.columns, columns)
    texts = {name: table.text(heading).to_list() for name, heading in headings.items()}
    records = []
    for index, row in enumerate(table.row_numbers):
        cells = {
            column.name: _tidy(column, texts[column.name][index] if column.name in texts else None)
            for column in columns
        }
        records.append(_record(row, cells, columns))
    notes = list(table.notes)
    if unused := [each for each in table.cells.columns if each not in headings.values()]:
        notes.append(f"These columns are not used: {listed(unused)}.")
    return Rows(file, records, notes)


def _record(row: int, cells: dict[str, str], columns: Sequence[Column]) -> Record:
    try:
        for column in columns:
            _check(column, cells[column.name])
        addresses = {each.name: _address(cells[each.name]) for each in columns if each.is_address}
    except InputError as error:
        return Record(row, cells, str(error))
    return Record(row, cells | addresses, None)


def _address(cell: str) -> str:
    """Mail programs copy an address as `Name <address>`."""
    return normal_email(cell.rpartition("<")[2].removesuffix(">").removeprefix("mailto:"))


def _headings(file_name: str, present: list[str], columns: Sequence[Column]) -> dict[str, str]:
    by_key = {_key(heading): heading for heading in reversed(present)}
    found = {}
    for column in columns:
        keys = (_key(name) for name in (column.name, *column.synonyms))
        if heading := next((by_key[key] for key in keys if key in by_key), None):
            found[column.name] = heading
        elif column.required:
            raise InputError(
                f"{file_name} has no column “{column.name}”. Its columns are {listed(present)}."
            )
    return found


def _key(heading: str) -> str:
    return folded(_IN_BRACKETS.sub("", heading)).replace(" ", "")


def _tidy(column: Column, cell: str | None) -> str:
    text = unicodedata.normalize("NFC", cell or "")
    return clean_text(text) if column.is_prose else clean_line(text)


def _check(column: Column, text: str) -> None:
    limit = MAX_TEXT_LENGTH if column.is_prose else MAX_LINE_LENGTH
    if len(text) > limit:
        raise InputError(f"“{column.name}” has {len(text):,} characters. The limit is {limit:,}.")
    if column.required and not text:
        raise InputError(f"“{column.name}” is empty.")
