"""Excel workbooks."""

import re
import zipfile
import zlib
from pathlib import Path
from xml.etree import ElementTree

import fastexcel
import polars as pl

from app.errors import InputError
from app.tables.formats.grid import Grid
from app.tables.limits import check_shape, check_size
from app.tables.spelling import listed, name_key

_FILLED_CELL = re.compile(rb"""[<:]c\s[^>]*?\br=["']([A-Za-z]+)(\d{1,10})["'][^>]*+(?<!/)>""")
# The library holds the whole rectangle that a sheet's cells span, empty or not.
_MOST_CELLS_SPANNED = 12_500_000
_CHUNK_BYTES = 1 << 22
_DAMAGE = (
    fastexcel.FastExcelError,
    zipfile.BadZipFile,
    zlib.error,
    ElementTree.ParseError,
    LookupError,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)


def read_workbook(name: str, path: Path, sheet: str | None) -> Grid:
    try:
        with zipfile.ZipFile(path) as archive:
            _check_archive(name, archive)
            parts, visible = _sheets_in(archive)
            candidates = [_named(name, sheet, list(parts))] if sheet else visible
            filled = (each for each in candidates if _has_cells(name, archive, parts[each]))
            chosen = next(filled, candidates[0])
        cells = _cells(fastexcel.read_excel(path.read_bytes()), chosen)
    except _DAMAGE as error:
        raise InputError(
            f"{name} is damaged, or is an archive that is not an Excel workbook. "
            "Save the table as XLSX or CSV."
        ) from error
    return Grid(cells, sheet=chosen, sheets=list(dict.fromkeys([*visible, chosen])))


def sheet_names(path: Path) -> list[str]:
    """Empty where the file is no workbook that can be read."""
    try:
        with zipfile.ZipFile(path) as archive:
            _check_archive(path.name, archive)
            return _sheets_in(archive)[1]
    except (InputError, *_DAMAGE):
        return []


def _check_archive(name: str, archive: zipfile.ZipFile) -> None:
    check_size(name, sum(each.file_size for each in archive.infolist()), unpacked=True)
    # Unpacking proves that the sizes were truly declared.
    if archive.testzip():
        raise zipfile.BadZipFile


def _sheets_in(archive: zipfile.ZipFile) -> tuple[dict[str, str], list[str]]:
    """Where each sheet is kept, and the names of those that are not hidden."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
    parts, visible = {}, []
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        target = targets[next((v for key, v in sheet.attrib.items() if key.endswith("}id")), "")]
        parts[sheet.attrib["name"]] = "xl/" + target.removeprefix("/").removeprefix("xl/")
        if sheet.get("state", "visible") == "visible":
            visible.append(sheet.attrib["name"])
    return parts, visible


def _named(name: str, sheet: str, sheets: list[str]) -> str:
    for each in sheets:
        if name_key(each) == name_key(sheet):
            return each
    raise InputError(f"{name} has no sheet “{sheet}”. Its sheets are {listed(sheets)}.")


def _has_cells(name: str, archive: zipfile.ZipFile, part: str) -> bool:
    """It also refuses a sheet that spans too much, as one stray cell in a far corner can."""
    rows = columns = 0
    with archive.open(part) as stream:
        overlap = b""
        while chunk := stream.read(_CHUNK_BYTES):
            if found := _FILLED_CELL.findall(overlap + chunk):
                letters, numbers = zip(*found, strict=True)
                columns = max(columns, *map(_column_number, set(letters)))
                rows = max(rows, *map(int, set(numbers)))
                check_shape(name, columns=columns)
                if rows * columns > _MOST_CELLS_SPANNED:
                    raise InputError(
                        f"{name} has a sheet that spans {rows:,} rows and {columns:,} columns, "
                        f"over the limit of {_MOST_CELLS_SPANNED:,} cells. Delete any stray cell "
                        "far from the table, or save it as CSV."
                    )
                check_shape(name, rows=rows)
            overlap = chunk[-200:]
    return rows > 0


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters.upper()[:8]:
        number = number * 26 + letter - ord("A") + 1
    return number


def _cells(book: fastexcel.ExcelReader, sheet: str) -> pl.DataFrame:
    texts = book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="string").to_polars()
    # As text the library rounds to nine decimals, which would tie scores such as 1e-12 and 3e-11.
    numbers = book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="float").to_polars()
    exact = []
    for text, number in zip(texts, numbers, strict=True):
        rounded = (text.cast(pl.Float64, strict=False) != number).fill_null(False)
        exact.append(number.cast(pl.String).zip_with(rounded, text))
    return pl.DataFrame(exact)
