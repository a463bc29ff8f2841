"""The test of WEAT: how many ways of dividing the target words would show as much association."""

import math
from itertools import chain, combinations

import numpy as np

from app.evidence.intervals import Floats
from app.evidence.report import Figures

MOST_PARTITIONS = 100_000
_CELLS_AT_ONCE = 1_000_000
# Sums of the same numbers in another order differ in their last digits.
_TOLERANCE = 1e-12


class Permutations(Figures):
    p_value: float
    # Whether every partition was tried.
    is_exact: bool
    partitions: int


def permutation_test(x: Floats, y: Floats, random: np.random.Generator) -> Permutations:
    """The statistic sum(x) - sum(y) rises with sum(x), so only the smaller side is summed."""
    if len(x) > len(y):
        x, y = -y, -x
    pooled, size = np.concatenate([x, y]), len(x)
    observed = x.sum() - _TOLERANCE
    if (partitions := math.comb(len(pooled), size)) <= MOST_PARTITIONS:
        chosen = np.fromiter(chain.from_iterable(combinations(pooled.tolist(), size)), np.float64)
        hits = int((chosen.reshape(partitions, size).sum(axis=1) >= observed).sum())
        return Permutations(p_value=hits / partitions, is_exact=True, partitions=partitions)
    hits, step = 0, max(_CELLS_AT_ONCE // len(pooled), 1)
    for done in range(0, MOST_PARTITIONS, step):
        copies = np.tile(pooled, (min(step, MOST_PARTITIONS - done), 1))
        hits += int((random.permuted(copies, axis=1)[:, :size].sum(axis=1) >= observed).sum())
    return Permutations(
        p_value=(hits + 1) / (MOST_PARTITIONS + 1), is_exact=False, partitions=MOST_PARTITIONS
    )
