"""How the members of each sheet would vote on average. Every verdict is a sum of these."""

from dataclasses import dataclass

import numpy as np

from app.evidence.jury.arrays import Flags, Floats, Integers, logistic

# The rows that follow the sheets': all annotators alike, and in proportion to their labels.
EVERYONE, IMPLICIT = -2, -1
# So many, evenly spaced from the mildest to the harshest, stand in for a larger group.
_MOST_HEARD = 1_000
_VOTES_AT_ONCE = 500_000


@dataclass(frozen=True)
class Averages:
    # Rows by texts: the members' mean vote, from 0 to 1, and its variance among them.
    means: Floats
    variances: Floats

    @classmethod
    def of(cls, scores: Floats, coefficients: Floats, weights: Floats) -> Averages:
        heard = weights.any(axis=0)
        coefficients, weights = coefficients[heard], weights[:, heard]
        means, squares = np.empty((2, len(weights), len(scores)))
        at_once = 1 + _VOTES_AT_ONCE // len(coefficients)
        for start in range(0, len(scores), at_once):
            part = slice(start, start + at_once)
            votes = logistic(coefficients @ scores[part].T)
            means[:, part], squares[:, part] = weights @ votes, weights @ votes**2
        return cls(means, np.maximum(squares - means**2, 0))

    def on(self, texts: Integers) -> Averages:
        return Averages(self.means[:, texts], self.variances[:, texts])


def weights_of(members: Flags, label_shares: Floats) -> Floats:
    """Rows by annotators, who are in the order of their biases."""
    rows = [*members, np.ones(len(label_shares)), label_shares]
    return np.array([_thinned(row / row.sum()) for row in rows], dtype=np.float32)


def _thinned(shares: Floats) -> Floats:
    if np.count_nonzero(shares) <= _MOST_HEARD:
        return shares
    heard = np.searchsorted(shares.cumsum(), (np.arange(_MOST_HEARD) + 0.5) / _MOST_HEARD)
    return np.bincount(heard, minlength=len(shares)) / _MOST_HEARD
