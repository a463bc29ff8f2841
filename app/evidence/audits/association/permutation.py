"""The test of WEAT: how many ways of dividing the target words would show as much association."""

import math
from itertools import chain, combinations

import numpy as np
from scipy import special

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


def permutation_test(
    x: Floats, y: Floats, random: np.random.Generator, most: int = MOST_PARTITIONS
) -> Permutations:
    """The statistic sum(x) - sum(y) rises with sum(x), so only the smaller side is summed."""
    if len(x) > len(y):
        x, y = -y, -x
    pooled, size = np.concatenate([x, y]), len(x)
    observed = x.sum() - _TOLERANCE
    if (partitions := math.comb(len(pooled), size)) <= most:
        chosen = np.fromiter(chain.from_iterable(combinations(pooled.tolist(), size)), np.float64)
        hits = int((chosen.reshape(partitions, size).sum(axis=1) >= observed).sum())
        return Permutations(p_value=hits / partitions, is_exact=True, partitions=partitions)
    hits, step = 0, max(_CELLS_AT_ONCE // len(pooled), 1)
    for done in range(0, most, step):
        copies = np.tile(pooled, (min(step, most - done), 1))
        hits += int((random.permuted(copies, axis=1)[:, :size].sum(axis=1) >= observed).sum())
    return Permutations(p_value=(hits + 1) / (most + 1), is_exact=False, partitions=most)


def two_sided(one_sided: float, x: Floats, y: Floats) -> float:
    """From the p-value in the direction seen. Exchanging two sets must not hide a lean."""
    p_value = min(2 * one_sided, 1)
    fewest = min(len(x), len(y))
    if len(x) == len(y) or fewest < 2:
        return p_value
    # Permuting finds a difference too readily if the smaller set varies more. Welch's t does not.
    error = math.sqrt(sum(each.var(ddof=1) / len(each) for each in (x, y)))
    t = abs(x.mean() - y.mean()) / error if error else math.inf
    return max(p_value, float(2 * special.stdtr(fewest - 1, -t)))
