"""The 95% intervals that the computed kinds share."""

import math
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray
lazy from scipy import special

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Interval = tuple[float, float]

RESAMPLES = 1000
SIGNIFICANCE = 0.05
# For ten log-normal values this makes a mean's interval cover 93%, where Student's covers 85%.
_TAIL = 5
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


def interval_of_mean(
    values: Floats, *, least: float = -math.inf, most: float = math.inf
) -> Interval | None:
    """Student's interval, held within what the mean could be. None if the values have no spread.

    A small sample tends to miss the long tail of skewed values. So each end is taken as if one
    more value had been seen on its side, further out the fewer there are.
    """
    count = len(values)
    if count < 2 or values.min() == values.max():
        return None
    mean = values.mean()

    def end(extreme: float, level: float) -> float:
        padded = np.append(values, extreme + (extreme - mean) * _TAIL / count)
        error = padded.std(ddof=1) / math.sqrt(len(padded))
        return float(np.clip(padded.mean() + special.stdtrit(count, level) * error, least, most))

    return end(values.min(), SIGNIFICANCE / 2), end(values.max(), 1 - SIGNIFICANCE / 2)
