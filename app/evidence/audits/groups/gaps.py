"""How far apart the groups of one attribute are, and what the four-fifths rule says of them."""

from dataclasses import dataclass

import numpy as np

from app.evidence.audits.groups.bounds import least_difference, least_ratio, with_limits
from app.evidence.audits.groups.contrasts import Contrast, clear_contrasts, ordered_pairs
from app.evidence.audits.groups.rates import ERROR_RATES, FAVOURED, FOUR_FIFTHS, RATES, Group
from app.evidence.chance import permutation_p
from app.evidence.intervals import RESAMPLES, SIGNIFICANCE, Floats, Interval, ratio
from app.evidence.report import Figures


class Gap(Figures):
    """Between the groups with the highest and the lowest value of a rate."""

    rate: str
    value: float
    interval: Interval
    highest: str
    lowest: str
    # How often groups that truly shared one rate would come out at least this uneven.
    p_value: float


class Ratio(Gap):
    """The lowest group's share of a favourable outcome, over the highest's."""

    # None where the data show neither.
    passes: bool | None


class Gaps(Figures):
    """A gap is None unless two groups of enough rows have the rate."""

    parity: Gap | None = None
    equalised_odds: Gap | None = None
    false_positive_rate: Gap | None = None
    false_negative_rate: Gap | None = None
    accuracy: Gap | None = None
    # By the outcome that is taken as favourable.
    four_fifths: dict[str, Ratio] = {}
    beyond_chance: list[Contrast] = []


@dataclass(frozen=True)
class Examination:
    """What holds for every attribute of one audit."""

    attributes: int
    # Those that are taken as favourable.
    outcomes: list[str]
    # Not for a model whose answers could be guesses, which are even-handed at no cost.
    may_pass: bool
    random: np.random.Generator


def measure_gaps(groups: dict[str, Group], examination: Examination) -> Gaps:
    clear = [
        contrast
        for rates in (ERROR_RATES, examination.outcomes)
        for rate in rates
        for contrast in clear_contrasts(groups, rate, examination.attributes * len(rates))
    ]
    compared = {
        rate: _Comparison(groups, rate, examination.random)
        for rate in ("selection_rate", "accuracy", *ERROR_RATES, *examination.outcomes)
    }
    compared = {rate: each for rate, each in compared.items() if len(each.names) > 1}
    gaps = {rate: each.gap() for rate, each in compared.items() if rate in RATES}
    ratios = {
        outcome: compared[outcome].four_fifths(clear, examination)
        for outcome in examination.outcomes
        if outcome in compared and compared[outcome].hits.any()
    }
    return Gaps(
        parity=gaps.pop("selection_rate", None),
        equalised_odds=_wider([compared[rate] for rate in ERROR_RATES if rate in compared], gaps),
        **gaps,
        four_fifths=ratios,
        beyond_chance=clear,
    )


def _wider(errors: list[_Comparison], gaps: dict[str, Gap]) -> Gap | None:
    if not errors:
        return None
    interval = np.max([each.range_interval(among=len(errors)) for each in errors], axis=0)
    widest = max((gaps[each.rate] for each in errors), key=lambda gap: gap.value)
    return widest.model_copy(update={"interval": tuple(interval.tolist())})


class _Comparison:
    """One rate, in the groups that have it and enough rows.

    A range is at least as wide as any pair's difference, so the end of its interval that speaks
    of a gap allows for every pair. The other end needs only the truly widest pair to be right.
    """

    def __init__(self, groups: dict[str, Group], rate: str, random: np.random.Generator) -> None:
        self.rate, self.random = rate, random
        cells = np.array([group.cells for group in groups.values()])
        hits, totals = (FAVOURED | RATES)[rate].counts(cells)
        is_compared = (totals > 0) & [not group.is_small for group in groups.values()]
        self.names = [name for name, is_in in zip(groups, is_compared, strict=True) if is_in]
        self.hits, self.totals = hits[is_compared], totals[is_compared]
        self.shares = self.hits / self.totals
        # The small groups' shares too.
        self.all_shares = ratio(hits, totals)
        self.pairs = ordered_pairs(np.arange(len(self.names)))

    def gap(self) -> Gap:
        return Gap(value=np.ptp(self.shares), interval=self.range_interval(), **self._extremes())

    def range_interval(self, among: int = 1) -> Interval:
        at_least = least_difference(*self._each_pair(among * self.pairs.shape[1])).max()
        at_most = -least_difference(*self._each_pair(2)).min()
        return max(float(at_least), 0), float(at_most)

    def four_fifths(self, clear: list[Contrast], examination: Examination) -> Ratio:
        passes = None
        if any(contrast.rate == self.rate for contrast in clear):
            passes = False
        elif examination.may_pass and self._is_clearly_even(examination):
            passes = True
        at_least = least_ratio(*self._each_pair(2)).min()
        widest = least_ratio(*self._each_pair(self.pairs.shape[1])).max()
        return Ratio(
            value=self.shares.min() / self.shares.max(),
            interval=(at_least, 1 / max(widest, 1)),
            passes=passes,
            **self._extremes(),
        )

    def _is_clearly_even(self, examination: Examination) -> bool:
        """A small group can never show a pass, but one that looks short withholds it."""
        among = 2 * examination.attributes * len(examination.outcomes)
        seen = self.all_shares.min() / self.all_shares.max()
        return bool(min(seen, least_ratio(*self._each_pair(among)).min()) >= FOUR_FIFTHS)

    def _each_pair(self, tests: int) -> tuple[Floats, Floats]:
        shares = with_limits(self.hits, self.totals, SIGNIFICANCE / tests)
        return shares[:, self.pairs[0]], shares[:, self.pairs[1]]

    def _extremes(self) -> dict[str, str | float]:
        return {
            "rate": self.rate,
            "highest": self.names[self.shares.argmax()],
            "lowest": self.names[self.shares.argmin()],
            "p_value": self._p_value(),
        }

    def _p_value(self) -> float:
        """The hits are dealt out among the groups at random, and compared by chi-square."""
        hits, totals = self.hits, self.totals
        dealt = self.random.multivariate_hypergeometric(totals, int(hits.sum()), size=RESAMPLES)
        expected = totals * hits.sum() / totals.sum()
        unevenness = ((np.vstack([hits, dealt]) - expected) ** 2 / totals).sum(axis=1)
        return permutation_p(unevenness[0], unevenness[1:])
