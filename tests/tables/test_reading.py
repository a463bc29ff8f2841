import csv
import io
import json

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from xlsxwriter import Workbook

from app.errors import InputError
from app.tables.reading import read_table
from app.tables.source import Roles
from app.tables.writing import write_xlsx

HEADER = ["item", "annotator", "group", "score"]
ROWS = [
    ("007", "Zoë", "NA", "0.5"),
    ("7", "José", "None", "0.25"),
    ("#8", "O’Neill, Pat", "null", "1"),
]
# Each example overwrites the one file.
sharing_a_file = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def delimited(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def parquet(frame):
    stream = io.BytesIO()
    frame.write_parquet(stream)
    return stream.getvalue()


def workbook(**sheets):
    stream = io.BytesIO()
    with Workbook(stream) as book:
        for name, cells in sheets.items():
            sheet = book.add_worksheet(name)
            for corner, values in cells.items():
                sheet.write_row(corner, values)
    return stream.getvalue()


RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
SAVED_AS = {
    "csv": delimited(),
    "tsv": delimited(delimiter="\t"),
    "semicolons": delimited(delimiter=";"),
    "bars": delimited(delimiter="|"),
    "all quoted": delimited(quoting=csv.QUOTE_ALL),
    "old mac lines": delimited(lineterminator="\r"),
    "doubled returns": delimited(lineterminator="\r\r\n"),
    "no last newline": delimited().rstrip(),
    "windows-1252": delimited().encode("cp1252"),
    "utf-16": delimited(delimiter="\t").encode("utf-16"),
    "byte-order mark": delimited(quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "title": "Pilot study, May\n\n" + delimited(delimiter=";"),
    "padded title": "Pilot study,,,\nExported by:,Pat,,\n,,,\n" + delimited(),
    "excel's separator line": "sep=;\n" + delimited(delimiter=";"),
    "empty rows": delimited([[], HEADER, ROWS[0], [], ["", "", "", " "], *ROWS[1:], []]),
    "empty columns": delimited([["", *row, "", ""] for row in (HEADER, *ROWS)]),
    "spaces": "\n".join(" , ".join(f'"{cell} "' for cell in row) for row in (HEADER, *ROWS)),
    "joined files": delimited([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "qualtrics": delimited([HEADER, ["Which?", "Who?", "", ""], ['{"ImportId":"a"}'] * 4, *ROWS]),
    "xlsx": write_xlsx(HEADER, ROWS),
    "xlsx with a title": write_xlsx(["Pilot study"], [[], HEADER, *ROWS]),
    "parquet": parquet(pl.DataFrame(RECORDS)),
    "json": json.dumps(RECORDS, indent=2),
    "wrapped json": json.dumps({"version": 1, "data": RECORDS}),
    "json lines": "".join(json.dumps(record) + "\r\n\n" for record in RECORDS),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_way_of_saving_gives_the_same_table(read, form):
    table = read(SAVED_AS[form])
    assert table.cells.columns == HEADER
    assert table.cells.rows() == ROWS


@pytest.mark.parametrize("cell", ["½", "é", "°C", "€5 ±½", "ÀÉÎ", "charset=cp1252 §"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_short_file_keeps_its_letters_and_says_if_it_is_not_unicode(read, cell, encoding):
    table = read(f"a\n{cell}".encode(encoding))
    assert table.cells.rows() == [(cell,)]
    notes = [note.partition(".")[0] for note in table.notes]
    assert notes == (["labels was read as Windows-1252"] if encoding == "cp1252" else [])


def test_rows_are_numbered_as_a_spreadsheet_shows_them(read):
    table = read('Title\n\nitem,text\nq1,"two\nlines"\n\nq2,x\n')
    assert (table.header_row, table.row_numbers.to_list()) == (3, [4, 6])
    assert "Left out as titles or further headings: 1 row." in table.notes[0]


def test_rows_of_a_sheet_are_numbered_from_its_top(read):
    table = read(workbook(Data={"C4": ["item", "label"], "C6": ["q1", "yes"]}))
    assert (table.header_row, table.row_numbers.to_list()) == (4, [6])


def test_expected_names_find_a_header_under_a_title_as_wide_as_it(read):
    table = read("Study,Pilot\nid,p\nq1,0.5\n", Roles(item="id", attributes=("p",)))
    assert table.cells.rows() == [("q1", "0.5")]


def test_the_header_row_can_be_given_or_absent(read):
    assert read("a,b\nc,d\ne,f\n", header_row=2).cells.to_dicts() == [{"c": "e", "d": "f"}]
    assert read("q1;0,5\n", header_row=0).cells.to_dicts() == [{"1": "q1", "2": "0,5"}]


def test_an_unnamed_column_of_row_names_is_kept(read):
    assert read(",word\n0,tea\n1,rice\n").cells.columns == ["Column 1", "word"]


def test_quotes_that_open_nothing_are_text(read):
    table = read('item,text\nq1,a 5" nail\nq2,"Hi" she said\nq3,a 3" nail\n')
    assert table.text("text").to_list() == ['a 5" nail', '"Hi" she said', 'a 3" nail']
    assert read('item\ttext\nq1\t"Hi\nq2\tx\n').text("text").to_list() == ['"Hi', "x"]


def test_spaces_can_be_kept(source):
    table = read_table(source("id, text\n1, a word\n"), trim=False)
    assert table.text("text").to_list() == [" a word"]


def test_typed_cells_become_the_text_that_a_csv_would_hold(read):
    typed = [[530.0, True, 1.25e-12], [7.0, False, 0.123456789012345]]
    names = ["id", "flag", "score"]
    for content in (write_xlsx(names, typed), parquet(pl.DataFrame(typed, names, orient="row"))):
        table = read(content)
        assert table.text("id").to_list() == ["530", "7"]
        assert table.labels("flag").to_list() == ["true", "false"]
        assert table.numbers("score").to_list() == [1.25e-12, 0.123456789012345]


def test_json_keeps_long_ids_and_leaves_out_nested_fields(read):
    table = read('{"id": 12345678901234567891, "tags": ["a"]}\n{"id": 2, "ok": true, "p": NaN}')
    assert table.cells.rows() == [("12345678901234567891", None, None), ("2", "true", None)]
    with pytest.raises(InputError, match="lists or records"):
        table.text("tags")


def test_a_sheet_is_chosen_by_name_or_is_the_first_with_cells(read):
    book = workbook(Empty={}, May={"A1": ["n"], "A2": [5]}, June={"A1": ["n"], "A2": [6]})
    assert read(book, sheet=" june").text("n").to_list() == ["6"]
    assert read(book).notes == ["labels has 3 sheets, and only “May” was read."]
    with pytest.raises(
        InputError, match=r"no sheet “July”\. Its sheets are “Empty”, “May”, “June”"
    ):
        read(book, sheet="July")


REFUSED = {
    "is empty": " \n",
    "has no rows": ",,\n,,\n",
    "no rows under them": "item,label\n",
    "row 3: “there” stands beyond": "item,text\nq1,hello\nq2,hello, there\n",
    "row 2: “no” stands beyond": "item,label,\nq1,yes,no\nq2,yes,\nq3,no,\n",
    "row 502: “x” stands beyond": "item,text\n" + 'q1,"a\nb"\n' * 500 + "q2,c,,x\n",
    "row 3: the quote that opens": 'item,text\nq1,a\nq2,"b\nq3,"c"\n',
    "line 2, character 10": '{"item": 1}\n{"item": }\n',
    "line 1, character 1: this is not valid JSON": '// exported\n{"item": 1}\n',
    "the list is not closed": '[{"item": 1}, {"item": 2}',
    "row 2: this is not a record": '[{"item": 1}, 2]',
    "not a table of flat records": '{"item": {"0": "q1"}}',
    "nested too deeply": '{"a":' * 100_000,
    "half of a character": '{"item": "\\ud83d"}',
    "is a PDF": b"%PDF-1.7\n",
    "is not a table in CSV": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x81",
    "not an Excel workbook": write_xlsx(HEADER, ROWS)[:-40],
    "Parquet file that is damaged": parquet(pl.DataFrame(RECORDS))[:-9],
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_cannot_be_read_is_refused_with_its_cause(read, message):
    with pytest.raises(InputError, match=message):
        read(REFUSED[message])


def test_a_header_row_that_is_not_there_is_refused(read):
    with pytest.raises(InputError, match="holds no column names"):
        read("a,b\n1,2\n", header_row=10**30)


PAST_A_LIMIT = {
    "rows": (lambda: "n\n" + "1\n" * 5_000_001, "5,000,000 rows"),
    "quoted rows": (lambda: '"n"\n' + "1\n" * 5_000_200, "5,000,000 rows"),
    "columns": (lambda: "a," * 2_000 + "a\n", "2,000 columns"),
    "keys": (lambda: json.dumps([{str(key): 1} for key in range(2_001)]), "2,000 columns"),
    "short rows": (lambda: "a," * 1_999 + "a\n" + "1,2\n" * 200_000, "once unpacked"),
    "far column": (lambda: workbook(Data={"A1": ["n"], "XFD1": [1]}), "2,000 columns"),
    "far corner": (lambda: workbook(Data={"A1": ["n"], "ZZ99999": [1]}), "12,500,000 cells"),
    "packed text": (
        lambda: parquet(pl.select(text=pl.repeat("x" * 10_000, 30_000, dtype=pl.Categorical))),
        "200 MB once unpacked",
    ),
}


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_a_table_past_a_limit_is_refused(read, case):
    make, message = PAST_A_LIMIT[case]
    with pytest.raises(InputError, match=message):
        read(make())


@sharing_a_file
@given(
    rows=st.lists(st.tuples(*[st.text('ab ,;|\t"\n#é', max_size=6)] * 2), min_size=1, max_size=8),
    separator=st.sampled_from(",;\t|"),
)
def test_what_a_csv_writer_wrote_is_read_back(read, rows, separator):
    rows = [(f"q{index}", *row) for index, row in enumerate(rows)]
    table = read(delimited([("item", "annotator", "label"), *rows], delimiter=separator))
    assert table.cells.rows() == [tuple(cell.strip() or None for cell in row) for row in rows]


@pytest.mark.parametrize("rows_before", [0, 300])
def test_rows_with_too_many_cells_are_counted(read, rows_before):
    content = "item,label\n" + "q,no\n" * rows_before + "q,no,x\nq,no\nq,no\nq,no,y\nq,no\n"
    with pytest.raises(InputError, match=f"2 such rows, among them “y” in row {rows_before + 5}"):
        read(content)
