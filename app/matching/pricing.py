"""A start for the solver: each proposal takes its favourites, and those in demand cost more.

Whatever the prices, no assignment with the same loads has a better fit, which is all that the
solver needs. Good prices only leave it less to do.
"""

import numpy as np

from app.matching.problem import Flags, Floats, Integers, Problem

_PRICING_ROUNDS = 60


def first_choices(problem: Problem) -> Flags:
    # Noise below 1 only breaks ties, so that proposals that tie do not all take the same people.
    noise = np.random.default_rng(0).random(problem.fit.shape)
    appeal = np.where(problem.allowed, problem.fit + noise, -np.inf)
    shares = _even_shares(problem)
    prices, pace = np.zeros(len(shares)), np.ptp(problem.fit) / 8
    for _ in range(_PRICING_ROUNDS):
        demand = _favourites(problem, appeal - prices).sum(axis=0)
        prices += pace * np.clip((demand - shares) / (shares + 1), -1, 1)
        pace *= 0.9
    return _favourites(problem, appeal - prices.round())


def _even_shares(problem: Problem) -> Integers:
    """What each reviewer would be given if anyone could review anything."""
    most = np.minimum(problem.room, problem.allowed.sum(axis=0))
    reviewer, step = np.nonzero(np.arange(most.max()) < most[:, None])
    lightest = np.argsort(problem.load[reviewer] + step)[: problem.places.sum()]
    return np.bincount(reviewer[lightest], minlength=len(most))


def _favourites(problem: Problem, appeal: Floats) -> Flags:
    """The best of each missing discipline compete for the reserved places, and all for the rest."""
    leaders = np.zeros(appeal.shape, bool)
    if problem.reserved.any():
        for discipline in np.unique(problem.discipline):
            members = np.flatnonzero(problem.discipline == discipline)
            leader = members[appeal[:, members].argmax(axis=1)]
            leaders[np.arange(len(appeal)), leader] = problem.lacks[:, discipline]
        leaders = _best(np.where(leaders, appeal, -np.inf), problem.reserved)
    return leaders | _best(np.where(leaders, -np.inf, appeal), problem.places - problem.reserved)


def _best(scores: Floats, counts: Integers) -> Flags:
    """The highest few of each row, which are struck out of `scores`."""
    chosen, rows = np.zeros(scores.shape, bool), np.arange(len(scores))
    for turn in range(counts.max()):
        best = scores.argmax(axis=1)
        chosen[rows, best] |= (turn < counts) & np.isfinite(scores[rows, best])
        scores[rows, best] = -np.inf
    return chosen
