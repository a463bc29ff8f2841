"""Each item's votes, and the weight that each way of scoring gives them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csc_array

from app.evidence.intervals import ratio
from app.evidence.metrics.result import Contest, LabelsPerItem

Array = NDArray[Any]

# Sums of thirds depend on their order in the last digits, and a tie must not.
_DECIMALS = 12


def adder(bins: Array, size: int, weights: Array | None = None) -> csc_array:
    """A matrix that adds up the rows of another into `size` bins."""
    weights = np.ones(len(bins)) if weights is None else weights.astype(float)
    return csc_array((weights, bins, np.arange(len(bins) + 1)), shape=(size, len(bins)))


@dataclass(frozen=True)
class Votes:
    """One test row for each item and class that has a vote.

    Weights have a row per test row, and a column per resample or flip rate.
    """

    # A row per item: the lists `label` and `share`, `repeats`, `differing`, perhaps `output`.
    items: pl.DataFrame
    classes: int

    @cached_property
    def item(self) -> Array:
        return np.repeat(np.arange(self.items.height), self.items["label"].list.len().to_numpy())

    @cached_property
    def label(self) -> Array:
        return self.items["label"].explode().to_numpy().astype(np.intp)

    @cached_property
    def share(self) -> Array:
        return self.items["share"].explode().to_numpy()

    @cached_property
    def by_item(self) -> csc_array:
        return adder(self.item, self.items.height)

    @cached_property
    def leading(self) -> Array:
        """Which test rows have their item's most votes. Several do in a tie."""
        leads: Array = self.share == self.items["share"].list.max().to_numpy()[self.item]
        return leads

    @cached_property
    def leaders(self) -> Array:
        """How many classes lead on each item."""
        return np.bincount(self.item, self.leading)

    @cached_property
    def majority(self) -> Array:
        wins: Array = self.leading & (self.leaders == 1)[self.item]
        return wins

    @cached_property
    def positive_share(self) -> Array:
        """Each item's share of positive votes, where there are two classes."""
        share: Array = self.by_item @ (self.share * self.label)
        return share

    @cached_property
    def disagreement(self) -> Array:
        """How often two annotators of each item differ. NaN where it has only one."""
        annotators = self.items["annotators"].to_numpy()
        agreeing = (
            annotators**2 * (self.by_item @ self.share**2) - self.items["own_pairs"].to_numpy()
        )
        return 1 - ratio(agreeing, annotators * (annotators - 1))

    def deconvolved(self, counts: Array, flip_rates: Array) -> Array:
        """Take from each share what slips alone would have given it, and scale the rest."""
        weights: Array = self.share[:, None] - flip_rates / (self.classes - 1)
        np.maximum(weights, 0, out=weights)
        weights *= (counts / (self.by_item @ weights)).take(self.item, axis=0)
        return weights

    @property
    def once_each(self) -> Array:
        return np.ones((self.items.height, 1))


def count_votes(rows: pl.DataFrame, classes: int) -> Votes:
    """An annotator has one vote on an item, which is split over their repeats."""
    outputs = ["output"] if "output" in rows.columns else []
    times, cell_size = pl.col("times"), pl.col("cell_size")
    items = (
        rows.lazy()
        .group_by("item", "annotator", "label")
        .agg(pl.len().cast(pl.Float64).alias("times"), *map(pl.first, outputs))
        .with_columns(cell_size=times.sum().over("item", "annotator"))
        .with_columns(
            vote=times / cell_size,
            # This label's part of the share of its cell's pairs that differ.
            differing=(times * (cell_size - times) / (cell_size * (cell_size - 1))).fill_nan(0),
        )
        .with_columns(repeats=pl.col("vote") * (cell_size > 1), own_pairs=pl.col("vote") ** 2)
        .group_by("item", "label")
        .agg(pl.sum("vote", "repeats", "differing", "own_pairs"), *map(pl.first, outputs))
        .sort("item", "label")
        .with_columns(share=(pl.col("vote") / pl.sum("vote").over("item")).round(_DECIMALS))
        .group_by("item", maintain_order=True)
        .agg(
            "label",
            "share",
            pl.sum("vote").round().alias("annotators"),
            pl.sum("repeats").round(),
            pl.sum("differing", "own_pairs").round(_DECIMALS),
            *map(pl.first, outputs),
        )
        .collect()
    )
    return Votes(items, classes)


def krippendorff_alpha(votes: Votes) -> float | None:
    """For unordered classes. Only different annotators' votes are paired, never repeats."""
    annotators = votes.items["annotators"].to_numpy()
    pairable = annotators > 1
    given = votes.share * (annotators * pairable)[votes.item]
    by_class = np.bincount(votes.label, given)
    if np.count_nonzero(by_class) < 2:
        return None
    total = by_class.sum()
    observed = annotators[pairable] @ votes.disagreement[pairable]
    expected = (total**2 - (by_class**2).sum()) / (total - 1)
    return float(np.clip(1 - observed / expected, -1, 1).round(10))


def labels_per_item(votes: Votes) -> LabelsPerItem:
    annotators = votes.items["annotators"].to_numpy()
    return LabelsPerItem(mean=annotators.mean(), fewest=annotators.min(), most=annotators.max())


def contest(votes: Votes) -> Contest:
    lead = votes.items.filter(pl.col("annotators") > 1)["share"].list.max()
    return Contest(
        unanimous=(lead == 1).sum(),
        three_quarters=lead.is_between(0.75, 1, closed="left").sum(),
        over_half=lead.is_between(0.5, 0.75, closed="none").sum(),
        no_majority=(lead <= 0.5).sum(),
        one_annotator=votes.items.height - len(lead),
    )
