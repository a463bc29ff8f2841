"""One group's confusion matrix, and the figures that follow from it and from its scores."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from app.evidence.intervals import Integers, Interval, defined, wilson
from app.evidence.metrics.scoring import ranking_metrics
from app.evidence.outcomes import OutcomeWords
from app.evidence.report import Figures

SMALLEST_COMPARED = 50
FOUR_FIFTHS = 0.8
# The cells of a confusion matrix, numbered 2 * truth + predicted.
TN, FP, FN, TP = EVERY_CELL = (0, 1, 2, 3)

_NO_POSITIVES = "none of its rows is truly {yes}"
_NO_NEGATIVES = "none of its rows is truly {no}"


@dataclass(frozen=True)
class Rate:
    """The share that some cells have of some others."""

    hits: tuple[int, ...]
    among: tuple[int, ...] = EVERY_CELL
    why_undefined: str = ""

    def counts(self, cells: Integers) -> tuple[Integers, Integers]:
        return cells[..., self.hits].sum(axis=-1), cells[..., self.among].sum(axis=-1)


RATES = {
    "selection_rate": Rate((FP, TP)),
    "accuracy": Rate((TN, TP)),
    "precision": Rate((TP,), (FP, TP), "the model calls none of its rows {yes}"),
    "recall": Rate((TP,), (FN, TP), _NO_POSITIVES),
    "false_positive_rate": Rate((FP,), (TN, FP), _NO_NEGATIVES),
    "false_negative_rate": Rate((FN,), (FN, TP), _NO_POSITIVES),
}
ERROR_RATES = ("false_positive_rate", "false_negative_rate")
# How often a group gets each answer that might be the favourable one.
FAVOURED = {"positive": RATES["selection_rate"], "negative": Rate((TN, FN))}


class Group(Figures):
    # The column that it comes from, or for an intersection all of them.
    attribute: str
    n: int
    # Too small to be counted in gaps.
    is_small: bool
    true_negatives: int
    false_positives: int
    false_negatives: int
    true_positives: int
    selection_rate: float
    accuracy: float
    precision: float | None = None
    recall: float | None = None
    f1: float | None = None
    false_positive_rate: float | None = None
    false_negative_rate: float | None = None
    roc_auc: float | None = None
    average_precision: float | None = None
    intervals: dict[str, Interval]
    # Why each figure that is None is so.
    undefined: dict[str, str]

    @property
    def cells(self) -> tuple[int, int, int, int]:
        return self.true_negatives, self.false_positives, self.false_negatives, self.true_positives


def measure_group(attribute: str, outcomes: pl.DataFrame, words: OutcomeWords) -> Group:
    truth, predicted = outcomes["truth"].to_numpy(), outcomes["predicted"].to_numpy()
    cells = np.bincount(2 * truth + predicted, minlength=len(EVERY_CELL))
    figures: dict[str, float | None] = {}
    intervals, undefined = {}, {}
    for name, rate in RATES.items():
        hits, total = map(int, rate.counts(cells))
        if total:
            figures[name], intervals[name] = hits / total, wilson(hits, total)
        else:
            undefined[name] = rate.why_undefined
    if cells[TN] < len(truth):
        figures["f1"] = 2 * cells[TP] / (2 * cells[TP] + cells[FP] + cells[FN])
    else:
        undefined["f1"] = "none of its rows is {yes}, truly or by the model"
    if "score" in outcomes:
        for name, value in _ranking_figures(truth, outcomes["score"]).items():
            figures[name] = value
            if value is None:
                undefined[name] = _NO_NEGATIVES if truth.any() else _NO_POSITIVES
    return Group(
        attribute=attribute,
        n=len(truth),
        is_small=len(truth) < SMALLEST_COMPARED,
        true_negatives=cells[TN],
        false_positives=cells[FP],
        false_negatives=cells[FN],
        true_positives=cells[TP],
        **figures,
        intervals=intervals,
        undefined={name: why.format(**dict(words)) for name, why in undefined.items()},
    )


def _ranking_figures(truth: Integers, scores: pl.Series) -> dict[str, float | None]:
    distinct, rank = np.unique(-scores.to_numpy(), return_inverse=True)
    counts = np.bincount(truth * len(distinct) + rank, minlength=2 * len(distinct))
    tally = counts.reshape(2, -1, 1).astype(np.float64)
    return {name: defined(values[0]) for name, values in ranking_metrics(tally).items()}
