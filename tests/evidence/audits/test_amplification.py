import numpy as np
import pytest

from tests.support.audit_reports import codes, said


@pytest.fixture
def tables(write):
    """Each table is given as the number of rows for each "group,label"."""

    def arguments(training, predicted):
        return "amplification", *(
            write("group,label", *(row for row in counts for _ in range(counts[row])), name=name)
            for name, counts in (("training.csv", training), ("predicted.csv", predicted))
        )

    return arguments


def test_the_mean_change_in_the_leading_groups_share(tables, audit):
    result = audit(
        *tables(
            {"woman,cook": 66, "man,cook": 34, "man,1": 60, "woman,1": 40},
            {"Woman,COOK": 84, "Man,COOK": 16, "Man,1.0": 58, "Woman,1.0": 42},
        )
    )
    assert result["mean_amplification"] == pytest.approx(0.08)
    reach = 1.96 * sum(p * (1 - p) / 100 for p in (0.66, 0.84, 0.6, 0.58)) ** 0.5 / 2
    assert result["interval"] == pytest.approx([0.08 - reach, 0.08 + reach], abs=0.015)
    assert "“cook”, where the share of “woman” goes from 66.0% to 84.0%" in result["reading"][1]
    assert result["findings"] == []


def test_a_group_that_leads_by_luck_does_not_seem_to_lose_share(tables, audit):
    def drawn(seed):
        women = np.random.default_rng(seed).binomial(20, 0.55, 100)
        return {
            f"{group},{label}": rows
            for label, count in enumerate(women)
            for group, rows in (("woman", count), ("man", 20 - count))
        }

    result = audit(*tables(drawn(0), drawn(1)))
    assert result["mean_amplification"] < -0.05
    assert result["interval"][0] < 0 < result["interval"][1]
    assert "could be chance" in result["headline"]
    assert "grows" not in said(result)
    assert "unsure which group leads" in result["headline"]


def test_a_model_with_one_answer_is_undefined(tables, audit, paper):
    arguments = tables({"a,x": 40, "b,x": 10, "b,y": 2}, {"a,x": 25, "b,x": 25})
    result = audit(*arguments)
    assert (result["held_out_amplification"], codes(result)) == (None, ["nothing_to_judge"])
    assert "The result is undefined" in paper(*arguments)


def test_a_label_of_na_is_missing_and_a_group_called_so_is_kept(tables, audit):
    result = audit(*tables({"NA,x": 3, "EU,x": 1, "EU,NA": 2}, {"NA,x": 4}))
    assert {name: each["leading_groups"] for name, each in result["labels"].items()} == {
        "x": ["NA"]
    }
    assert codes(result) == ["low_coverage", "thin_data"]


def test_every_group_over_an_even_share_counts_and_an_even_label_adds_nothing(tables, audit):
    even = {"a,even": 1, "b,even": 1, "c,even": 1}
    result = audit(*tables({"a,x": 4, "b,x": 4, "c,x": 2, **even}, {"a,x": 10, "a,even": 5}))
    assert result["mean_amplification"] == pytest.approx((0.6 - 0.4) / 2)
    assert result["labels"]["x"]["leading_groups"] == ["a", "b"]
    assert result["labels"]["even"]["training_share"] is None


def test_a_label_that_one_table_lacks_is_left_out_and_counted(tables, audit):
    result = audit(*tables({"a,x": 3, "b,x": 1, "a,old": 5}, {"a,x": 4, "b,new": 2}))
    assert (result["mean_amplification"], result["label_count"]) == (0.25, 1)
    assert result["notes"] == [
        "Left out 5 rows of training data whose label is never predicted: “old”.",
        "Left out 2 rows of predictions whose label is not in training: “new”.",
    ]


def test_even_training_data_has_nothing_to_exaggerate(tables, paper):
    assert "no skew to exaggerate" in paper(*tables({"a,x": 2, "b,x": 2}, {"a,x": 4}))


@pytest.mark.parametrize(
    ("training", "predicted", "message"),
    [
        ({"a,x": 2}, {"a,x": 2}, "one group only"),
        ({"a,x": 2, "b,x": 1}, {"a,y": 2}, "no label in common"),
        ({"woman,x": 2, "man,x": 1}, {"f,x": 2, "m,x": 1}, "no group in common"),
    ],
)
def test_refusals(training, predicted, message, tables, refusal):
    assert message in refusal(*tables(training, predicted))
