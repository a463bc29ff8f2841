from itertools import combinations, product

import numpy as np
import pytest
from scipy.optimize import linprog

from app.matching.problem import Problem
from app.matching.solver import solve


def random_problem(seed, proposals, reviewers):
    random = np.random.default_rng(seed)
    disciplines, spread = random.integers(1, 4), random.choice([1, 2, 1000])
    places = random.integers(0, 4, proposals)
    return Problem(
        fit=random.integers(-spread, spread, (proposals, reviewers)),
        allowed=random.random((proposals, reviewers)) < random.choice([0.5, 0.9]),
        places=places,
        reserved=random.integers(0, places + 1),
        lacks=random.random((proposals, disciplines)) < 0.8,
        discipline=random.integers(disciplines, size=reviewers),
        load=random.integers(0, 3, reviewers),
        room=random.integers(0, random.choice([3, 2 * proposals]), reviewers),
    )


def is_possible(problem, proposal, team):
    gained = {each for each in problem.discipline[list(team)] if problem.lacks[proposal, each]}
    return (
        problem.allowed[proposal, list(team)].all()
        and len(team) <= problem.places[proposal]
        and len(team) - len(gained) <= problem.places[proposal] - problem.reserved[proposal]
    )


def merit_of(problem, teams):
    """Greater is better, and None is past someone's room."""
    given = [sum(reviewer in team for team in teams) for reviewer in range(len(problem.load))]
    if any(problem.room < given):
        return None
    fit = sum(problem.fit[proposal, each] for proposal, team in enumerate(teams) for each in team)
    return sum(given), -((problem.load + given) ** 2).sum(), fit


def solved(problem):
    teams = [[] for _ in problem.places]
    for proposal, reviewer in solve(problem):
        teams[proposal].append(reviewer)
    assert all(is_possible(problem, proposal, team) for proposal, team in enumerate(teams))
    return merit_of(problem, teams)


@pytest.mark.parametrize(("proposals", "reviewers"), [(1, 6), (2, 5), (3, 4), (5, 3)])
def test_it_equals_brute_force(proposals, reviewers):
    teams = [team for size in range(4) for team in combinations(range(reviewers), size)]
    for seed in range(150):
        problem = random_problem(seed, proposals, reviewers)
        options = [
            [team for team in teams if is_possible(problem, proposal, team)]
            for proposal in range(proposals)
        ]
        best = max(filter(None, (merit_of(problem, each) for each in product(*options))))
        assert solved(problem) == best, seed


def by_linear_programme(problem):
    """The variables are the pairs, the steps up in each load, and the disciplines gained."""
    proposals, reviewers = problem.fit.shape
    disciplines = problem.lacks.shape[1]
    per_proposal = np.kron(np.eye(proposals), np.ones(reviewers))
    per_reviewer = np.kron(np.ones(proposals), np.eye(reviewers))
    per_discipline = np.kron(np.eye(proposals), np.eye(disciplines)[problem.discipline].T)
    gains = np.kron(np.eye(proposals), np.ones(disciplines))
    blocks = [
        (per_proposal, 0 * per_proposal, 0 * gains),
        (per_reviewer, -per_reviewer, np.zeros((reviewers, problem.lacks.size))),
        (per_proposal, 0 * per_proposal, -gains),
        (-per_discipline, 0 * per_discipline, np.eye(problem.lacks.size)),
    ]
    spare = problem.places - problem.reserved
    limits = [problem.places, np.zeros(reviewers), spare, np.zeros(problem.lacks.size)]
    steps = np.arange(proposals)[:, None]
    costs = [-problem.fit - 1e8, (problem.load + steps) * 1e5, 0 * problem.lacks]
    upper = np.concatenate([problem.allowed, steps < problem.room, problem.lacks], axis=None)
    result = linprog(
        np.concatenate(costs, axis=None),
        np.vstack([np.hstack(row) for row in blocks]),
        np.concatenate(limits),
        bounds=[(0, int(each)) for each in upper],
    )
    chosen = result.x[: problem.fit.size].reshape(problem.fit.shape) > 0.5
    return merit_of(problem, [np.flatnonzero(row) for row in chosen])


def test_it_equals_a_linear_programme_where_brute_force_cannot_go():
    for seed in range(60):
        problem = random_problem(seed, 30, 12)
        assert solved(problem) == by_linear_programme(problem), seed
