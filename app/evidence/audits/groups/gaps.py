"""How far apart the groups of one attribute are, and whether chance could explain it."""

from fractions import Fraction

import numpy as np

from app.evidence.audits.groups.rates import FN, RATES, TN, Group, Rate
from app.evidence.intervals import RESAMPLES, Floats, Integers, Interval, percentiles, ratio
from app.evidence.report import Figures

FOUR_FIFTHS = Fraction(4, 5)
_FAVOURED = {"positive": RATES["selection_rate"], "negative": Rate((TN, FN))}
_ERROR_RATES = ("false_positive_rate", "false_negative_rate")
_ROUNDING = 1e-9


class Gap(Figures):
    """Between the groups with the highest and the lowest value of a rate."""

    rate: str
    value: float
    interval: Interval | None
    highest: str
    lowest: str
    # How often groups that truly shared one rate would come out at least this uneven.
    p_value: float


class Ratio(Gap):
    """The lowest group's share of a favourable outcome, over the highest's."""

    passes: bool


class Gaps(Figures):
    """A gap is None unless two groups of enough rows have the rate."""

    parity: Gap | None = None
    equalised_odds: Gap | None = None
    false_positive_rate: Gap | None = None
    false_negative_rate: Gap | None = None
    accuracy: Gap | None = None
    # By the outcome that is taken as favourable.
    four_fifths: dict[str, Ratio] = {}


def measure_gaps(
    groups: dict[str, Group], favourable: str | None, random: np.random.Generator
) -> Gaps:
    compared = {name: group.cells for name, group in groups.items() if not group.is_small}
    if len(compared) < 2:
        return Gaps()
    comparison = _Comparison(list(compared), np.array(list(compared.values())), random)
    errors = {name: comparison.gap(name) for name in _ERROR_RATES}
    outcomes = [favourable] if favourable else _FAVOURED
    return Gaps(
        parity=comparison.gap("selection_rate"),
        equalised_odds=comparison.larger([gap for gap in errors.values() if gap]),
        **errors,
        accuracy=comparison.gap("accuracy"),
        four_fifths={name: found for name in outcomes if (found := comparison.four_fifths(name))},
    )


class _Comparison:
    def __init__(self, names: list[str], cells: Integers, random: np.random.Generator) -> None:
        self.names, self.cells, self.random = names, cells, random
        sizes = cells.sum(axis=1)
        # Each group keeps its size, so no resample can miss one.
        self.draws = random.multinomial(sizes, cells / sizes[:, None], (RESAMPLES, len(sizes)))

    def gap(self, name: str) -> Gap | None:
        rates = ratio(*RATES[name].counts(self.cells))
        if np.isfinite(rates).sum() < 2:
            return None
        return Gap(
            rate=name,
            value=np.nanmax(rates) - np.nanmin(rates),
            interval=percentiles(self._drawn_gaps(name)),
            highest=self.names[np.nanargmax(rates)],
            lowest=self.names[np.nanargmin(rates)],
            p_value=self._p_value(RATES[name]),
        )

    def larger(self, gaps: list[Gap]) -> Gap | None:
        if not gaps:
            return None
        drawn = np.fmax.reduce([self._drawn_gaps(gap.rate) for gap in gaps])
        largest = max(gaps, key=lambda gap: gap.value)
        return largest.model_copy(update={"interval": percentiles(drawn)})

    def four_fifths(self, outcome: str) -> Ratio | None:
        rate = _FAVOURED[outcome]
        shares = [Fraction(*map(int, rate.counts(cells))) for cells in self.cells]
        lowest, highest = min(shares), max(shares)
        if not highest:
            return None
        drawn = ratio(*rate.counts(self.draws))
        return Ratio(
            rate=outcome,
            value=float(lowest / highest),
            interval=percentiles(ratio(drawn.min(axis=1), drawn.max(axis=1))),
            highest=self.names[shares.index(highest)],
            lowest=self.names[shares.index(lowest)],
            p_value=self._p_value(rate),
            passes=lowest / highest >= FOUR_FIFTHS,
        )

    def _drawn_gaps(self, name: str) -> Floats:
        rates = ratio(*RATES[name].counts(self.draws))
        gaps = np.fmax.reduce(rates, axis=1) - np.fmin.reduce(rates, axis=1)
        return np.where(np.isfinite(rates).sum(axis=1) > 1, gaps, np.nan)

    def _p_value(self, rate: Rate) -> float:
        """A gap is never below 0, so its interval cannot say whether it is chance. This can.

        The hits are dealt out among the groups at random, and compared by chi-square.
        """
        hits, totals = rate.counts(self.cells)
        hits, totals = hits[totals > 0], totals[totals > 0]
        dealt = self.random.multivariate_hypergeometric(totals, int(hits.sum()), size=RESAMPLES)
        expected = totals * hits.sum() / totals.sum()
        unevenness = ((np.vstack([hits, dealt]) - expected) ** 2 / totals).sum(axis=1)
        return float((unevenness >= unevenness[0] - _ROUNDING).mean())
