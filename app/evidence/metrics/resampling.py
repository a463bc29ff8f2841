"""Intervals from resamples of items.

Items with the same votes and the same output are interchangeable, so a resample need only say how
many of each sort it drew. That makes its cost depend on the sorts, and hardly on the items.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import polars as pl

from app.evidence.intervals import RESAMPLES, Interval, percentiles
from app.evidence.metrics.scoring import Scored, Task, stored
from app.evidence.metrics.votes import Array, Votes

MOST_EXACT_SCORES = 2_000
_BANDS_PER_MEASURE = 100
_WEIGHTS_PER_BATCH = 200_000
_FEWEST_PER_BATCH = 8
# Drawing a sort's count costs about as much as drawing this many single items.
_ITEMS_PER_SORT_DRAW = 8

Ranges = dict[str, Interval | None]


class Resampler:
    def __init__(self, votes: Votes, task: Task | None, seed: int) -> None:
        items = votes.items.select(pl.exclude("item", "annotators", "own_pairs"))
        if task and task.threshold is not None:
            items = items.with_columns(output=_banded(votes, task.threshold))
        sorts = items.group_by(items.columns).len().sort(items.columns)
        self.sorts = Votes(sorts, votes.classes)
        self._sizes = sorts["len"].to_numpy().astype(np.intp)
        self._random = np.random.default_rng(seed)

    @property
    def as_observed(self) -> Array:
        return self._sizes[:, None].astype(float)

    def batches(self) -> Iterator[tuple[slice, Array]]:
        """Which resamples these are, and each sort's count in each of them."""
        items, sorts = self._sizes.sum(), len(self._sizes)
        step = _WEIGHTS_PER_BATCH // len(self.sorts.item)
        # NumPy is quicker on a single column than on a few.
        step = step if step >= _FEWEST_PER_BATCH else 1
        sort_of_item = np.repeat(np.arange(sorts), self._sizes)
        for start in range(0, RESAMPLES, step):
            size = min(step, RESAMPLES - start)
            if items > _ITEMS_PER_SORT_DRAW * sorts:
                counts = self._random.multinomial(items, self._sizes / items, size)
            else:
                drawn = (
                    sort_of_item.take(self._random.integers(items, size=items)) for _ in range(size)
                )
                counts = np.array([np.bincount(each, minlength=sorts) for each in drawn])
            yield slice(start, start + size), counts.T.astype(float, order="C")


def _banded(votes: Votes, threshold: float) -> Array:
    """Past a few thousand different scores, neighbours share one, but never across the threshold.

    A band holds at most 2% of the items, of the positive votes and of the positive majorities.
    """
    scores = votes.items["output"].to_numpy()
    levels, level_of_item = np.unique(scores, return_inverse=True)
    if len(levels) <= MOST_EXACT_SCORES:
        return scores
    starts = [np.array([0, np.searchsorted(levels, threshold)])]
    for measure in (votes.share, votes.share * votes.label, votes.majority * votes.label):
        at_level = np.bincount(level_of_item[votes.item], measure)
        step = at_level.sum() / _BANDS_PER_MEASURE
        starts.append(np.searchsorted(at_level.cumsum(), step * np.arange(_BANDS_PER_MEASURE)))
        # A score that fills a band by itself, as a rare positive does, shares it with no other.
        starts.append(np.flatnonzero(at_level > step) + 1)
    edges = levels[np.unique(np.concatenate(starts).clip(max=len(levels) - 1))]
    banded: Array = edges[np.searchsorted(edges, scores, side="right") - 1]
    return banded


class Spread:
    """Gathers one view's figures over the resamples."""

    def __init__(self, exact: Scored, banded: Scored) -> None:
        # What little the bands move a figure by is taken off its interval again.
        self._shifts = {metric: exact[metric][0] - banded[metric][0] for metric in exact}
        self._values: dict[str, list[Array]] = defaultdict(list)

    def add(self, scored: Scored) -> None:
        for metric, values in scored.items():
            self._values[metric].append(values + self._shifts[metric])

    def ranges(self) -> Ranges:
        return {metric: middle_95(np.concatenate(each)) for metric, each in self._values.items()}


def middle_95(values: Array) -> Interval | None:
    """Over the resamples in which the figure is defined."""
    return stored_interval(percentiles(values))


def stored_interval(ends: Interval | None) -> Interval | None:
    return ends and (stored(ends[0]) or 0.0, stored(ends[1]) or 0.0)
