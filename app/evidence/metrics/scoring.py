"""Metrics from weighted test rows, for many columns of weights at once. NaN is undefined."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array, vstack

from app.evidence.intervals import ratio
from app.evidence.metrics.result import VIEWS
from app.evidence.metrics.votes import Array, Votes, adder

# Each metric's value for each column of weights.
Scored = dict[str, Array]


@dataclass(frozen=True)
class Scorer:
    """Every metric follows from a few sums of weights, which one matrix product gives."""

    sums: csc_array
    metrics_from: Callable[[Array], Scored]

    def __call__(self, weights: Array) -> Scored:
        return self.metrics_from(self.sums @ weights)

    def of_items(self, votes: Votes, weights: Array) -> Scorer:
        """With each test row's weight built in, so that it takes counts of items."""
        spread = adder(votes.item, votes.items.height, weights).T
        return Scorer((self.sums @ spread).tocsc(), self.metrics_from)


@dataclass(frozen=True)
class Task:
    """How the model's outputs are to be read."""

    # None where the outputs are classes and not scores.
    threshold: float | None
    macro_averaged: bool

    def scorer(self, votes: Votes) -> Scorer:
        outputs = votes.items["output"].to_numpy()
        if self.threshold is None:
            return _class_scorer(votes, outputs.astype(np.intp), self.macro_averaged)
        ranking, threshold = Ranking(votes, outputs), self.threshold
        return Scorer(
            ranking.sums, lambda sums: ranking.cut(sums, threshold) | ranking_metrics(_halves(sums))
        )


class Ranking:
    """Sums the negative weight at each score, from the highest down, and then the positive."""

    def __init__(self, votes: Votes, scores: Array) -> None:
        negated, rank = np.unique(-scores, return_inverse=True)
        self._scores = -negated
        self.sums = adder(votes.label * len(negated) + rank[votes.item], 2 * len(negated))

    def cut(self, sums: Array, threshold: float) -> Scored:
        called = np.count_nonzero(self._scores >= threshold)
        (false_alarms, rejections), (hits, misses) = (
            (part[:called].sum(axis=0), part[called:].sum(axis=0)) for part in _halves(sums)
        )
        accuracy = ratio(hits + rejections, hits + rejections + misses + false_alarms)
        return {"accuracy": accuracy} | _detection(hits, hits + false_alarms, hits + misses)


def _halves(sums: Array) -> Array:
    return sums.reshape(2, -1, sums.shape[1])


def ranking_metrics(tally: Array) -> Scored:
    """From the negative and the positive weight at each score, the highest score first."""
    return {"roc_auc": _roc_auc(tally), "average_precision": _average_precision(tally)}


def _roc_auc(tally: Array) -> Array:
    negative, positive = tally
    outranked = (negative * (positive.cumsum(axis=0) - positive / 2)).sum(axis=0)
    return ratio(outranked, negative.sum(axis=0) * positive.sum(axis=0))


def _average_precision(tally: Array) -> Array:
    negative, positive = tally
    hits = positive.cumsum(axis=0)
    precision = hits / np.maximum(hits + negative.cumsum(axis=0), np.finfo(float).tiny)
    return ratio((positive * precision).sum(axis=0), hits[-1])


def _class_scorer(votes: Votes, chosen: Array, macro_averaged: bool) -> Scorer:
    said, classes = chosen[votes.item], votes.classes
    missed = said != votes.label

    def metrics_from(sums: Array) -> Scored:
        hits, misses, false_alarms = sums.reshape(3, classes, -1)
        by_class = _detection(hits, hits + false_alarms, hits + misses)
        return {"accuracy": ratio(hits.sum(axis=0), (hits + misses).sum(axis=0))} | {
            metric: _mean_of_defined(values) if macro_averaged else values[1]
            for metric, values in by_class.items()
        }

    by_label = adder(votes.label + classes * missed, 2 * classes)
    return Scorer(vstack([by_label, adder(said, classes, missed)], format="csc"), metrics_from)


def ceiling_scorer(votes: Votes) -> Scorer:
    """The model that knows each item's votes. Removing slips never changes their order."""
    is_best_guess = np.zeros(len(votes.item), dtype=np.intp)
    _, first_leaders = np.unique(votes.item[votes.leading], return_index=True)
    is_best_guess[np.flatnonzero(votes.leading)[first_leaders]] = 1
    parts = [adder(is_best_guess, 2)]
    if votes.classes == 2:
        parts.append(Ranking(votes, votes.positive_share).sums)

    def metrics_from(sums: Array) -> Scored:
        (wrong, right), ranked = sums[:2], sums[2:]
        accuracy = {"accuracy": ratio(right, right + wrong)}
        return accuracy | ({"roc_auc": _roc_auc(_halves(ranked))} if len(ranked) else {})

    return Scorer(vstack(parts, format="csc"), metrics_from)


class Views:
    """Scores a set of votes in each of the three views, and finds their ceiling."""

    def __init__(self, votes: Votes, task: Task | None) -> None:
        self._votes = votes
        self._of_counts: dict[str, Scorer] = {}
        self._of_weights = {"ceiling": ceiling_scorer(votes)}
        if task:
            scorer = self._of_weights["deconvolved"] = task.scorer(votes)
            self._of_counts["conventional"] = scorer.of_items(votes, votes.majority)
            self._of_counts["disaggregated"] = scorer.of_items(votes, votes.share)

    def at(self, counts: Array, flip_rates: Array) -> dict[str, Scored]:
        """With each item taken `counts` times."""
        weights = self._votes.deconvolved(counts, flip_rates)
        return (
            {view: {} for view in VIEWS}
            | {view: score(counts) for view, score in self._of_counts.items()}
            | {view: score(weights) for view, score in self._of_weights.items()}
        )

    def as_labelled(self, flip_rate: float) -> dict[str, Scored]:
        return self.at(self._votes.once_each, np.array([flip_rate]))


def slips_removed(votes: Votes, task: Task, flip_rate: float) -> Scored:
    """With weights that are not cut off at 0, which is unbiased if slips fall evenly."""
    stray = flip_rate / (votes.classes - 1)
    meant = 1 - votes.classes * stray
    shares = votes.share[:, None]
    scored = {"accuracy": (task.scorer(votes)(shares)["accuracy"] - stray) / meant}
    if task.threshold is not None:
        tally = _halves(Ranking(votes, votes.items["output"].to_numpy()).sums @ shares)
        tally -= stray * tally.sum(axis=0)
        # A class that is rarer than slips alone would make it has no weight left to rank.
        scored["roc_auc"] = np.where(tally.sum(axis=1).min() > 0, _roc_auc(tally), np.nan)
    return scored


def constant_accuracy(votes: Votes, flip_rate: float) -> float:
    weights = votes.deconvolved(votes.once_each, np.array([flip_rate]))
    return float(np.bincount(votes.label, weights[:, 0]).max() / votes.items.height)


def _detection(hits: Array, called: Array, actual: Array) -> Scored:
    return {
        "precision": ratio(hits, called),
        "recall": ratio(hits, actual),
        "f1": ratio(2 * hits, called + actual),
    }


def _mean_of_defined(values: Array) -> Array:
    return ratio(np.nansum(values, axis=0), np.isfinite(values).sum(axis=0))


def plain(scored: Scored, column: int = 0) -> dict[str, float | None]:
    """One column as it is stored."""
    return {metric: stored(values[column]) for metric, values in scored.items()}


def stored(value: float) -> float | None:
    return None if np.isnan(value) else round(min(max(float(value), 0.0), 1.0), 10)
