"""The preview of an automatic assignment. It changes nothing."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import sqlalchemy as sa

from app.matching.fit import BEST_FIT, measure_fit
from app.matching.problem import Integers, Problem
from app.matching.solver import solve
from app.models.accounts import User
from app.models.proposals import Proposal
from app.models.staffing import Declaration, Duty, Preference
from app.services.database import db
from app.workflow.staffing.matching.pool import Obstacle, Pool, Vacancy, Wishes, load_pool

# What a person says of a proposal counts for as much as the best match of words.
_WORTH = {Preference.KEEN: BEST_FIT, Preference.RELUCTANT: -BEST_FIT}
_SAID = {Preference.KEEN: "keen", Preference.RELUCTANT: "would rather not"}
_WORDS_SHOWN = 3


@dataclass(frozen=True)
class Pick:
    user_id: int
    name: str
    discipline: str
    preference: Preference | None
    shared_words: list[str]

    @property
    def grounds(self) -> str:
        said = [_SAID[self.preference]] if self.preference else []
        matched = [f"knows {', '.join(self.shared_words)}"] if self.shared_words else []
        return " · ".join(said + matched) or "no match of expertise"


@dataclass
class Staffed:
    vacancy: Vacancy
    picks: list[Pick] = field(default_factory=list)
    # Where places stay open: how many of the reviewers each obstacle keeps out.
    obstacles: Counter[Obstacle] = field(default_factory=Counter)

    @property
    def unfilled(self) -> int:
        return self.vacancy.places - len(self.picks)


@dataclass(frozen=True)
class Plan:
    pool: Pool
    proposals: list[Staffed]
    # By the id of the reviewer.
    given: Counter[int]

    @property
    def pairs(self) -> list[tuple[int, int]]:
        """The number of each proposal, with the id of someone to assign to it."""
        return [
            (each.vacancy.access.proposal.id, pick.user_id)
            for each in self.proposals
            for pick in each.picks
        ]


def plan_assignments(actor: User, round_id: int, duty: Duty, wishes: Wishes) -> Plan:
    pool = load_pool(actor, round_id, duty, wishes)
    staffed = [Staffed(vacancy) for vacancy in pool.vacancies]
    if not (pool.vacancies and pool.reviewers):
        return Plan(pool, staffed, Counter())
    proposals = [vacancy.access.proposal for vacancy in pool.vacancies]
    fit = measure_fit(
        [f"{each.title} {each.abstract}" for each in proposals],
        [each.user.expertise for each in pool.reviewers],
    )
    people = [(each.user_id, each.user.name, each.discipline) for each in pool.reviewers]
    preferences = _preferences(pool)
    scores = fit.scores.copy()
    for pair, preference in preferences.items():
        scores[pair] += _WORTH[preference]
    problem = _problem(pool, scores, wishes)
    for row, column in solve(problem):
        words = fit.shared_words(row, column)[:_WORDS_SHOWN]
        staffed[row].picks.append(Pick(*people[column], preferences.get((row, column)), words))
    given = Counter(pick.user_id for each in staffed for pick in each.picks)
    room = {user_id: problem.room[column] for column, (user_id, *_) in enumerate(people)}
    # Whoever was free and had room would have been picked, but for their discipline.
    otherwise = {
        user_id: Obstacle.DISCIPLINE if given[user_id] < most else Obstacle.AT_LIMIT
        for user_id, most in room.items()
    }
    for each in staffed:
        if each.unfilled:
            picked = {pick.user_id for pick in each.picks}
            each.obstacles.update(
                each.vacancy.obstacles.get(user_id, obstacle)
                for user_id, obstacle in otherwise.items()
                if user_id not in picked
            )
    return Plan(pool, staffed, given)


def _problem(pool: Pool, scores: Integers, wishes: Wishes) -> Problem:
    vacancies, columns = pool.vacancies, _columns(pool)
    allowed = np.ones(scores.shape, bool)
    for row, vacancy in enumerate(vacancies):
        allowed[row, [columns[each] for each in vacancy.obstacles if each in columns]] = False
    names, discipline = np.unique(
        [each.discipline.casefold() for each in pool.reviewers], return_inverse=True
    )
    held = {each.user_id: each.held for each in pool.loads}
    load = np.array([held[user_id] for user_id in columns])
    room = np.full(len(load), len(vacancies) + 1) if wishes.limit is None else wishes.limit - load
    disciplines = names.tolist()
    return Problem(
        fit=scores,
        allowed=allowed,
        places=np.array([each.places for each in vacancies]),
        reserved=np.array([each.disciplines_needed for each in vacancies]),
        lacks=np.array(
            [[name not in each.disciplines_held for name in disciplines] for each in vacancies]
        ),
        discipline=discipline,
        load=load,
        room=np.maximum(room, 0),
    )


def _preferences(pool: Pool) -> dict[tuple[int, int], Preference]:
    """By the positions of the proposal and the reviewer."""
    rows = {each.access.proposal.id: row for row, each in enumerate(pool.vacancies)}
    columns = _columns(pool)
    stated = db.session.execute(
        sa.select(Declaration.proposal_id, Declaration.user_id, Declaration.preference)
        .join(Proposal)
        .where(Proposal.round_id == pool.round.id, Declaration.preference.in_(_WORTH))
    )
    return {
        (rows[number], columns[user_id]): preference
        for number, user_id, preference in stated
        if number in rows and user_id in columns
    }


def _columns(pool: Pool) -> dict[int, int]:
    return {each.user_id: column for column, each in enumerate(pool.reviewers)}
