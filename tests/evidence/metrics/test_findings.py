"""Each way of flattering a figure raises its finding, and honest data raise none."""

import polars as pl
import pytest

SHARE = pl.mean("label").over("item")


def codes(report):
    return [finding.code for finding in report.findings]


def with_repeats(labels, differing, count=30):
    again = labels.unique("item", maintain_order=True).head(count)
    flipped = pl.col("label") ^ (pl.row_index() < differing).cast(int)
    return pl.concat([labels, again.with_columns(flipped)])


def majority_under_three_names(labels):
    majority = labels.group_by("item").agg(pl.mean("label").round().cast(int), pl.first("score"))
    return majority.join(pl.DataFrame({"annotator": ["x", "y", "z"]}), how="cross")


def majority_as_predictions(labels):
    return labels.drop("score").with_columns(predicted=SHARE.round().cast(int))


def scored_on(labels, one_in):
    return labels.with_columns(pl.when(pl.col("item") % one_in == 0).then("score"))


@pytest.fixture(scope="module")
def forum(forum_file):
    """Without its repeats."""
    table = pl.read_csv(forum_file).unique(["item", "annotator"], maintain_order=True)
    return table.select(
        pl.col("item").rank("dense"), "annotator", (pl.col("label") == "yes").cast(int), "score"
    )


@pytest.fixture(params=["forum", pytest.param("popquorn", marks=pytest.mark.full)])
def labels(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize(
    ("code", "change"),
    [
        ("matches_votes", lambda labels: labels.with_columns(score=SHARE)),
        ("matches_votes", lambda labels: labels.with_columns(score=SHARE**3)),
        ("identical_annotators", majority_under_three_names),
        ("low_coverage", lambda labels: scored_on(labels, 2)),
        ("thin_data", lambda labels: scored_on(labels, 100)),
        ("thin_data", lambda labels: labels.filter(item=1).head(2)),
        ("reversed_score", lambda labels: labels.with_columns(score=1 - pl.col("score"))),
        ("no_better_than_constant", lambda labels: labels.with_columns(pl.col("score") / 3)),
    ],
)
def test_a_change_raises_its_finding(measured, labels, code, change):
    assert code in codes(measured(change(labels)))


def test_honest_fictional_labels_raise_none(forum_report):
    assert forum_report.findings == []


def test_faked_repeats_remove_no_slips(measured, labels):
    report = measured(with_repeats(labels, differing=98, count=200))
    assert "doubtful_repeats" in codes(report)
    assert (report.noise, report.deconvolved) == ("not_removed", report.disaggregated)
    assert "differ from their own labels more than from each other's" in report.reading[2]


def test_a_large_lift_from_repeats_is_in_the_headline(measured, forum):
    report = measured(with_repeats(forum, differing=9))
    assert report.headline.endswith(
        f"going by 30 repeats; without that it is {report.disaggregated.roc_auc:.2f}."
    )


def test_repeats_from_one_person_are_named_and_the_rate_stands(measured, forum):
    own = forum.filter(annotator="member-1")
    report = measured(pl.concat([forum, with_repeats(own, 3).tail(30)]))
    assert (codes(report), report.noise) == (["few_repeaters"], "measured")
    assert report.findings[0].text.startswith("30 of the 30 repeats come from 1 of the 40")


def test_coverage_is_in_the_headline(measured, forum):
    assert measured(forum).headline.startswith("On 240 items,")
    assert measured(scored_on(forum, 2)).headline.startswith("On 120 of the 240 labelled items,")


def test_most_items_with_one_annotator_are_thin(measured, forum):
    few = forum.filter((pl.col("item") <= 100) | pl.col("item").is_first_distinct())
    assert "labelled 100 of the 240 items, so most" in measured(few).findings[0].text


@pytest.mark.full
class TestOnPublicData:
    def test_popquorn_only_falls_short_of_a_constant_answer(self, measured, popquorn):
        assert codes(measured(popquorn)) == ["no_better_than_constant"]

    def test_convabuse_raises_none(self, measured, reference_data):
        labels, scores = (
            pl.read_csv(reference_data / "convabuse" / name)
            for name in ("labels.csv", "scores.csv")
        )
        assert codes(measured(labels.join(scores, on="item"), positive=[-1, -2, -3])) == []

    @pytest.mark.parametrize("name", ["offensive.csv", "sentiment.csv"])
    def test_the_consistency_study_raises_none(self, measured, reference_data, name):
        assert codes(measured(pl.read_csv(reference_data / "consistency" / name))) == []

    def test_thirty_faked_repeats_leave_the_figure_as_it_was(self, measured, popquorn):
        report = measured(with_repeats(popquorn, differing=14))
        assert "doubtful_repeats" in codes(report)
        assert report.deconvolved.roc_auc == pytest.approx(0.697, abs=0.002)

    def test_the_majority_as_predictions_matches_the_votes(self, measured, popquorn):
        assert codes(measured(majority_as_predictions(popquorn))) == ["matches_votes"]

    def test_shuffled_groups_are_seldom_said_to_be_served_worse(self, measured, popquorn):
        people = popquorn.unique("annotator", maintain_order=True).select(
            "annotator", "race", "age"
        )
        said = 0
        for seed in range(20):
            shuffled = people.with_columns(pl.col("race", "age").shuffle(seed))
            table = popquorn.drop("race", "age").join(shuffled, on="annotator")
            said += "worse than" in measured(table, group=["race", "age"]).reading[-1]
        assert said <= 2
