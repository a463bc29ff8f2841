"""Which groups differ by more than chance would explain. Every claim of a gap rests on this."""

import numpy as np

from app.evidence.audits.groups.bounds import least_difference, with_limits
from app.evidence.audits.groups.rates import FAVOURED, FOUR_FIFTHS, RATES, Group
from app.evidence.intervals import SIGNIFICANCE, Integers
from app.evidence.report import Figures


class Contrast(Figures):
    """An error rate that differs, or an outcome whose ratio is under four-fifths."""

    rate: str
    # None stands for all the other groups together, against which a small group is set.
    higher: str | None
    lower: str | None
    higher_share: float
    lower_share: float
    # By how much it is clear of chance, as a share.
    margin: float

    @property
    def small_group(self) -> str | None:
        return None if self.higher and self.lower else self.higher or self.lower


def ordered_pairs(members: Integers) -> Integers:
    """Two rows, with a column for each member and each other member."""
    return members[np.argwhere(~np.eye(len(members), dtype=bool)).T]


def clear_contrasts(groups: dict[str, Group], rate: str, among: int) -> list[Contrast]:
    """The clearest pair of large groups, and each small group that stands out from the rest.

    `among` counts the rates and attributes that are examined. Bonferroni's correction covers
    those, and every pair of groups.
    """
    cells = np.array([group.cells for group in groups.values()])
    hits, totals = (FAVOURED | RATES)[rate].counts(cells)
    is_small = np.array([group.is_small for group in groups.values()])
    can_differ = (totals > 0) & (totals < totals.sum())
    large, small = np.flatnonzero(can_differ & ~is_small), np.flatnonzero(can_differ & is_small)

    # After the groups come the rests: for each small group, all the others together.
    names = [*groups, *[None] * len(small)]
    hits, totals = (np.append(each, each.sum() - each[small]) for each in (hits, totals))
    rests = np.arange(len(groups), len(names))
    against_rest = np.hstack([[small, rests], [rests, small]])
    families = [pairs for pairs in (ordered_pairs(large), against_rest) if pairs.size]

    found = []
    for pairs in families:
        higher, lower = pairs
        risk = SIGNIFICANCE / (among * len(families) * len(higher))
        shares = with_limits(hits, np.maximum(totals, 1), risk)
        factor = FOUR_FIFTHS if rate in FAVOURED else 1
        margins = least_difference(factor * shares[:, higher], shares[:, lower])
        clearest = np.argsort(-margins, kind="stable")[: None if pairs is against_rest else 1]
        found += [
            Contrast(
                rate=rate,
                higher=names[higher[pair]],
                lower=names[lower[pair]],
                higher_share=shares[0, higher[pair]],
                lower_share=shares[0, lower[pair]],
                margin=margins[pair],
            )
            for pair in clearest
            if margins[pair] > 0
        ]
    return found
