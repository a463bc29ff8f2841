"""Tables for spreadsheets, in which text stays text."""

import io
from codecs import BOM_UTF8
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from itertools import chain

Rows = Iterable[Sequence[object]]

# A spreadsheet runs a cell that starts with one of these as a formula.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def write_csv(header: Sequence[str], rows: Rows, *, for_excel: bool = True) -> bytes:
    """Excel needs a byte-order mark to read accents. Leave it out for a pipe."""
    lines = (",".join(map(_as_field, row)) or '""' for row in chain([header], rows))
    mark = BOM_UTF8 if for_excel else b""
    return b"".join([mark, *(f"{line}\r\n".encode() for line in lines)])


def _as_field(cell: object) -> str:
    """What the csv module writes, which takes several times as long over long texts."""
    if isinstance(cell, str):
        text = _defused(cell) if cell.startswith(_FORMULA_STARTS) else cell
    else:
        text = "" if cell is None else str(cell)
    if "," in text or '"' in text or "\n" in text or "\r" in text:
        return '"' + text.replace('"', '""') + '"'
    return text


def _defused(text: str) -> str:
    is_negative_number = text[0] == "-" and text[1:].replace(".", "", 1).isdecimal()
    return text if is_negative_number else "'" + text


def write_xlsx(header: Sequence[str], rows: Rows, sheet: str = "Table") -> bytes:
    from xlsxwriter import Workbook

    stream = io.BytesIO()
    with Workbook(stream, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        page = book.add_worksheet(sheet)
        page.freeze_panes(1, 0)
        page.set_row(0, None, book.add_format({"bold": True}))
        for row, cells in enumerate(chain([header], rows)):
            for column, cell in enumerate(cells):
                if isinstance(cell, int | float | Decimal):
                    page.write(row, column, cell)
                elif cell is not None:
                    text = cell.isoformat() if isinstance(cell, date) else str(cell)
                    page.write_string(row, column, text)
    return stream.getvalue()
