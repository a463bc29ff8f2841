"""Metrics from weighted test rows, for many columns of weights at once. NaN is undefined."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from app.evidence.metrics.votes import Array, Votes, adder

# Each metric's value for each column of weights.
Scored = dict[str, Array]
Scorer = Callable[[Array], Scored]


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

        def score(weights: Array) -> Scored:
            tally = ranking.tally(weights)
            return ranking.cut(tally, threshold) | {
                "roc_auc": _roc_auc(tally),
                "average_precision": _average_precision(tally),
            }

        return score


class Ranking:
    """The test rows of two classes, gathered by score from the highest down."""

    def __init__(self, votes: Votes, scores: Array) -> None:
        negated, rank = np.unique(-scores, return_inverse=True)
        self._scores = -negated
        self._adder = adder(votes.label * len(negated) + rank[votes.item], 2 * len(negated))

    def tally(self, weights: Array) -> Array:
        """The negative and the positive weight at each score."""
        tally: Array = (self._adder @ weights).reshape(2, len(self._scores), -1)
        return tally

    def cut(self, tally: Array, threshold: float) -> Scored:
        called = np.count_nonzero(self._scores >= threshold)
        false_alarms, hits = tally[:, :called].sum(axis=1)
        rejections, misses = tally[:, called:].sum(axis=1)
        accuracy = _ratio(hits + rejections, hits + rejections + misses + false_alarms)
        return {"accuracy": accuracy} | _detection(hits, hits + false_alarms, hits + misses)


def _roc_auc(tally: Array) -> Array:
    negative, positive = tally
    outranked = (negative * (positive.cumsum(axis=0) - positive / 2)).sum(axis=0)
    return _ratio(outranked, negative.sum(axis=0) * positive.sum(axis=0))


def _average_precision(tally: Array) -> Array:
    negative, positive = tally
    hits = positive.cumsum(axis=0)
    precision = hits / np.maximum(hits + negative.cumsum(axis=0), np.finfo(float).tiny)
    return _ratio((positive * precision).sum(axis=0), hits[-1])


def _class_scorer(votes: Votes, chosen: Array, macro_averaged: bool) -> Scorer:
    said = chosen[votes.item]
    add_hits = adder(said, votes.classes, said == votes.label)
    add_called, add_actual = adder(said, votes.classes), adder(votes.label, votes.classes)

    def score(weights: Array) -> Scored:
        hits, actual = add_hits @ weights, add_actual @ weights
        by_class = _detection(hits, add_called @ weights, actual)
        return {"accuracy": _ratio(hits.sum(axis=0), actual.sum(axis=0))} | {
            metric: _mean_of_defined(values) if macro_averaged else values[1]
            for metric, values in by_class.items()
        }

    return score


def ceiling_scorer(votes: Votes) -> Scorer:
    """The model that knows each item's votes. Removing slips never changes their order."""
    best_guess = (votes.leading / votes.leaders[votes.item])[None, :]
    ranking = None
    if votes.classes == 2:
        ranking = Ranking(votes, votes.by_item @ (votes.share * votes.label))

    def score(weights: Array) -> Scored:
        scored = {"accuracy": _ratio((best_guess @ weights)[0], weights.sum(axis=0))}
        return scored | ({"roc_auc": _roc_auc(ranking.tally(weights))} if ranking else {})

    return score


def _detection(hits: Array, called: Array, actual: Array) -> Scored:
    return {
        "precision": _ratio(hits, called),
        "recall": _ratio(hits, actual),
        "f1": _ratio(2 * hits, called + actual),
    }


def _mean_of_defined(values: Array) -> Array:
    return _ratio(np.nansum(values, axis=0), np.isfinite(values).sum(axis=0))


def _ratio(part: Array, whole: Array) -> Array:
    ratio: Array = np.divide(part, whole, out=np.full(part.shape, np.nan), where=whole > 0)
    return ratio


def plain(scored: Scored, column: int = 0) -> dict[str, float | None]:
    """One column as it is stored."""
    return {metric: stored(values[column]) for metric, values in scored.items()}


def stored(value: float) -> float | None:
    return None if np.isnan(value) else round(min(max(float(value), 0.0), 1.0), 10)
