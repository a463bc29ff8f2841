"""The best assignment of reviewers to proposals.

In this order, it fills as many places as can be filled, makes loads as even as they can be (the
least sum of squares), and has the greatest total fit. That is a flow of least cost. It is found by
passing work along shortest chains of reviewers, each handing one proposal to the next, until no
chain helps. The graph has a node per reviewer and none per proposal, which is what makes it quick.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from app.matching.pricing import first_choices
from app.matching.problem import Floats, Problem


def solve(problem: Problem) -> list[tuple[int, int]]:
    """The new pairs, as positions of a proposal and a reviewer."""
    if not problem.allowed.any():
        return []
    exchange = _Exchange(problem)
    while chain := _best_chain(exchange.costs, *exchange.margins()):
        exchange.pass_along(chain)
    return [(proposal, reviewer) for proposal, reviewer in np.argwhere(exchange.chosen).tolist()]


class _Exchange:
    """An assignment, with the least fit that is lost when one reviewer hands work to another.

    One more node, after the reviewers, is nobody: it holds the places that are empty.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.chosen = first_choices(problem)
        self.given = self.chosen.sum(axis=0)
        self.nobody = len(problem.load)
        # How many of each discipline each proposal has been given.
        self.mix = np.zeros(problem.lacks.shape, int)
        proposals, reviewers = np.nonzero(self.chosen)
        np.add.at(self.mix, (proposals, problem.discipline[reviewers]), 1)
        # The fit of each pair that could still be made.
        self.offers = np.where(problem.allowed & ~self.chosen, problem.fit, -np.inf)
        # A chain meets each reviewer once, so no gain in fit can pay for one step in load.
        self.step_cost = 2.0 * (np.abs(problem.fit).max() + 1) * (self.nobody + 1)
        self.empty_level = problem.load.max() + len(problem.places) + 1
        self.costs = np.full((self.nobody + 1, self.nobody + 1), np.inf)
        # The proposal that each of those costs is for.
        self.handed = np.zeros(self.costs.shape, int)
        for giver in range(self.nobody + 1):
            self._reckon(giver)

    def margins(self) -> tuple[Floats, Floats]:
        """What each saves by giving up one proposal, and what it costs them to take one more."""

        def cost_of_last(count: NDArray[np.int64]) -> Floats:
            # An empty place is worse than any load, and better than a load past someone's room.
            has_room = count <= self.problem.room
            levels = np.where(has_room, self.problem.load + count, self.empty_level + 1)
            return np.append(levels * self.step_cost, self.empty_level * self.step_cost)

        return cost_of_last(self.given), cost_of_last(self.given + 1)

    def pass_along(self, chain: list[int]) -> None:
        changed = {*chain}
        for giver, taker in pairwise(chain):
            proposal = self.handed[giver, taker]
            self._set(proposal, giver, False)
            self._set(proposal, taker, True)
            changed.update(np.flatnonzero(self.chosen[proposal]).tolist())
            if self.chosen[proposal].sum() < self.problem.places[proposal]:
                changed.add(self.nobody)
        for giver in changed:
            self._reckon(giver)

    def _set(self, proposal: int, reviewer: int, is_chosen: bool) -> None:
        if reviewer == self.nobody:
            return
        self.chosen[proposal, reviewer] = is_chosen
        self.offers[proposal, reviewer] = (
            -np.inf if is_chosen else self.problem.fit[proposal, reviewer]
        )
        self.given[reviewer] += 1 if is_chosen else -1
        self.mix[proposal, self.problem.discipline[reviewer]] += 1 if is_chosen else -1

    def _reckon(self, giver: int) -> None:
        problem = self.problem
        if giver == self.nobody:
            held = np.flatnonzero(self.mix.sum(axis=1) < problem.places)
            mix, fit = self.mix[held], np.zeros(len(held), int)
        else:
            held = np.flatnonzero(self.chosen[:, giver])
            mix, fit = self.mix[held], problem.fit[held, giver]
            mix[:, problem.discipline[giver]] -= 1
        if not len(held):
            self.costs[giver] = np.inf
            return
        losses = np.column_stack([fit[:, None] - self.offers[held], fit])
        if (reserved := problem.reserved[held]).any():
            # Once the places that are not reserved are used up, only a new discipline will do.
            lacks = problem.lacks[held]
            repeats = mix.sum(axis=1) - (lacks & (mix > 0)).sum(axis=1)
            is_used_up = repeats >= problem.places[held] - reserved
            barred = is_used_up[:, None] & (~lacks | (mix > 0))
            losses[:, :-1][barred[:, problem.discipline]] = np.inf
        self.costs[giver], self.handed[giver] = losses.min(axis=0), held[losses.argmin(axis=0)]


def _best_chain(costs: Floats, saved: Floats, added: Floats) -> list[int]:
    """The chain that helps most, from giver to last taker, or none.

    Bellman and Ford's method finds, of equal chains, the one with the fewest links. Only that one
    is sure to be possible when two of its links hand on the same proposal.
    """
    nodes = np.arange(len(costs))
    distance, before, improved = -saved, np.full(len(costs), -1), nodes
    while len(improved):
        through = distance[improved, None] + costs[improved]
        nearest = through.argmin(axis=0)
        shortest = through[nearest, nodes]
        is_shorter = shortest < distance
        distance = np.minimum(distance, shortest)
        before[is_shorter] = improved[nearest[is_shorter]]
        improved = nodes[is_shorter]
    chain = [int(np.argmin(distance + added))]
    if distance[chain[0]] + added[chain[0]] >= 0:
        return []
    while before[chain[-1]] >= 0:
        chain.append(int(before[chain[-1]]))
    return chain[::-1]
