"""The smallest change of seats that would turn a verdict."""

from collections.abc import Sequence
from math import isqrt

import numpy as np

from app.evidence.jury.results import Scale
from app.evidence.jury.sheets import MAX_SHEETS


def nearest_crossing(
    seats: Sequence[int], votes: Sequence[float], limits: Sequence[int], scale: Scale
) -> list[int] | None:
    """The seats, with the same total, whose expected vote lies across the threshold.

    They are the nearest by sum of squares, and of equals those that cross furthest. `votes` is
    each sheet's expected vote, and `limits` the most seats that it can fill.
    """
    total = sum(seats)
    starts_above = scale.reaches(float(np.dot(seats, votes)) / total)
    pull = [-vote if starts_above else vote for vote in votes]

    def crosses(summed_pull: float) -> bool:
        mean = (-summed_pull if starts_above else summed_pull) / total
        return scale.reaches(mean) != starts_above

    furthest, left = [0] * len(seats), total
    for sheet in np.argsort(pull)[::-1].tolist():
        furthest[sheet] = min(limits[sheet], left)
        left -= furthest[sheet]
    if not crosses(np.dot(furthest, pull)):
        return None
    # Of very many empty sheets, only those that pull hardest are tried.
    empty = sorted((each for each, given in enumerate(seats) if not given), key=pull.__getitem__)
    untried = set(empty[:-MAX_SHEETS])
    limits = [0 if sheet in untried else limit for sheet, limit in enumerate(limits)]
    enough = sum((after - before) ** 2 for before, after in zip(seats, furthest, strict=True))
    # The search costs more the further it looks, so it looks near first.
    reach = 2
    while True:
        reach = min(4 * reach, enough)
        best, choices = _best_by_distance(seats, pull, limits, reach)
        distance = next((each for each in range(reach + 1) if crosses(best[each])), None)
        if distance is not None:
            return _trace_back(seats, choices, distance)


def _best_by_distance(
    seats: Sequence[int], pull: Sequence[float], limits: Sequence[int], reach: int
) -> tuple[np.ndarray, list[np.ndarray]]:
    """The greatest summed pull at each squared distance, and the seats chosen on the way."""
    total, step = sum(seats), isqrt(reach)
    # By the seats given out so far, and the distance so far.
    best = np.full((total + 1, reach + 1), -np.inf)
    best[0, 0] = 0
    choices = []
    for before, each_seat, limit in zip(seats, pull, limits, strict=True):
        extended = np.full_like(best, -np.inf)
        choice = np.zeros(best.shape, dtype=np.int16)
        for after in range(max(before - step, 0), min(before + step, limit, total) + 1):
            cost = (after - before) ** 2
            candidate = best[: total + 1 - after, : reach + 1 - cost] + after * each_seat
            is_better = candidate > extended[after:, cost:]
            np.copyto(extended[after:, cost:], candidate, where=is_better)
            np.copyto(choice[after:, cost:], after, where=is_better)
        best = extended
        choices.append(choice)
    return best[total], choices


def _trace_back(seats: Sequence[int], choices: list[np.ndarray], distance: int) -> list[int]:
    found, left = [], sum(seats)
    for before, choice in zip(reversed(seats), reversed(choices), strict=True):
        after = int(choice[left, distance])
        found.append(after)
        left, distance = left - after, distance - (after - before) ** 2
    return found[::-1]
