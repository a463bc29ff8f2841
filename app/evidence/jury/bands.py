"""The band in which a real jury's vote would fall, going by the model's misses on unseen texts.

Votes run from 0 to 1 here. Misses are largest in the middle of the scale, so a variance is kept
as a multiple of `vote * (1 - vote)`.
"""

import numpy as np
lazy from scipy.stats import betabinom

from app.evidence.intervals import SIGNIFICANCE
from app.evidence.jury.arrays import Floats

_MOST_STEPS = 100
_EDGE = 1e-4


def band(votes: Floats, variances: Floats, steps: int) -> tuple[Floats, Floats]:
    """The middle 95% of a beta-binomial, which is as skewed and as coarse as real votes are.

    A real vote moves in `steps` steps: those between the scale's labels, times the seats.
    """
    steps = min(steps, _MOST_STEPS)
    means = np.clip(votes, _EDGE, 1 - _EDGE)[:, None]
    excess = steps * variances[:, None] / (means * (1 - means)) - 1
    size = 1 / np.clip(excess / max(steps - 1, 1), _EDGE, 1 - _EDGE) - 1
    chances = betabinom.pmf(np.arange(steps), steps, means * size, (1 - means) * size)
    up_to = chances.cumsum(axis=1)
    low, high = (
        (up_to < level).sum(axis=1) / steps for level in (SIGNIFICANCE / 2, 1 - SIGNIFICANCE / 2)
    )
    return np.minimum(low, votes), np.maximum(high, votes)
