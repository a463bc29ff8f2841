import pytest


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
