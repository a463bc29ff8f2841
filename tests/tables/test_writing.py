import io
import subprocess
import sys
import zipfile
from datetime import date
from decimal import Decimal

from app.tables.writing import write_csv, write_xlsx

FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "{=1}"]


def test_csv_opens_in_excel_with_accents_and_no_formulas():
    written = write_csv(["=title"], [["Dvořák"], *([each] for each in FORMULAS[:4])])
    assert written.decode().splitlines() == [
        "\ufeff'=title",
        "Dvořák",
        *(f"'{each}" for each in FORMULAS[:4]),
    ]


def test_csv_leaves_numbers_dates_and_blanks_alone():
    row = [-2, "-1.5", Decimal("-3.10"), date(2027, 1, 2), None]
    assert write_csv("abcde", [row], for_excel=False).endswith(b"-2,-1.5,-3.10,2027-01-02,\r\n")


def test_xlsx_holds_text_as_text(read):
    written = write_xlsx(["title"], [[each] for each in FORMULAS])
    assert read(written).text("title").to_list() == FORMULAS
    with zipfile.ZipFile(io.BytesIO(written)) as archive:
        assert b"<f" not in archive.read("xl/worksheets/sheet1.xml")


def test_writing_needs_no_polars():
    check = "import sys, app.tables.writing; sys.exit('polars' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
