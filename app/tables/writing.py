"""Tables for spreadsheets, in which text stays text."""

import csv
import io
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal
from itertools import chain

lazy from xlsxwriter import Workbook

Rows = Iterable[Sequence[object]]

# A spreadsheet runs a cell that starts with one of these as a formula.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def write_csv(header: Sequence[str], rows: Rows, *, for_excel: bool = True) -> bytes:
    """Excel needs a byte-order mark to read accents. Leave it out for a pipe."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_not_a_formula, row) for row in chain([header], rows))
    return text.getvalue().encode("utf-8-sig" if for_excel else "utf-8")


def _not_a_formula(cell: object) -> object:
    if not (isinstance(cell, str) and cell.startswith(_FORMULA_STARTS)):
        return cell
    is_negative_number = cell[0] == "-" and cell[1:].replace(".", "", 1).isdecimal()
    return cell if is_negative_number else "'" + cell


def write_xlsx(header: Sequence[str], rows: Rows, sheet: str = "Table") -> bytes:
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
