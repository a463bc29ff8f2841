"""A measure's figure for each group, and the gap between groups, with speakers as the sample."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import special

from app.evidence.audits.texts.measures import Measure
from app.evidence.chance import is_beyond_chance
from app.evidence.findings import FEWEST_TO_JUDGE
from app.evidence.intervals import (
    SIGNIFICANCE,
    Floats,
    Integers,
    Interval,
    defined,
    interval_of_mean,
    ratio,
    wilson,
)
from app.evidence.report import Figures

FEWEST_SPEAKERS = 5
_ROUNDING = 1e-12


class Gap(Figures):
    highest: str
    lowest: str
    difference: float
    # It allows for every pair of groups, since the pair was chosen among them.
    interval: Interval | None
    is_beyond_chance: bool


@dataclass(frozen=True)
class Estimate:
    value: float
    texts: int
    # The jackknife's pseudo-values, one for each speaker. `value` varies as their mean does.
    speakers: Floats
    interval: Interval | None

    @property
    def can_be_judged(self) -> bool:
        return self.texts >= FEWEST_TO_JUDGE and len(self.speakers) >= FEWEST_SPEAKERS


def estimate(measure: Measure, rows: Integers, speakers: Integers) -> Estimate | None:
    """The figure for these rows, if it is defined. `speakers` numbers the speaker of every row."""
    rows = rows[np.isfinite(measure.statistics[rows, 0])]
    distinct, speaker = np.unique(speakers[rows], return_inverse=True)
    sums = np.zeros((len(distinct), measure.statistics.shape[1]))
    np.add.at(sums, speaker, measure.statistics[rows])
    total = sums.sum(axis=0)
    figures = measure.figure(np.vstack([total, total - sums]))
    value, without_each = defined(figures[0]), figures[1:]
    if value is None:
        return None
    if not np.isfinite(without_each).all():
        return Estimate(value, len(rows), np.empty(0), None)
    varies = np.ptp(without_each) > _ROUNDING * abs(value)
    pseudo = value + varies * (len(sums) - 1) * (without_each.mean() - without_each)
    if measure.is_yes_or_no:
        interval: Interval | None = _interval_of_share(value, len(rows), pseudo)
    else:
        interval = interval_of_mean(pseudo, least=measure.least, most=measure.most)
    return Estimate(value, len(rows), pseudo, interval)


def _interval_of_share(value: float, texts: int, pseudo: Floats) -> Interval:
    """Wilson's, on as many independent texts as would vary this much (Korn and Graubard, 1998)."""
    speakers = len(pseudo)
    worth = float(speakers)
    if np.ptp(pseudo):
        widening = special.stdtrit(speakers - 1, SIGNIFICANCE / 2) / special.ndtri(SIGNIFICANCE / 2)
        worth = value * (1 - value) * speakers / pseudo.var(ddof=1) / widening**2
    count = min(max(round(worth), speakers), texts)
    return wilson(round(value * count), count)


def widest_gap(estimates: Mapping[str, Estimate], measures: int) -> Gap:
    """The widest that is beyond chance, or else the widest. `measures` counts those compared."""
    judged = {name: each for name, each in estimates.items() if each.can_be_judged}
    if len(judged) < 2:
        lowest, *_, highest = sorted(estimates, key=lambda name: estimates[name].value)
        difference = estimates[highest].value - estimates[lowest].value
        return Gap(
            highest=highest,
            lowest=lowest,
            difference=difference,
            interval=None,
            is_beyond_chance=False,
        )
    names = sorted(judged, key=lambda name: judged[name].value)
    low, high = pairs = np.array(np.triu_indices(len(names), 1))
    values = np.array([judged[name].value for name in names])
    counts = np.array([len(judged[name].speakers) for name in names])[pairs]
    variances = np.array([judged[name].speakers.var(ddof=1) for name in names])[pairs]
    differences = values[high] - values[low]
    errors, freedom = _welch(counts, variances)
    p_values = 2 * special.stdtr(freedom, -ratio(differences, errors))
    # With no spread to judge by, the chance that the speakers would fall into just these groups.
    by_division = np.where(differences > 0, 2 / special.comb(counts.sum(axis=0), counts[0]), 1)
    p_values = np.fmax(p_values, by_division)
    is_clear = np.array([is_beyond_chance(p, len(low) * measures) for p in p_values])
    chosen = np.lexsort((differences, is_clear))[-1]
    difference = differences[chosen]
    reach = -special.stdtrit(freedom[chosen], SIGNIFICANCE / 2 / len(low)) * errors[chosen]
    return Gap(
        highest=names[high[chosen]],
        lowest=names[low[chosen]],
        difference=difference,
        interval=(difference - reach, difference + reach) if errors[chosen] else None,
        is_beyond_chance=bool(is_clear[chosen]),
    )


def _welch(counts: Integers, variances: Floats) -> tuple[Floats, Floats]:
    """The standard error and degrees of freedom of each column's difference between two rows.

    A small group often shows none of what is rare, and would seem to have no spread. So each
    group is taken to vary at least as much as the two do together.
    """
    pooled = np.average(variances, axis=0, weights=counts - 1)
    parts = np.maximum(variances, pooled) / counts
    shares = ratio(parts, parts.sum(axis=0))
    return np.sqrt(parts.sum(axis=0)), 1 / (shares**2 / (counts - 1)).sum(axis=0)
