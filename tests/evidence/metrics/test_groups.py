"""Figures per group of annotators, which must never point to one of them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.demo.labels import fictional_labels
from app.errors import InputError
from app.evidence.pooling import NOT_STATED, POOL, pool_small_groups

HEADER = "item,annotator,label,score,group"


def panel(**groups):
    """Each group is (annotators, their label on the item that the model calls positive)."""
    return [
        row
        for name, (size, label) in groups.items()
        for person in (f"{name}-{number}" for number in range(size))
        for row in (("p", person, label, 0.9, name), ("q", person, 0, 0.1, name))
    ]


def sizes(report):
    return {name: group.annotators for name, group in report.groups["group"].items()}


@given(st.dictionaries(st.text("abc", min_size=1), st.integers(1, 12)), st.integers(2, 6))
def test_no_group_shown_is_small_unless_it_is_everyone(groups, most):
    shown = {}
    for name, shown_as in pool_small_groups(groups, most).items():
        shown[shown_as] = shown.get(shown_as, 0) + groups[name]
    assert len(shown) <= most
    assert len(shown) == 1 or all(size >= 5 for size in shown.values())


def test_a_small_pool_takes_in_the_next_smallest_group(report_on):
    report = report_on(panel(big=(9, 1), middling=(6, 1), tiny=(2, 0)), HEADER)
    assert sizes(report) == {"big": 9, POOL: 8}
    assert "tiny" not in report.model_dump_json()


def test_annotators_whose_rows_were_left_out_do_not_swell_a_group(report_on):
    rows = [*panel(big=(9, 1), other=(5, 1), small=(4, 0)), ("p", "fifth", "", 0.9, "small")]
    assert sizes(report_on(rows, HEADER)) == {"big": 9, POOL: 9}


def test_too_few_annotators_give_no_groups(report_on):
    report = report_on(panel(some=(5, 1), others=(3, 0)), HEADER)
    assert report.groups == {}
    assert "leaves only one group" in report.notes[1]


def test_a_group_with_no_positives_has_undefined_rates_and_is_not_ranked(report_on):
    report = report_on(panel(**{"NA": (7, 1), "None": (5, 0)}), HEADER)
    found = report.groups["group"]
    assert (found["NA"].deconvolved.recall, found["None"].deconvolved.recall) == (1, None)
    assert found["None"].intervals["roc_auc"] is None
    assert "group" not in report.reading[-1]


def test_blank_and_differing_attributes_follow_the_stated_rule(report_on):
    rows = panel(north=(5, 1), south=(5, 1), **{"": (5, 0)})
    rows += [("r", "north-0", 0, 0.2, "south"), ("r", "south-0", 0, 0.2, "SOUTH")]
    rows += [("r", "south-1", 0, 0.2, "")]
    report = report_on(rows, HEADER)
    assert sizes(report) == {"north": 5, "south": 5, NOT_STATED: 5}
    assert "differs between the rows of 1 of the annotators" in report.notes[0]
    assert "is blank on 1 of the rows" in report.notes[1]
    assert "is not given for 5 of the annotators" in report.notes[2]


def test_a_column_that_describes_items_is_refused(report_on):
    with pytest.raises(InputError, match="changes from row to row"):
        report_on(panel(some=(5, 1), others=(5, 0)), HEADER, group=["item"])


def test_annotator_ids_as_groups_show_nobody(report_on):
    report = report_on(panel(some=(5, 1), others=(5, 0)), HEADER, group=["annotator"])
    assert report.groups == {}
    assert "some-" not in report.model_dump_json()


def test_groups_are_deconvolved_with_the_overall_flip_rate(report_on, forum_file, forum_report):
    _, *lines = forum_file.read_text().splitlines()
    newcomers = [line.split(",") for line in lines if "Newcomer" in line]
    rows = [[*cells[:3], cells[-3]] for cells in newcomers]
    alone = report_on(rows, "item,annotator,label,score", flip_rate=forum_report.flip_rate)
    assert forum_report.groups["membership"]["Newcomer"].deconvolved == alone.deconvolved


def test_the_reading_names_a_planted_minority(measured):
    report = measured(fictional_labels(items=1_200).decode(), group=["membership"])
    assert report.group_tests["membership"].p_value < 0.01
    assert "“Newcomer” (membership) worse than the others" in report.reading[-1]


def test_one_odd_annotator_does_not_speak_for_a_group(report_on):
    rows = [
        (item, person, (item % 2) ^ (person == 0), item % 2, person // 5)
        for item in range(300)
        for person in range(10)
    ]
    report = report_on(rows, HEADER)
    assert report.group_tests["group"].p_value > 0.5
    assert "run from 0.80 to 1.00. Chance would explain that" in report.reading[-1]
    assert report.groups["group"]["0"].intervals["roc_auc"][1] == 1


def test_a_result_is_small_and_holds_no_id_or_text(report_on, forum_report):
    for private in ("member-", "comment-", "tomatoes"):
        assert private not in forum_report.model_dump_json()
    many = report_on(panel(**{f"{'long ' * 30}{n}": (5, n % 2) for n in range(40)}), HEADER)
    assert len(many.groups["group"]) == 20
    assert len(many.model_dump_json()) < 40_000
