import pytest

from app.errors import InputError
from app.tables.reading import read_table
from app.tables.source import Layout, Roles, TableSource

BY_ANNOTATOR = {"layout": Layout.ANNOTATOR_COLUMNS}
BY_ITEM = {"layout": Layout.ITEM_COLUMNS}


def rows(table, *columns):
    return table.cells.select(columns or ("item", "annotator", "label")).rows()


def test_annotator_columns_keep_the_attributes_of_each_item(read):
    roles = Roles(item="post", annotator="who", label="vote", attributes=("p",))
    table = read("p,post,Ana,Bo\n0.9,q1,yes,no\n0.1,q2,,no\n", roles, **BY_ANNOTATOR)
    assert rows(table, "post", "who", "vote", "p") == [
        ("q1", "Ana", "yes", "0.9"),
        ("q1", "Bo", "no", "0.9"),
        ("q2", "Bo", "no", "0.1"),
    ]
    assert table.notes == ["labels: 1 empty cell taken as no label given."]


def test_item_columns_take_the_annotator_by_its_usual_name_or_first_place(read):
    expected = [("q1", "a1", "1"), ("q2", "a1", "0")]
    assert rows(read("q1,q2,WorkerId\n1,0,a1\n", **BY_ITEM)) == expected
    assert rows(read(",q1,q2\na1,1,0\n", **BY_ITEM)) == expected


def test_columns_unlike_the_labels_are_left_out_and_counted(read):
    table = read(
        "name,Finished,Town,q1,q2,q3\na1,1,Ely,1,0,1\na2,1,Rye,0,0,1\na3,1,Ely,1,1,0\n", **BY_ITEM
    )
    assert set(table.text("item")) == {"q1", "q2", "q3"}
    assert "2 columns left out" in table.notes[0]
    assert "number 2, 3" in table.notes[0]


def test_someone_who_met_only_a_rare_class_is_kept(read):
    lines = [["item", *(f"a{each}" for each in range(21))]]
    lines += [[f"q{each}", *["no"] * 19, "", ""] for each in range(3)]
    lines += [["q3", *["no"] * 19, "rare", "rare"]]
    table = read("\n".join(map(",".join, lines)), **BY_ANNOTATOR)
    assert table.text("annotator").n_unique() == 21


def test_a_column_can_be_left_out_by_name(read):
    content = "item,Ana,Bo,Key\nq1,yes,no,no\n"
    table = read(content, Roles(ignored=("key",)), **BY_ANNOTATOR)
    assert table.text("annotator").to_list() == ["Ana", "Bo"]
    with pytest.raises(InputError, match="no column “kye”"):
        read(content, Roles(ignored=("kye",)), **BY_ANNOTATOR)


def test_labels_are_never_taken_for_ids(read):
    with pytest.raises(InputError, match="nothing says which item each row is"):
        read("Ana,Bo,Cy\nyes,no,no\nno,no,yes\nyes,yes,yes\n", **BY_ANNOTATOR)


def test_a_repeated_heading_is_a_repeat(read):
    table = read("item,Ana,Ana\nq1,yes,no\n", **BY_ANNOTATOR)
    assert rows(table) == [("q1", "Ana", "yes"), ("q1", "Ana", "no")]


def test_an_error_names_the_cell_of_the_wide_table(read):
    table = read("item,Ana,Bo\nq1,1,1\nq2,2,2\nq3,1,x\n", **BY_ANNOTATOR)
    with pytest.raises(InputError, match="row 4, column “Bo”: “x” is not a number"):
        table.numbers("label")


def test_a_long_table_is_not_mistaken_for_a_wide_one(read):
    with pytest.raises(InputError, match="no columns of labels"):
        read("item,annotator,label\nq1,a1,yes\n", **BY_ITEM)


@pytest.mark.full
def test_the_real_wide_workbook_equals_its_long_form(reference_data):
    folder = reference_data / "consistency"
    wide = read_table(TableSource(folder / "wide.xlsx", "wide", "SentimentRound1", **BY_ITEM))
    long = read_table(TableSource(folder / "sentiment.csv", "long"))
    assert sorted(rows(wide)) == sorted(rows(long.filter(long.text("round") == "1")))


def test_na_does_not_make_a_column_of_remarks_look_like_labels(read):
    content = "item,Ana,Bo,remark\nq1,yes,NA,NA\nq2,no,no,NA\nq3,NA,yes,too short\n"
    assert set(read(content, **BY_ANNOTATOR).text("annotator")) == {"Ana", "Bo"}
