"""Drawing juries. Each is a row of annotators, with the seats in the order of the sheets."""

from collections.abc import Sequence

import numpy as np

from app.errors import InputError
from app.evidence.jury.arrays import Flags, Floats, Integers
from app.evidence.jury.sheets import Sheet

JURIES = 1001
# Where sheets overlap, one may use up the people whom another needs. Such a jury is drawn again.
_ATTEMPTS = 30


def draw_implicit(label_shares: Floats, seats: int, seed: int) -> Integers:
    """Each seat is drawn by itself, which alone keeps the chances in proportion to the labels."""
    return np.random.default_rng(seed).choice(len(label_shares), (JURIES, seats), p=label_shares)


def draw_juries(sheets: Sequence[Sheet], members: Flags, seed: int) -> Integers:
    """Fill each sheet from its `members`, the narrowest first, with nobody twice in a jury."""
    random = np.random.default_rng(seed)
    owners = np.repeat(np.arange(len(sheets)), [sheet.seats for sheet in sheets])
    order = np.argsort(members.sum(axis=1)[owners], kind="stable")
    complete = np.empty((0, len(owners)), dtype=int)
    for _ in range(_ATTEMPTS):
        juries = np.empty((JURIES, 0), dtype=int)
        for owner in owners[order]:
            juries = _seat_one_more(juries, members[owner], random)
            if len(juries) < JURIES:
                crowded = sheets[owner]
                if not len(juries):
                    break
        else:
            complete = np.concatenate([complete, juries[:, np.argsort(order)]])
        if len(complete) >= JURIES:
            return complete[:JURIES]
    raise InputError(
        f"The sheet “{crowded.name}” cannot be filled: other sheets take too many of the "
        "annotators who match it, and nobody sits twice. Give it or them fewer seats.",
        field="seats",
    )


def _seat_one_more(juries: Integers, is_member: Flags, random: np.random.Generator) -> Integers:
    """Juries that have no member left to seat are dropped."""
    members = np.flatnonzero(is_member)
    rank = np.where(is_member, np.cumsum(is_member) - 1, len(members))
    taken = np.sort(rank[juries], axis=1)
    free = len(members) - (taken < len(members)).sum(axis=1)
    juries, taken = juries[free > 0], taken[free > 0]
    pick = random.integers(free[free > 0])
    # From the position among those who are free, to the position among all members.
    for seated in taken.T:
        pick += pick >= seated
    return np.column_stack([juries, members[pick]])
