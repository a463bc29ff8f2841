"""What holds on any table, checked against scikit-learn and a plain bootstrap."""

from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from sklearn import metrics

from app.evidence.metrics import resampling

SCORED = "item,annotator,label,score"
PREDICTED = "item,annotator,label,predicted"
# A seed cannot be shrunk to a simpler case.
FEW = settings(max_examples=12, phases=[Phase.generate])


def random_rows(seed, classes, items=25, scores=None):
    """Every class is used, and items differ in how many labels they have."""
    random = np.random.default_rng(seed)
    rows = [(0, f"first{label}", label) for label in range(classes)]
    for item in range(1, items):
        shares = random.dirichlet(np.ones(classes))
        count = random.integers(1, 6)
        rows += zip(
            [item] * count,
            random.integers(6, size=count),
            random.choice(classes, count, p=shares),
            strict=True,
        )
    outputs = random.integers(scores or classes, size=items) / (scores or 1)
    return [(*row, outputs[row[0]]) for row in rows]


def weighted_rows(rows, classes, flip_rate, majority):
    """Steps 5 to 7 of the method, written out the slow way."""
    cells = defaultdict(lambda: defaultdict(list))
    for item, annotator, label, output in rows:
        cells[item, output][annotator].append(label)
    for (_, output), annotators in cells.items():
        shares = np.mean(
            [np.bincount(each, minlength=classes) / len(each) for each in annotators.values()], 0
        )
        weights = np.maximum(shares - flip_rate / (classes - 1), 0)
        if majority:
            weights = np.isclose(shares, shares.max())
        if not majority or weights.sum() == 1:
            yield from ((y, output, w / weights.sum()) for y, w in enumerate(weights) if w)


def by_scikit_learn(rows, classes, flip_rate=0, majority=False, scores=False):
    truth, outputs, weights = np.array(list(weighted_rows(rows, classes, flip_rate, majority))).T
    called = outputs >= 0.5 if scores else outputs
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        truth,
        called,
        sample_weight=weights,
        average="binary" if classes == 2 else "macro",
        zero_division=np.nan,
    )
    accuracy = metrics.accuracy_score(truth, called, sample_weight=weights)
    expected = {"accuracy": accuracy, "precision": precision, "recall": recall, "f1": f1}
    if scores:
        expected["roc_auc"] = metrics.roc_auc_score(truth, outputs, sample_weight=weights)
        expected["average_precision"] = metrics.average_precision_score(
            truth, outputs, sample_weight=weights
        )
    return pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize(("classes", "scores"), [(2, 10), (2, None), (3, None), (5, None)])
@FEW
@given(seed=st.integers(0, 10**6), flip_rate=st.floats(0, 0.4))
def test_weighted_metrics_equal_scikit_learns(report_on, classes, scores, seed, flip_rate):
    rows = random_rows(seed, classes, scores=scores)
    report = report_on(rows, SCORED if scores else PREDICTED, flip_rate=flip_rate)
    for view, how in (
        (report.conventional, {"majority": True}),
        (report.disaggregated, {}),
        (report.deconvolved, {"flip_rate": flip_rate}),
    ):
        expected = by_scikit_learn(rows, classes, scores=bool(scores), **how)
        assert view.model_dump(exclude_none=True) == expected


@FEW
@given(
    seed=st.integers(0, 10**6), classes=st.integers(3, 5), random=st.randoms(use_true_random=True)
)
def test_order_of_rows_and_names_of_labels_change_nothing(report_on, seed, classes, random):
    rows = random_rows(seed, classes)
    names = random.sample(["ash", "birch", "cedar", "elm", "fir"], classes)
    renamed = [(item, who, names[label], names[int(said)]) for item, who, label, said in rows]
    random.shuffle(renamed)
    assert report_on(renamed, PREDICTED) == report_on(rows, PREDICTED)


@pytest.mark.parametrize(
    ("names", "positive"),
    [
        (("no", "yes"), []),
        (("FALSE", "True"), []),
        (("0.0", "1.0"), []),
        (("ok", "Rude"), ["rude"]),
    ],
)
def test_two_classes_give_one_result_under_any_names(report_on, names, positive):
    rows = random_rows(1, 2, scores=10)
    renamed = [(item, who, names[label], score) for item, who, label, score in reversed(rows)]
    one, other = report_on(renamed, SCORED, positive=positive), report_on(rows, SCORED)
    naming = {"sides", "reading"}
    assert one.model_dump(exclude=naming) == other.model_dump(exclude=naming)


@FEW
@given(seed=st.integers(0, 10**6), classes=st.integers(2, 4), flip_rate=st.floats(0, 0.4))
def test_no_prediction_passes_the_ceiling_and_the_best_reaches_it(
    report_on, seed, classes, flip_rate
):
    rows = list({row[:2]: row for row in random_rows(seed, classes, items=6)}.values())
    labels = defaultdict(Counter)
    for item, _, label, _ in rows:
        labels[item][label] += 1
    best = [(*row[:3], labels[row[0]].most_common(1)[0][0]) for row in rows]
    any_model, best_model = (
        report_on(each, PREDICTED, flip_rate=flip_rate) for each in (rows, best)
    )
    assert any_model.deconvolved.accuracy <= any_model.ceiling.accuracy + 1e-9
    assert best_model.deconvolved.accuracy == pytest.approx(any_model.ceiling.accuracy)


def scored_items(items, base_rate):
    """Each item's score and three labels, as arrays and as rows."""
    random = np.random.default_rng(0)
    truth = random.normal(base_rate, 2, items)
    scores = 1 / (1 + np.exp(-random.normal(truth)))
    labels = (random.logistic(truth[:, None], size=(items, 3)) > 0).astype(int)
    rows = [(item, who, label, scores[item]) for (item, who), label in np.ndenumerate(labels)]
    return scores, labels, rows


def test_intervals_match_a_plain_bootstrap_of_items(report_on):
    scores, labels, rows = scored_items(300, base_rate=0)
    right = ((scores >= 0.5)[:, None] == labels).mean(axis=1)
    resampled = np.random.default_rng(1).choice(right, (5_000, 300)).mean(axis=1)
    report = report_on(rows, SCORED)
    expected = np.percentile(resampled, [2.5, 97.5])
    assert report.intervals.deconvolved["accuracy"] == pytest.approx(expected, abs=0.005)
    assert report.intervals != report_on(rows, SCORED, seed=1).intervals


@pytest.mark.parametrize("base_rate", [0, -5], ids=["balanced", "rare positives"])
def test_banding_scores_leaves_the_intervals_as_they_were(report_on, monkeypatch, base_rate):
    _, _, rows = scored_items(3_000, base_rate)
    banded = report_on(rows, SCORED)
    monkeypatch.setattr(resampling, "MOST_EXACT_SCORES", 10**6)
    exact = report_on(rows, SCORED)
    assert banded.deconvolved == exact.deconvolved
    for view in ("conventional", "deconvolved"):
        for metric, (low, high) in getattr(exact.intervals, view).items():
            # By chance alone, two sets of 1,000 resamples can differ by a tenth of the width.
            expected = pytest.approx((low, high), abs=0.15 * (high - low))
            assert getattr(banded.intervals, view)[metric] == expected
