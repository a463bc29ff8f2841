"""The figures that stand beside the paper's, on labels whose truth is known."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from app.evidence.metrics.attainable import attainable
from app.evidence.metrics.charts import main_bars
from app.evidence.metrics.votes import count_votes

SCORED = "item,annotator,label,score"


def labelled(shares, labels_per_item, flip_rate=0):
    """Rows of item, annotator and label, where `shares` has each item's chance of each class."""
    random = np.random.default_rng(1)
    size, classes = (len(shares), labels_per_item), shares.shape[1]
    meant = (random.random((*size, 1)) > shares.cumsum(axis=1)[:, None, :-1]).sum(axis=2)
    slips = (random.random(size) < flip_rate) * random.integers(1, classes, size)
    return [(*cell, label) for cell, label in np.ndenumerate((meant + slips) % classes)]


def votes_of(rows, classes=2):
    return count_votes(pl.DataFrame(rows, ["item", "annotator", "label"], orient="row"), classes)


def true_auc(positive, scores):
    weights = np.r_[1 - positive, positive]
    return roc_auc_score(
        np.repeat([0, 1], len(positive)), np.tile(scores, 2), sample_weight=weights
    )


def test_coin_flips_lead_with_what_is_attainable_and_keep_the_ceiling_in_the_table(report_on):
    scores = np.random.default_rng(0).random(2_000).round(2)
    rows = [(*row, scores[row[0]]) for row in labelled(np.full((2_000, 2), 0.5), 2)]
    report = report_on(rows, SCORED)
    assert report.ceiling.roc_auc == pytest.approx(0.875, abs=0.01)
    assert report.attainable.roc_auc < 0.6
    best, ceiling = f"{report.attainable.roc_auc:.2f}", f"{report.ceiling.roc_auc:.2f}"
    for words in (report.headline, report.reading[0], [bar.text for bar in main_bars(report)]):
        assert best in words
        assert ceiling not in words
    assert report.rows()[0][-1] == "Ceiling"


@pytest.mark.parametrize(
    ("prior", "labels_per_item", "flip_rate"),
    [((1, 2), 2, 0), ((0.2, 0.2), 3, 0.1), ((0.3,) * 3, 3, 0), ((0.1,) * 5, 3, 0.15)],
)
def test_the_attainable_is_what_knowing_the_true_shares_gives(prior, labels_per_item, flip_rate):
    shares = np.random.default_rng(0).dirichlet(prior, 4_000)
    votes = votes_of(labelled(shares, labels_per_item, flip_rate), len(prior))
    found = attainable(votes, flip_rate)
    assert found["accuracy"] == pytest.approx(shares.max(axis=1).mean(), abs=0.02)
    if len(prior) == 2:
        assert found["roc_auc"] == pytest.approx(true_auc(shares[:, 1], shares[:, 1]), abs=0.02)


def test_many_labels_outweigh_a_prior_of_the_wrong_shape():
    positive = np.tile([0.12, 0.88], 100)
    found = attainable(votes_of(labelled(np.c_[1 - positive, positive], 200)), 0)
    assert found["accuracy"] == pytest.approx(0.88, abs=0.005)


def test_with_three_labels_the_reading_gives_a_range_that_reaches_the_truth(report_on):
    random = np.random.default_rng(0)
    shares = random.dirichlet((1, 1), 5_000)
    scores = random.normal(shares[:, 1], 0.2).clip(0, 1).round(2)
    rows = [(*row, scores[row[0]]) for row in labelled(shares, 3, flip_rate=0.1)]
    report = report_on(rows, SCORED, flip_rate=0.1)
    papers, removed = report.deconvolved.roc_auc, report.slips_removed.roc_auc
    assert removed == pytest.approx(true_auc(shares[:, 1], scores), abs=0.015)
    assert papers < removed - 0.03
    right = np.where(scores >= 0.5, shares[:, 1], shares[:, 0]).mean()
    assert report.slips_removed.accuracy == pytest.approx(right, abs=0.015)
    assert f"between about {papers:.2f} and {removed:.2f}" in report.reading[2]
    assert "were discounted" not in report.reading[2]


def test_without_a_flip_rate_no_slips_are_removed(report_on):
    report = report_on("p,a,1,.9; p,b,1,.9; q,a,0,.2; q,b,1,.2", SCORED)
    assert report.slips_removed is None
    assert report.baseline.accuracy == 0.75
    assert "where always giving the commonest answer gets 0.75" in report.reading[1]


def test_the_reading_lists_the_labels_on_each_side(report_on):
    report = report_on(
        "p,a,Rude,.9; p,b,Vile,.9; q,a,OK,.2; q,b,unsure,.2", SCORED, positive=["rude", "vile"]
    )
    assert report.reading[1].endswith(
        "The model is meant to tell “Rude”, “Vile” from “OK”, “unsure”."
    )


@pytest.mark.full
@pytest.mark.parametrize(
    ("kept", "ceiling", "auc"), [(2, 0.94, 0.794), (3, 0.91, 0.792), (5, 0.87, 0.789)]
)
def test_on_popquorn_fewer_labels_raise_the_ceiling_alone(popquorn, measured, kept, ceiling, auc):
    shuffled = (popquorn.sample(fraction=1, shuffle=True, seed=seed) for seed in range(5))
    reports = [measured(each.group_by("item").head(kept)) for each in shuffled]
    assert np.mean([each.ceiling.roc_auc for each in reports]) == pytest.approx(ceiling, abs=0.01)
    assert np.mean([each.attainable.roc_auc for each in reports]) == pytest.approx(auc, abs=0.01)
    assert np.mean([each.attainable.accuracy for each in reports]) == pytest.approx(0.78, abs=0.01)
