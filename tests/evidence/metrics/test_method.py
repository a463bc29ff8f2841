"""The steps of the method, on cases small enough to work by hand and on simulations."""

import numpy as np
import polars as pl
import pytest

from app.errors import InputError
from app.evidence.metrics.noise import flip_rate_from
from app.evidence.metrics.votes import count_votes

SCORED = "item,annotator,label,score"
PREDICTED = "item,annotator,label,predicted"


def repeats(differing, agreeing):
    """One annotator labels each item twice, and another once."""
    return [
        row
        for item in range(differing + agreeing)
        for row in ((item, "a", 1), (item, "a", int(item >= differing)), (item, "b", item % 2))
    ]


@pytest.mark.parametrize(("disagreement", "classes", "rate"), [(0.18, 2, 0.1), (0.3, 3, 0.172253)])
def test_flip_rate_follows_from_disagreement(disagreement, classes, rate):
    assert flip_rate_from(disagreement, classes) == pytest.approx(rate, abs=1e-6)


def test_slips_are_taken_off_the_shares_which_then_sum_to_one():
    rows = pl.DataFrame({"item": 0, "annotator": range(10), "label": [0] * 7 + [1] * 3})
    votes = count_votes(rows, classes=3)
    weights = votes.deconvolved(votes.once_each, np.array([0.1]))
    assert weights.ravel() == pytest.approx([0.72222, 0.27778], abs=1e-5)


def test_identical_rows_are_repeats(report_on):
    report = report_on(repeats(differing=9, agreeing=41))
    assert (report.repeats, report.noise) == (50, "measured")
    assert report.flip_rate == pytest.approx(0.1)
    assert report.sensitivity == []


def test_a_repeat_of_three_counts_its_pairs_and_has_one_vote(report_on):
    report = report_on("q,a,1,1; q,a,1,1; q,a,0,1; q,b,0,1", PREDICTED)
    assert (report.repeats, report.repeat_disagreement) == (1, pytest.approx(2 / 3))
    assert report.disaggregated.accuracy == pytest.approx(1 / 3)
    assert report.conventional.accuracy == 0


@pytest.mark.parametrize(
    ("differing", "agreeing", "reason"),
    [(5, 24, "too few labels were repeated (29 of the 30"), (0, 40, "an export copies rows")],
)
def test_noise_is_not_removed_without_enough_real_repeats(report_on, differing, agreeing, reason):
    report = report_on(repeats(differing, agreeing))
    assert (report.flip_rate, report.noise) == (0, "not_removed")
    assert report.headline.endswith("Noise not removed.")
    assert reason in report.reading[-1]
    assert [row.flip_rate for row in report.sensitivity] == [0, 0.05, 0.1, 0.15, 0.2]


def test_thirty_repeats_are_enough(report_on):
    assert report_on(repeats(5, 25)).noise == "measured"


def test_labels_no_better_than_chance_are_refused(report_on):
    with pytest.raises(InputError, match="no better than chance"):
        report_on(repeats(20, 20))


def test_resamples_hold_the_disagreement_below_chance(report_on):
    report = report_on(repeats(19, 21))
    assert 0.49 < report.intervals.flip_rate[1] < 0.5
    assert report.intervals.ceiling["accuracy"][1] <= 1


def test_a_given_flip_rate_is_claimed_and_matches_the_sensitivity_range(report_on):
    labels = "p,a,1,.9; p,b,1,.9; p,c,0,.9; q,a,0,.2; q,b,0,.2"
    claimed, unmeasured = report_on(labels, SCORED, flip_rate=0.1), report_on(labels, SCORED)
    assert claimed.noise == "claimed"
    assert "the team claims" in claimed.headline
    assert claimed.deconvolved.accuracy == pytest.approx(((2 / 3 - 0.1) / 0.8 + 1) / 2)
    assert claimed.deconvolved == unmeasured.sensitivity[2].deconvolved


def test_a_given_flip_rate_is_set_beside_a_measured_one(report_on):
    assert "the repeats give 0.1000" in report_on(repeats(9, 41), flip_rate=0.3).notes[0]


def test_a_given_flip_rate_must_be_below_chance(report_on):
    with pytest.raises(InputError, match=r"must be below 0\.5"):
        report_on("q,a,1; q,b,0", flip_rate=0.5)


def test_tied_items_are_left_out_of_conventional_figures_only(report_on):
    report = report_on("p,a,1,.9; p,b,1,.9; q,a,1,.1; q,b,0,.1", SCORED)
    assert (report.tied_items, report.conventional.accuracy) == (1, 1)
    assert report.deconvolved.accuracy == report.ceiling.accuracy == 0.75
    assert "leaves out tied items: 1 of the 2" in report.reading[2]


def test_votes_split_in_thirds_still_tie(report_on):
    cells = {"a": (1, 1, 0), "b": (1, 0, 0), "c": (1, 1, 0), "d": (0, 0, 1)}
    rows = [("q", name, label) for name, labels in cells.items() for label in labels]
    assert report_on(rows).tied_items == 1


def test_a_score_at_the_threshold_is_positive(report_on):
    assert report_on("q,a,1,.3; q,b,1,.3", SCORED, threshold=0.3).deconvolved.recall == 1


def test_a_table_where_no_item_has_two_annotators_is_refused(report_on):
    with pytest.raises(InputError, match="labels from two annotators"):
        report_on("p,a,1; p,a,0; q,b,0")


def test_agreement_is_reported_where_some_labels_are_missing(report_on):
    observers = ("123321412...", "1233224125.3", ".3332342251.", "12332441251.")
    rows = [
        (unit, observer, value)
        for observer, values in enumerate(observers)
        for unit, value in enumerate(values)
        if value != "."
    ]
    report = report_on(rows)
    assert report.alpha == pytest.approx(0.743, abs=5e-4)
    assert report.labels_per_item.model_dump() == {"mean": 41 / 12, "fewest": 1, "most": 4}
    assert report.contest.model_dump() == {
        "unanimous": 8,
        "three_quarters": 2,
        "over_half": 0,
        "no_majority": 1,
        "one_annotator": 1,
    }


@pytest.mark.parametrize("classes", [2, 3, 5])
def test_a_planted_flip_rate_is_recovered(report_on, classes):
    random = np.random.default_rng(classes)
    item, annotator = np.indices((2_000, 2, 2))[:2].reshape(2, -1)
    opinion = random.integers(classes, size=(2_000, 2))[item, annotator]
    slip = (random.random(item.size) < 0.12) * random.integers(1, classes, item.size)
    report = report_on(zip(item, annotator, (opinion + slip) % classes, strict=True))
    low, high = report.intervals.flip_rate
    assert (report.classes, report.flip_rate) == (classes, pytest.approx(0.12, abs=0.01))
    assert low < 0.12 < high < low + 0.02


def test_undefined_figures_give_their_reason(report_on):
    report = report_on("p,a,0,.1; p,b,0,.1; q,a,0,.2; q,b,0,.2", SCORED)
    assert report.deconvolved.model_dump(exclude_none=True) == {"accuracy": 1}
    assert (report.alpha, report.ceiling.roc_auc) == (None, None)
    assert report.intervals.deconvolved["recall"] is None
    assert "where no label is positive: recall, F1, AUC, average precision" in report.notes[-1]
    assert "where the model calls nothing positive: precision" in report.notes[-2]


def test_when_every_vote_is_tied_there_is_no_conventional_figure(report_on):
    report = report_on("p,a,0,.1; p,b,1,.1; q,a,0,.7; q,b,1,.7", SCORED)
    assert report.conventional.accuracy is None
    assert "No item has a majority vote" in report.reading[0]


def test_stored_thresholds_are_what_that_threshold_would_give(report_on):
    labels = "p,a,1,9; p,b,1,9; q,a,1,4; q,b,0,4; q,c,0,4; r,a,0,-1; r,b,0,-1"
    stored = {row.threshold: row for row in report_on(labels, SCORED, threshold=10).thresholds}
    again = report_on(labels, SCORED, threshold=4.5)
    assert (stored[4].called_positive, stored[4.5].called_positive) == pytest.approx((2 / 3, 1 / 3))
    assert stored[4.5].deconvolved.f1 == again.deconvolved.f1
    assert stored[4.5].conventional.accuracy == again.conventional.accuracy


def test_a_threshold_that_no_score_reaches_is_pointed_out(report_on):
    assert (
        "The scores run from 1 to 9"
        in report_on("p,a,1,9; p,b,0,9; q,a,0,1", SCORED, threshold=50).notes[0]
    )
