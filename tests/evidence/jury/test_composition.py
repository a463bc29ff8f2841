import pytest

from app.errors import InputError
from app.evidence.jury import JURY, starting
from app.evidence.jury.roster import Group
from app.evidence.jury.sheets import Condition, Sheet

GROUPS = [
    Group(name=name, annotators=20, share=share)
    for name, share in zip("abc", (0.7, 0.27, 0.03), strict=True)
]


def sheets(*written):
    return [Sheet.model_validate(each) for each in JURY.settle({"seats": written})["seats"]]


@pytest.mark.parametrize(
    ("written", "attributes"),
    [
        ("race=Asian&gender=Woman:3", {"race": "Asian", "gender": "Woman"}),
        (" race = Asian & gender = Woman : 3 ", {"race": "Asian", "gender": "Woman"}),
        ("field=Arts & Crafts&shift=9:30:3", {"field": "Arts & Crafts", "shift": "9:30"}),
        ("age=>=65:3", {"age": ">=65"}),
        ("Anyone:3", {}),
    ],
)
def test_a_sheet_is_read_as_people_write_it(written, attributes):
    assert sheets(written) == [Sheet(attributes=attributes, seats=3)]


@pytest.mark.parametrize(
    ("written", "message"),
    [
        (["race=Asian"], "must be written like"),
        (["race=Asian:-1"], "must be written like"),
        (["Asian:3"], "must be written like"),
        (["race=a&Race=b:3"], "twice in one sheet"),
        (["race=a:3", "RACE=A:2"], "is there twice"),
        (["race=a:0"], "needs at least one seat"),
        (["race=a:101"], "at most 100 seats"),
        ([f"race={each}:1" for each in range(41)], "at most 40 sheets"),
    ],
)
def test_a_bad_composition_is_refused(written, message):
    with pytest.raises(InputError, match=message):
        sheets(*written)


@pytest.mark.parametrize(
    ("text", "holds"),
    [("A Veil.", True), ("unveiled", False), ("我爱北京天安门", True), ("c++ again", True)],
)
def test_a_condition_matches_whole_words_where_the_script_has_them(text, holds):
    [sheet] = sheets("if words=VEIL, 北京, c++ then anyone:3")
    assert sheet.condition == Condition(words=("c++", "veil", "北京"))
    assert sheet.condition.holds_for(text, None) is holds


def test_the_three_starts():
    def seats(started):
        return {sheet.attributes["x"]: sheet.seats for sheet in started}

    assert seats(starting.like_the_labels("x", GROUPS, 12)) == {"a": 9, "b": 3}
    assert seats(starting.equal_seats("x", GROUPS, 13)) == {"a": 4, "b": 4, "c": 4}
    assert seats(starting.by_shares("x", GROUPS, 12, [500, 0, 1000])) == {"a": 4, "c": 8}
    with pytest.raises(InputError, match="Type a share"):
        starting.by_shares("x", GROUPS, 12, [0, 0, 0])


def test_the_implicit_jury_averages_shares_over_items_and_counts_a_repeat_once(
    report_of, write_table
):
    cells = [("one", person) for person in range(10)] + [("two", 0), ("two", 0), ("two", 1)]
    rows = [
        {"item": item, "annotator": person, "label": person % 2, "group": "ab"[person // 5]}
        for item, person in cells
    ]
    report = report_of(write_table(rows))
    assert report["implicit_jury"] == {
        "group": {"a": pytest.approx(0.75), "b": pytest.approx(0.25)}
    }
    assert (report["model"], report["changed_share"]) == (None, None)
    assert "no column of texts" in report["reading"][0]


@pytest.mark.parametrize(
    ("seats", "message"),
    [
        (["region=country&hand=left:1"], "“country (region) and left (hand)” matches 3 annotators"),
        (["region=country:13"], "“country (region)” matches 12 annotators, too few for its 13"),
        (["region=moon:1"], "“moon (region)” matches nobody"),
        (["planet=moon:1"], "no column “planet”"),
        (["region=country:12", "anyone:29"], "“Anyone” cannot be filled"),
        (["if category=sport then anyone:3"], "Name the column of categories"),
    ],
)
def test_a_sheet_that_cannot_be_filled_is_refused_by_name(esr, planted, seats, message):
    result = esr("jury", planted, *(f"--seats={each}" for each in seats))
    assert result.exit_code == 2
    assert message in result.stderr
