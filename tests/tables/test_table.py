import pytest

from app.errors import InputError


def column(read, *cells):
    return read("id\tvalue\n" + "".join(f"{row}\t{cell}\n" for row, cell in enumerate(cells)))


def test_columns_match_whatever_their_case_and_spaces(read):
    assert read("Item ID ,x\nq1,1\n").text(" item  id").to_list() == ["q1"]


def test_a_missing_column_is_answered_with_those_there_are(read):
    with pytest.raises(InputError, match=r"no column “label”\. Its columns are “item”, “vote”"):
        read("item,vote\nq1,1\n").text("label")


def test_columns_of_one_name_are_refused_only_where_they_differ(read):
    table = read("item,label,label,item\nq1,yes,no,q1\n")
    assert table.text("item").to_list() == ["q1"]
    with pytest.raises(InputError, match="several columns called “label”"):
        table.text("label")


def test_labels_have_one_spelling(read):
    table = column(read, "Yes", "YES", "Yes", "3.0", "3", "3,0", "-0", "1_0", "Infinity")
    assert table.labels("value").to_list() == [*["yes"] * 3, *["3"] * 3, "0", "1_0", "infinity"]
    assert table.spellings("value")["yes"] == "Yes"


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["0.5", "", "1e-3", "1.234"], [0.5, None, 0.001, 1.234]),
        (["0,5", "1,234", "−2"], [0.5, 1.234, -2]),
        (["0,125"], [0.125]),
        (["1,234.5", "1,234"], [1234.5, 1234]),
        (["1.234,5", "1 234,5"], [1234.5, 1234.5]),
        (["0,5", "0.25"], [0.5, 0.25]),
        (["62%", "12,5 %"], [0.62, 0.125]),
    ],
)
def test_numbers_are_read_as_they_were_meant(read, cells, numbers):
    assert column(read, *cells).numbers("value").to_list() == numbers


@pytest.mark.parametrize("cells", [["2", "1,234"], ["0.5", "1,234"], ["0,5", "1.234"]])
def test_a_number_that_could_be_two_is_refused(read, cells):
    with pytest.raises(InputError, match=f"row 3, column “value”: “{cells[1]}” could have"):
        column(read, *cells).numbers("value")


@pytest.mark.parametrize("cell", ["high", "NaN", "inf", "1,2,3"])
def test_what_is_no_number_is_refused_by_row_column_and_value(read, cell):
    with pytest.raises(InputError, match=f"row 3, column “value”: “{cell}” is not a number"):
        column(read, "1", cell).numbers("value")


def test_rows_with_blanks_are_counted_as_they_are_left_out(read):
    whole = read("item,label\nq1,yes\nq2,\n,no\nq4\nq5,no\n")
    table = whole.without_blanks("item", "label")
    assert table.row_numbers.to_list() == [2, 6]
    assert table.notes == [
        "labels: left out 1 row with nothing under “item” (row 4).",
        "labels: left out 2 rows with nothing under “label” (rows 3, 5).",
    ]
    assert whole.notes == []


def test_leaving_out_every_row_is_refused(read):
    with pytest.raises(InputError, match="has only rows with nothing under “label”"):
        read("item,label\nq1,\n").without_blanks("label")


def test_one_value_per_key(read):
    table = read("item,score\nq1,0.5\nq2,\nq1,0.50\nq3,1\n")
    assert table.one_per("item", table.numbers("score")).rows() == [("q1", 0.5), ("q3", 1)]
    with pytest.raises(InputError, match=r"row 4, .*“0.50” differs from “0.5” in row 2, .*“q1”"):
        table.one_per("item", table.text("score"))


def test_an_error_counts_the_bad_cells_and_names_the_first_few(read):
    with pytest.raises(InputError) as refusal:
        column(read, "1", *"abcdefg").numbers("value")
    assert str(refusal.value) == (
        "labels, row 3, column “value”: “a” is not a number. There are 7 such cells, among them "
        "“b” in row 4, “c” in row 5, “d” in row 6, “e” in row 7."
    )


def test_all_keys_with_two_values_are_counted(read):
    table = read("item,score\nq1,1\nq2,1\nq1,2\nq2,3\n")
    with pytest.raises(InputError, match="2 such cells, among them “3” in row 5"):
        table.one_per("item", table.numbers("score"))
