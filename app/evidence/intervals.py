"""The 95% intervals that the computed kinds share."""

import math
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Interval = tuple[float, float]

RESAMPLES = 1000
SIGNIFICANCE = 0.05
# Resampling fewer than this understates how far a figure could move.
FEWEST_TO_JUDGE = 10
_Z = NormalDist().inv_cdf(1 - SIGNIFICANCE / 2)


def wilson(hits: int, total: int) -> Interval:
    centre = (hits + _Z**2 / 2) / (total + _Z**2)
    reach = _Z * math.sqrt(hits * (total - hits) / total + _Z**2 / 4) / (total + _Z**2)
    return max(centre - reach, 0.0), min(centre + reach, 1.0)


def percentiles(draws: Floats) -> Interval | None:
    """The middle of the draws in which the figure is defined."""
    defined = draws[np.isfinite(draws)]
    if not len(defined):
        return None
    low, high = np.quantile(defined, [SIGNIFICANCE / 2, 1 - SIGNIFICANCE / 2])
    return float(low), float(high)


def ratio(top: Floats | Integers, bottom: Floats | Integers) -> Floats:
    """NaN where there is nothing to divide by. `defined` keeps that out of reports."""
    quotients = np.full(np.broadcast_shapes(np.shape(top), np.shape(bottom)), np.nan)
    np.divide(top, bottom, out=quotients, where=bottom != 0)
    return quotients


def defined(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def resampled_sums(rows: Floats, random: np.random.Generator) -> Floats:
    """For each resample of the rows, the sum of each column."""
    count = len(rows)
    times_drawn = (
        np.bincount(random.integers(count, size=count), minlength=count) for _ in range(RESAMPLES)
    )
    return np.array([times @ rows for times in times_drawn])


def interval_of_mean(values: Floats, random: np.random.Generator) -> Interval | None:
    """One value has no spread to resample, and so no interval."""
    return percentiles(resampled_sums(values, random) / len(values)) if len(values) > 1 else None


def is_clearly_not_zero(interval: Interval | None, resampled: int) -> bool:
    if interval is None or resampled < FEWEST_TO_JUDGE:
        return False
    return not interval[0] <= 0 <= interval[1]
