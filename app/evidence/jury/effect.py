"""How many verdicts a composition changes, beside what random groups of annotators would."""

from collections.abc import Sequence

import numpy as np

from app.evidence.intervals import SIGNIFICANCE
from app.evidence.jury.arrays import Floats, Integers
from app.evidence.jury.averages import EVERYONE, IMPLICIT
from app.evidence.jury.results import Chance
from app.evidence.jury.seated import Jury
from app.evidence.jury.stored import Doubt, JurorModel

_ITEMS_AT_ONCE = 5_000
_ENDS = SIGNIFICANCE / 2, 1 - SIGNIFICANCE / 2


def against_chance(
    model: JurorModel, doubt: Doubt, juries: Sequence[Jury], changed: int, seed: int
) -> Chance:
    """A shuffle shows how far from everyone a jury of random groups lands.

    Added to everyone's vote, that gap gives what chance would change. Taken from this jury's, it
    gives what other annotators from the same groups would.
    """
    by_chance, with_others = np.zeros((2, len(doubt.gaps)), dtype=int)
    for position, jury in enumerate(juries):
        if jury.rows == [IMPLICIT]:
            continue
        gaps, errors = (
            np.einsum("r,brs->bs", jury.shares, each[:, jury.rows])
            for each in (doubt.gaps, doubt.errors)
        )
        heard, scale = np.flatnonzero(model.juries == position), jury.scale
        for items in np.array_split(heard, 1 + len(heard) // _ITEMS_AT_ONCE):
            averages = model.averages.on(items)
            everyone, implicit = scale.vote(averages.means[[EVERYONE, IMPLICIT]])
            moves = model.scores[items].T * (scale.span * _slopes(model, items))
            before, chosen = scale.reaches(implicit), jury.votes(averages)
            by_chance += (scale.reaches(everyone + gaps @ moves) != before).sum(axis=1)
            with_others += (scale.reaches(chosen - errors @ moves) != before).sum(axis=1)
    fewest, most = np.quantile(by_chance, _ENDS, method="inverted_cdf").tolist()
    # Which items lie near the threshold is luck twice: in the sample, and in the model's misses.
    total = len(model.items)
    shares = np.random.default_rng(seed).beta((with_others + 1) / 2, (total - with_others + 1) / 2)
    low, high = np.quantile(shares, _ENDS).tolist()
    share, is_beyond = changed / total, changed > most
    return Chance(
        changed=(fewest, most),
        is_exceeded=is_beyond,
        interval=(min(low, share) if is_beyond else 0, max(high, share)),
    )


def _slopes(model: JurorModel, items: Integers) -> Floats:
    """How far votes on each item move with log-odds: the ratio of their spreads over annotators."""
    scores, averages = model.scores[items], model.averages.on(items)
    of_odds = np.einsum("is,st,it->i", scores, np.cov(model.coefficients.T, ddof=0), scores)
    means, of_votes = averages.means[EVERYONE], averages.variances[EVERYONE]
    # Where annotators hardly differ, this tends to the slope of the logistic curve.
    least = 1e-3
    return np.asarray(np.sqrt((of_votes + least * (means * (1 - means)) ** 2) / (of_odds + least)))
