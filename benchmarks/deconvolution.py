"""`esr deconvolve` beside the paper's way, and on a million labels of several shapes."""

import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks.measuring import Cost, Figure, command_cost, cpu_seconds, scaled

RESAMPLES = 1_000
# The paper's way costs the same for each resample, so a tenth of them is timed and scaled up.
TIMED_RESAMPLES = 100
DRAWS_PER_ITEM = 10
FLIP_RATE = 0.1
ANNOTATORS = 2_000
GROUPS = 8

# A name, the items, the labels on each, the classes, and further arguments.
MILLIONS = (
    ("100,000 items", 100_000, 10, 2, ()),
    ("500,000 items, each with its own score", 500_000, 2, 2, ()),
    (f"200,000 items, {GROUPS} groups", 200_000, 5, 2, ("--group", "region")),
    ("200,000 items, 5 classes", 200_000, 5, 5, ()),
    ("250,000 items, 100 classes", 250_000, 4, 100, ()),
)


def write_labels(path: Path, items: int, labels_per_item: int, classes: int) -> None:
    """Fictional labels with slips and repeats. Two classes get scores, and more get predictions."""
    import numpy as np
    import polars as pl

    random = np.random.default_rng(0)
    item = np.repeat(np.arange(items), labels_per_item)
    annotator = random.integers(ANNOTATORS, size=item.size)
    usual, rival = random.integers(classes, size=(2, items))
    dissent = random.beta(1, 3, items)
    opinion = np.where(random.random(item.size) < dissent[item], rival[item], usual[item])
    again = np.flatnonzero(random.random(items) < 0.05) * labels_per_item
    annotator[again + 1], opinion[again + 1] = annotator[again], opinion[again]
    slip = (random.random(item.size) < FLIP_RATE) * random.integers(1, classes, item.size)
    if classes == 2:
        output = {"score": (1 / (1 + np.exp(-random.normal(2 * usual - 1))))[item]}
    else:
        output = {"predicted": np.where(random.random(items) < 0.8, usual, rival)[item]}
    columns = {"item": item, "annotator": annotator, "label": (opinion + slip) % classes}
    pl.DataFrame(columns | output | {"region": annotator % GROUPS}).write_csv(path)


def the_papers_way(path: Path) -> float:
    """CPU seconds to draw ten labels an item, and run scikit-learn's metrics on each resample."""
    import numpy as np
    import polars as pl
    from sklearn import metrics

    items = pl.read_csv(path).group_by("item").agg(pl.mean("label"), pl.first("score"))
    share, score = items["label"].to_numpy(), items["score"].to_numpy()
    primary = ((share - FLIP_RATE) / (1 - 2 * FLIP_RATE)).clip(0, 1)
    random = np.random.default_rng(0)
    drawn = random.random((len(share), DRAWS_PER_ITEM)) < primary[:, None]

    def resample() -> None:
        chosen = random.integers(len(share), size=len(share))
        labels, scores = drawn[chosen].ravel(), score[chosen].repeat(DRAWS_PER_ITEM)
        metrics.accuracy_score(labels, scores >= 0.5)
        metrics.precision_recall_fscore_support(labels, scores >= 0.5, average="binary")
        metrics.roc_auc_score(labels, scores)
        metrics.average_precision_score(labels, scores)

    return cpu_seconds(resample, TIMED_RESAMPLES) * RESAMPLES


def apart(function, *arguments):
    """In a process of its own, since a command's peak memory starts from its parent's."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def cost_of(path: Path, *arguments: str) -> Cost:
    cost = command_cost("deconvolve", path, "--json", *arguments)
    if cost.exit_code:
        raise RuntimeError(f"esr deconvolve exited with {cost.exit_code}.")
    return cost


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "labels.csv"
        for items, labels_per_item in ((4_000, 3), (20_000, 5)):
            apart(write_labels, path, items, labels_per_item, 2)
            ours, theirs = cost_of(path).cpu_seconds, apart(the_papers_way, path)
            name = f"{items * labels_per_item:,} labels on {items:,} items, with intervals"
            target = theirs / 20 if items * labels_per_item >= 100_000 else None
            yield Figure(name, ours, "s", target=target, baseline=theirs)
        for name, items, labels_per_item, classes, arguments in MILLIONS:
            apart(write_labels, path, items, labels_per_item, classes)
            cost = cost_of(path, *arguments)
            yield Figure(f"A million labels: {name}", cost.cpu_seconds, "s", target=scaled(15))
            yield Figure("  peak memory", cost.peak_megabytes, "MB", target=1_000)
