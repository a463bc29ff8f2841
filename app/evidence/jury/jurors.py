"""How each annotator responds to the text scores: a bias, and a slope on each score.

An annotator's coefficients are everyone's, plus their groups', plus their own. How far groups and
people differ is estimated from the labels too, so that where they do not, the model says so.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from app.evidence.jury.arrays import Floats, Integers, logistic

_ROUNDS = 12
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


@dataclass(frozen=True)
class Coefficients:
    # A row for each, with the bias first.
    annotators: Floats
    groups: Floats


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
        group_variance[0] = _COMMON_VARIANCE
        groups, group_doubt = _solve_groups(
            membership, passed_on @ information, _apply(passed_on, pull), group_variance
        )
        shared = membership.matrix @ groups
        own = _apply(own_doubt, pull - _apply(information, shared))
        logits = np.einsum("ls,ls->l", scores, (shared + own)[annotators])

        scatter = own.T @ own + own_doubt[has_labels].sum(axis=0)
        own_variance = (scatter + _USUAL_OWN_VARIANCE * np.eye(width)) / (has_labels.sum() + 1)
        for attribute in np.unique(membership.attributes):
            values = membership.attributes == attribute
            scatter = (groups[values] ** 2 + group_doubt[values]).sum(axis=0)
            group_variance[values] = (scatter + _USUAL_GROUP_VARIANCE) / (values.sum() + 1)
    return Coefficients(shared + own, groups)


def _solve_groups(
    membership: Membership, information: Floats, pull: Floats, variance: Floats
) -> tuple[Floats, Floats]:
    """The groups' coefficients, and the variance that remains in each."""
    members, width = membership.matrix, pull.shape[1]
    system = np.block(
        [
            [
                (members.T @ members.multiply(information[:, row, column, None])).toarray()
                for column in range(width)
            ]
            for row in range(width)
        ]
    )
    doubt = np.linalg.inv(system + np.diag(1 / variance.T.ravel()))
    groups = doubt @ (members.T @ pull).T.ravel()
    return groups.reshape(width, -1).T, doubt.diagonal().reshape(width, -1).T


def _apply(matrices: Floats, vectors: Floats) -> Floats:
    return np.asarray(np.einsum("aij,aj->ai", matrices, vectors))
