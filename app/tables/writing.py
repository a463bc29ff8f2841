"""Tables for spreadsheets, in which text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from itertools import chain

lazy from xlsxwriter import Workbook

Rows = Iterable[Sequence[object]]

# A spreadsheet runs a cell that starts with a sign, and may first drop spaces and quotation marks.
_BEFORE_SIGN = r"""(?:[^\S\t\r\n]|["\0])*+(?=[=+@＝＋－＠-])"""
_AT_START = re.compile(_BEFORE_SIGN)
# One that splits lines on semicolons or tabs ignores our quoting, and starts cells within ours.
# A list's item of plain words is left as it is, since it can call nothing.
_PLAIN_ITEM = r"(?<=[\r\n]) *- [^\W\d][\w ,.;:?%/'’-]*+(?<=[\w.?])(?:[\r\n]|\Z)"
_AFTER = {each: re.compile(f"{each}(?!{_PLAIN_ITEM}){_BEFORE_SIGN}") for each in ";\t\r\n"}
_NEGATIVE_NUMBER = re.compile(r"-(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?")

# The least and the greatest width of a column, in characters.
_NARROWEST, _WIDEST = 8, 60


def write_csv(header: Sequence[str], rows: Rows, *, for_excel: bool = True) -> bytes:
    """Excel needs a byte-order mark to read accents. Leave it out for a pipe."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [not_a_formula(cell) if isinstance(cell, str) else cell for cell in row]
        for row in chain([header], rows)
    )
    return text.getvalue().encode("utf-8-sig" if for_excel else "utf-8")


def not_a_formula(text: str) -> str:
    """With an apostrophe before each sign that could start a formula."""
    # Both first tests only spare most cells the slower patterns.
    if ";" in text or "\n" in text or "\t" in text or "\r" in text:
        for separator, pattern in _AFTER.items():
            if separator in text:
                text = pattern.sub(r"\g<0>'", text)
    if text[:1].isalnum() or _NEGATIVE_NUMBER.fullmatch(text):
        return text
    start = _AT_START.match(text)
    return f"{start[0]}'{text[start.end() :]}" if start else text


def write_xlsx(header: Sequence[str], rows: Rows, sheet: str = "Table") -> bytes:
    """Numbers and dates keep their types. A `Decimal` is shown as money."""
    stream = io.BytesIO()
    options = {"in_memory": True, "nan_inf_to_errors": True, "remove_timezone": True}
    with Workbook(stream, options) as book:
        page = book.add_worksheet(sheet)
        style = cache(lambda pattern: book.add_format({"num_format": pattern}))
        page.freeze_panes(1, 0)
        page.set_row(0, None, book.add_format({"bold": True, "bottom": 1}))
        widths: dict[int, int] = {}
        for row, cells in enumerate(chain([header], rows)):
            for column, cell in enumerate(cells):
                if isinstance(cell, date):
                    shown = _date_pattern(cell)
                    page.write_datetime(row, column, cell, style(shown))
                elif isinstance(cell, Decimal):
                    shown = f"{cell:,.2f}"
                    page.write_number(row, column, cell, style("#,##0.00"))
                elif isinstance(cell, int | float):
                    shown = str(cell)
                    page.write(row, column, cell)
                elif cell is None:
                    continue
                else:
                    shown = str(cell)
                    page.write_string(row, column, shown)
                widths[column] = max(widths.get(column, _NARROWEST), len(shown))
        for column, width in widths.items():
            page.set_column(column, column, min(width + 2, _WIDEST))
    return stream.getvalue()


def _date_pattern(value: date) -> str:
    """A cell has no time zone, so an instant keeps its own clock and its format names the zone."""
    if not isinstance(value, datetime):
        return "yyyy-mm-dd"
    return f'yyyy-mm-dd hh:mm "UTC{value:%:z}"' if value.tzinfo else "yyyy-mm-dd hh:mm"
