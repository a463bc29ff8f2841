"""Tests against chance. A sentence that asserts a difference, a failure or an effect needs one."""

import numpy as np
from scipy import special

from app.evidence.intervals import SIGNIFICANCE, Floats

# Statistics that are equal in theory may differ in their last digits.
_ROUNDING = 1e-9


def permutation_p(observed: float, by_chance: Floats) -> float:
    """How often chance gives a statistic at least this large, counting the observed one too."""
    return float((1 + np.count_nonzero(by_chance >= observed - _ROUNDING)) / (1 + len(by_chance)))


def p_of_mean(values: Floats) -> float:
    """Student's two-sided test that the true mean is 0. Give it one value for each sampled unit."""
    if len(values) < 2 or not values.any():
        return 1.0
    if not (error := values.std(ddof=1) / np.sqrt(len(values))):
        # With no spread to judge by, only the signs speak.
        return float(0.5 ** (len(values) - 1))
    return float(2 * special.stdtr(len(values) - 1, -abs(values.mean()) / error))


def is_beyond_chance(p_value: float | None, among: int = 1) -> bool:
    """`among` counts the comparisons that the sentence could have spoken of (Bonferroni)."""
    return p_value is not None and p_value * among <= SIGNIFICANCE
