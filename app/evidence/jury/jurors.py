"""How each annotator responds to the text scores: a bias, and a slope on each score.

An annotator's coefficients are everyone's, plus their groups', plus their own. How far groups and
people differ is estimated from the labels too, so that where they do not, the model says so.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from app.evidence.jury.arrays import Floats, Integers, logistic

SHUFFLES = 400
_ROUNDS, _SHUFFLE_ROUNDS = 12, 4
# On the logistic scale. They count as one more annotator, or group, beside those in the table.
_USUAL_OWN_VARIANCE = 0.3
_USUAL_GROUP_VARIANCE = 0.05
# Everyone's coefficients are all but free.
_COMMON_VARIANCE = 25.0
_LEAST_DISPERSION = 0.02


@dataclass(frozen=True)
class Membership:
    # Annotators by groups. The first group is everyone.
    matrix: Any
    # The attribute that each group is a value of, counted from 1. Everyone's is 0.
    attributes: Integers

    @classmethod
    def of(cls, annotators: int, groups_by_attribute: list[Integers]) -> Membership:
        """From each annotator's group under each attribute, counted from 0."""
        everyone = np.zeros(annotators, dtype=int)
        blocks = [
            sparse.csr_array((np.ones(annotators), (np.arange(annotators), groups)))
            for groups in (everyone, *groups_by_attribute)
        ]
        attributes = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
        return cls(sparse.hstack(blocks, format="csr"), attributes)

    @cached_property
    def pairs(self) -> Any:
        """Each two groups, by the annotators who are in both."""
        people, groups = self.matrix.shape
        own = self.matrix.indices.reshape(people, -1)
        pairs = (groups * own[:, :, None] + own[:, None, :]).ravel()
        starts = np.arange(people + 1) * own.shape[1] ** 2
        return sparse.csc_array((np.ones(len(pairs)), pairs, starts), (groups**2, people))


@dataclass(frozen=True)
class _Responses:
    """What each annotator's labels say, whichever groups they are in."""

    # Their coefficients are `alone`, and what `follows` keeps of their groups'.
    alone: Floats
    follows: Floats
    # What they tell of their groups.
    information: Floats
    pull: Floats

    def reordered(self, order: Integers) -> _Responses:
        return _Responses(*(each[order] for each in vars(self).values()))

    def given(self, shared: Floats) -> Floats:
        return self.alone + _apply(self.follows, shared)


@dataclass(frozen=True)
class Coefficients:
    # A row for each, with the bias first.
    annotators: Floats
    groups: Floats
    responses: _Responses

    def shuffled(
        self, membership: Membership, weights: Floats, seed: int, *, shrunk: bool
    ) -> Floats:
        """For each shuffle of the annotators, the coefficients summed by each row of `weights`.

        The groups are fitted again in each shuffle, since a fit draws people towards their
        groups, and so sets even random ones further apart. If `shrunk`, groups are in turn drawn
        towards everyone, as in this fit.
        """
        random, people = np.random.default_rng(seed), len(self.annotators)
        sums = []
        for _ in range(SHUFFLES):
            responses = self.responses.reordered(random.permutation(people))
            equations = _group_equations(membership, responses)
            variance = np.full(
                self.groups.shape, _USUAL_GROUP_VARIANCE if shrunk else _COMMON_VARIANCE
            )
            for _ in range(_SHUFFLE_ROUNDS if shrunk else 1):
                groups, variance = _solve_groups(membership, *equations, variance)
            sums.append(weights @ responses.given(membership.matrix @ groups))
        return np.array(sums, dtype=np.float32)


def fit_jurors(
    scores: Floats, annotators: Integers, labels: Floats, membership: Membership
) -> Coefficients:
    """Fit labels from 0 to 1. `scores` has a row for each label, which starts with a 1."""
    people, width = membership.matrix.shape[0], scores.shape[1]
    by_annotator = sparse.csr_array(
        (np.ones(len(labels)), (annotators, np.arange(len(labels)))), (people, len(labels))
    )
    has_labels = np.bincount(annotators, minlength=people) > 0
    products = (scores[:, :, None] * scores[:, None, :]).reshape(len(labels), -1)
    own_variance = _USUAL_OWN_VARIANCE * np.eye(width)
    group_variance = np.full((len(membership.attributes), width), _USUAL_GROUP_VARIANCE)
    logits = np.zeros(len(labels))
    for _ in range(_ROUNDS):
        # One step of reweighted least squares, with each annotator's own part solved out.
        expected = logistic(logits)
        spread = np.maximum(expected * (1 - expected), 1e-3)
        dispersion = max(float(np.sum((labels - expected) ** 2) / spread.sum()), _LEAST_DISPERSION)
        information = by_annotator @ (products * (spread / dispersion)[:, None])
        information = information.reshape(people, width, width)
        pull = by_annotator @ (
            scores * ((spread * logits + labels - expected) / dispersion)[:, None]
        )
        own_doubt = np.linalg.inv(information + np.linalg.inv(own_variance))
        passed_on = np.eye(width) - information @ own_doubt
        responses = _Responses(
            _apply(own_doubt, pull), passed_on.mT, passed_on @ information, _apply(passed_on, pull)
        )
        equations = _group_equations(membership, responses)
        groups, group_variance = _solve_groups(membership, *equations, group_variance)
        shared = membership.matrix @ groups
        own = responses.given(shared) - shared
        logits = np.einsum("ls,ls->l", scores, (shared + own)[annotators])

        scatter = own.T @ own + own_doubt[has_labels].sum(axis=0)
        own_variance = (scatter + _USUAL_OWN_VARIANCE * np.eye(width)) / (has_labels.sum() + 1)
    return Coefficients(shared + own, groups, responses)


def _group_equations(membership: Membership, responses: _Responses) -> tuple[Floats, Floats]:
    """The information on all groups' coefficients, and the pull on them, group by group."""
    count, width = len(membership.attributes), responses.pull.shape[1]
    system = membership.pairs @ responses.information.reshape(-1, width**2)
    system = system.reshape(count, count, width, width).swapaxes(1, 2)
    return system.reshape(count * width, -1), (membership.matrix.T @ responses.pull).ravel()


def _solve_groups(
    membership: Membership, system: Floats, pull: Floats, variance: Floats
) -> tuple[Floats, Floats]:
    """The groups' coefficients, and a better estimate of their variance under each attribute."""
    attributes = membership.attributes
    variance = np.where(attributes[:, None] == 0, _COMMON_VARIANCE, variance)
    doubt = np.linalg.inv(system + np.diag(1 / variance.ravel()))
    groups = doubt @ pull
    scatter = (groups**2 + doubt.diagonal()).reshape(variance.shape)
    alike = attributes[:, None] == attributes
    variance = (alike @ scatter + _USUAL_GROUP_VARIANCE) / (alike.sum(axis=1, keepdims=True) + 1)
    return groups.reshape(variance.shape), variance


def _apply(matrices: Floats, vectors: Floats) -> Floats:
    return np.asarray(np.einsum("aij,aj->ai", matrices, vectors))
