"""How small the difference or the ratio of two shares could truly be.

Exact limits for each share are combined by MOVER (Donner and Zou, 2012). Unlike resampling, that
holds for a few rows, for a rate of 0, and far enough into the tail for many comparisons.
"""

import numpy as np
from scipy import special

from app.evidence.intervals import Floats, Integers, ratio


def with_limits(hits: Integers, totals: Integers, risk: float) -> Floats:
    """Three rows: the shares, and Clopper and Pearson's limits, each wrong with that risk."""
    misses = totals - hits
    low = np.where(hits > 0, special.betaincinv(hits, misses + 1, risk), 0)
    high = np.where(misses > 0, special.betaincinv(hits + 1, misses, 1 - risk), 1)
    return np.array([hits / totals, low, high])


def least_difference(first: Floats, second: Floats) -> Floats:
    """The lower limit of the first share less the second. Both are as `with_limits` gives them."""
    (one, low, _), (other, _, high) = first, second
    return np.asarray(one - other - np.hypot(one - low, high - other))


def least_ratio(first: Floats, second: Floats) -> Floats:
    """The factor on the second share at which `least_difference` comes to 0."""
    (one, low, _), (other, _, high) = first, second
    top, bottom = low * (2 * one - low), high * (2 * other - high)
    root = np.sqrt(np.maximum((one * other) ** 2 - top * bottom, 0))
    return np.nan_to_num(ratio(top, one * other + root))
