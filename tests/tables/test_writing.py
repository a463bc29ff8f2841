import csv
import io
import subprocess
import sys
import zipfile
from datetime import date, datetime
from decimal import Decimal
from xml.etree import ElementTree
from zoneinfo import ZoneInfo

import fastexcel
import pytest

from app.tables.writing import write_csv, write_xlsx

FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "{=1}"]


def test_csv_opens_in_excel_with_accents_and_no_formulas():
    written = write_csv(["=title"], [["Dvořák"], *([each] for each in FORMULAS[:4])])
    assert written.decode().splitlines() == [
        "\ufeff'=title",
        "Dvořák",
        *(f"'{each}" for each in FORMULAS[:4]),
    ]


@pytest.mark.parametrize("delimiter", ",;\t")
def test_no_cell_is_a_formula_wherever_a_spreadsheet_splits_the_line(delimiter):
    texts = [
        f"{before}{padding}{formula};"
        for before in ("", "Study;", "a, b;", "Study\t", "Study\n", "Study\r", "\t", ";;")
        for padding in ("", "  ", '"', ' "" ', "\N{NO-BREAK SPACE}")
        for formula in (*FORMULAS[:4], "＝1", "- cmd|' /C calc'!A0", "- a b+SUM(A1)", "- a&")
    ]
    written = write_csv(["a", "b"], [["ESR-0001", each] for each in texts], for_excel=False)
    rows = list(csv.reader(io.StringIO(written.decode(), newline=""), delimiter=delimiter))
    starts = {cell.replace('"', "").strip()[:1] for row in rows for cell in row}
    assert starts.isdisjoint("=+-@＝")
    assert written.decode().count("SUM(A1)") == sum("SUM(A1)" in each for each in texts)


def test_csv_leaves_ordinary_text_alone():
    texts = [
        "Risks; benefits, -5 to +5; a = b; kim@example.org",
        'She said "no"; then left.\n\nA well-known case',
        "Aims:\r\n- Ask the team’s raters, twice.\r\n  - Pay 20% more\n- Publish",
    ]
    written = write_csv(texts, [], for_excel=False).decode()
    assert list(csv.reader(io.StringIO(written, newline=""))) == [texts]


def test_csv_leaves_numbers_dates_and_blanks_alone():
    row = [-2, "-1.5", Decimal("-3.10"), date(2027, 1, 2), None]
    assert write_csv("abcde", [row], for_excel=False).endswith(b"-2,-1.5,-3.10,2027-01-02,\r\n")


def test_xlsx_holds_text_as_text(read):
    written = write_xlsx(["title"], [[each] for each in FORMULAS])
    assert read(written).text("title").to_list() == FORMULAS
    with zipfile.ZipFile(io.BytesIO(written)) as archive:
        assert b"<f" not in archive.read("xl/worksheets/sheet1.xml")


def test_xlsx_has_real_dates_and_numbers_in_columns_that_fit():
    instant = datetime(2027, 1, 2, 23, 30, tzinfo=ZoneInfo("America/Los_Angeles"))
    row = ["Long " * 99, date(2027, 1, 2), instant, Decimal("1234567.50"), 3]
    written = write_xlsx("abcde", [row])
    cells = fastexcel.read_excel(written).load_sheet(0).to_polars().row(0)
    assert [each.isoformat() for each in cells[1:3]] == [
        "2027-01-02T00:00:00",
        "2027-01-02T23:30:00",
    ]
    assert cells[3:] == (1234567.5, 3)
    with zipfile.ZipFile(io.BytesIO(written)) as archive:
        sheet = ElementTree.fromstring(archive.read("xl/worksheets/sheet1.xml"))
        styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    widths = [int(float(each.get("width"))) for each in sheet.findall(".//{*}col")]
    assert widths == [60, 12, 30, 14, 10]
    assert sheet.find(".//{*}pane").get("state") == "frozen"
    patterns = [each.get("formatCode") for each in styles.findall(".//{*}numFmt")]
    assert 'yyyy-mm-dd hh:mm "UTC-08:00"' in patterns


def test_writing_needs_no_polars():
    check = "import sys, app.tables.writing; sys.exit('polars' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
