"""The juror model: scores that are read from a text, and how each annotator responds to them.

The first score is what annotators on the whole make of a text. Where the labels bear it out, a few
more follow, each for a kind of text on which some groups part from others.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from app.evidence.jury.arrays import Flags, Floats, Integers, logistic
from app.evidence.jury.features import Features
from app.evidence.jury.jurors import Coefficients, Membership, fit_jurors

FOLDS = 5
_RIDGE = 0.7
# Solving more exactly than this predicts no better.
_TOLERANCE, _MAX_STEPS = 0.03, 30
# A text with this many labels weighs half as much as one whose true mean is known.
_HALF_WEIGHT_LABELS = 3.0
_MAX_DIVISIONS = 3
# How many standard errors a division must clear, out of fold, to be kept.
_DIVISION_EVIDENCE = 3.0
# With this many labels, and this share of all, one annotator can part from the rest as a group can.
_PROLIFIC_LABELS, _PROLIFIC_SHARE = 100, 0.02


@dataclass(frozen=True)
class Examples:
    """Labels from 0 to 1, each with the numbers of its text and its annotator."""

    texts: Integers
    annotators: Integers
    labels: Floats

    def where(self, kept: Flags) -> Examples:
        return Examples(self.texts[kept], self.annotators[kept], self.labels[kept])


@dataclass(frozen=True)
class TextScore:
    weights: Floats
    offset: float
    # For every text. Where its labels were learnt from, this is from a fit without them.
    out_of_fold: Floats


@dataclass(frozen=True)
class Fit:
    # Features by scores, and what is added to each score. The first score is always 1.
    weights: Floats
    offsets: Floats
    # Texts by scores, out of fold.
    scores: Floats
    coefficients: Coefficients

    def expected(self, examples: Examples) -> Floats:
        own = self.coefficients.annotators[examples.annotators]
        return logistic(np.einsum("ls,ls->l", self.scores[examples.texts], own))


def fit_model(
    features: Features, examples: Examples, membership: Membership, folds: Integers
) -> Fit:
    """`folds` gives the fold of each text."""
    found = [_common_score(features, examples, folds)]
    while True:
        fit = _with_jurors(found, examples, membership)
        if len(found) > _MAX_DIVISIONS:
            return fit
        missed = examples.labels - fit.expected(examples)
        if (division := _division(features, examples, missed, membership, folds)) is None:
            return fit
        found.append(division)


def blind_fit(fit: Fit, examples: Examples) -> Floats:
    """What the same model expects of each text when it is not told who is asked."""
    scores, anyone = fit.scores[:, :2], np.zeros_like(examples.annotators)
    common = fit_jurors(scores[examples.texts], anyone, examples.labels, Membership.of(1, []))
    return logistic(scores @ common.annotators[0])


def _with_jurors(found: list[TextScore], examples: Examples, membership: Membership) -> Fit:
    scores = np.column_stack(
        [np.ones_like(found[0].out_of_fold), *(each.out_of_fold for each in found)]
    )
    return Fit(
        np.column_stack([np.zeros_like(found[0].weights), *(each.weights for each in found)]),
        np.array([1, *(each.offset for each in found)]),
        scores,
        fit_jurors(scores[examples.texts], examples.annotators, examples.labels, membership),
    )


def _common_score(features: Features, examples: Examples, folds: Integers) -> TextScore:
    # A text is not harsh for having met harsh annotators, so their biases are taken out first.
    centred = examples.labels - examples.labels.mean()
    biases: Floats = np.zeros(len(centred))
    for _ in range(5):
        text_effects = _shrunk_means(examples.texts, centred - biases)
        biases = _shrunk_means(examples.annotators, centred - text_effects)
    return _text_score(features, examples, centred - biases, np.ones((len(centred), 1)), folds)


def _division(
    features: Features, examples: Examples, missed: Floats, membership: Membership, folds: Integers
) -> TextScore | None:
    """The score of the texts on which annotators part most, if it holds for unseen texts."""
    parties = _parties(examples, membership)
    if parties.shape[1] < 2:
        return None
    missed = missed - _shrunk_means(examples.texts, missed)
    sides = _sides(features, examples, missed, parties, folds)[examples.annotators]
    sides -= sides.mean(axis=0)
    sides /= np.maximum(sides.std(axis=0), 1e-9)
    # Sides that were chosen with a text in view would seem to fit it even by chance.
    unseen_sides = sides[np.arange(len(sides)), folds[examples.texts]]
    trial = _text_score(features, examples, missed, sides, folds)
    agreement = np.bincount(examples.texts, missed * unseen_sides, len(folds)) * trial.out_of_fold
    if agreement.sum() <= _DIVISION_EVIDENCE * np.linalg.norm(agreement):
        return None
    return _text_score(features, examples, missed, sides[:, [FOLDS]], folds)


def _parties(examples: Examples, membership: Membership) -> Any:
    """Annotators by those who might part from the rest, scaled so that size gives no advantage."""
    people = membership.matrix.shape[0]
    labelled = np.bincount(examples.annotators, minlength=people)
    prolific = np.flatnonzero(labelled >= max(_PROLIFIC_LABELS, _PROLIFIC_SHARE * labelled.sum()))
    alone = sparse.eye_array(people, format="csc")[:, prolific]
    parties = sparse.hstack([membership.matrix[:, 1:], alone], format="csr")
    return parties.multiply(1 / np.sqrt(np.maximum(labelled @ parties, 1))).tocsr()


def _sides(
    features: Features, examples: Examples, missed: Floats, parties: Any, folds: Integers
) -> Floats:
    """A number per annotator: those of opposite sign miss in opposite ways on similar texts.

    There is a column of them chosen without each fold, and a last one chosen on all.
    """
    shape = len(folds), parties.shape[0]
    misses = sparse.csr_array((missed, (examples.texts, examples.annotators)), shape)
    by_party = (misses @ parties).toarray()
    # For each two folds, how alike each two parties miss on texts that resemble each other.
    likeness = np.empty((FOLDS, FOLDS, parties.shape[1], parties.shape[1]))
    for fold in range(FOLDS):
        echo = features.from_others(by_party * (folds == fold)[:, None])
        for other in range(FOLDS):
            likeness[fold, other] = by_party[folds == other].T @ echo[folds == other]
    kept = np.arange(FOLDS) != np.arange(FOLDS + 1)[:, None]
    strongest = np.linalg.eigh(np.einsum("kf,ko,fopq->kpq", kept, kept, likeness)).eigenvectors
    return np.asarray(parties @ strongest[:, :, -1].T)


def _text_score(
    features: Features, examples: Examples, values: Floats, sides: Floats, folds: Integers
) -> TextScore:
    """Ridge regression of `values` on the text times `sides`: without each fold, and on all.

    `sides` has a row for each label, and one column, or one for each of those fits.
    """
    labels = np.arange(len(values))
    by_text = sparse.csr_array(
        (np.ones(len(labels)), (examples.texts, labels)), (len(folds), len(labels))
    )
    count = by_text @ sides**2
    target = by_text @ (values[:, None] * sides) / np.maximum(count, 1e-9)
    weight = count / (count + _HALF_WEIGHT_LABELS)
    has_labels = by_text.sum(axis=1) > 0
    share = (has_labels / has_labels.sum()).astype(np.float32)
    trained_on = folds[:, None] != np.arange(FOLDS + 1)
    roots = (np.sqrt(weight) * trained_on).astype(np.float32)

    # The fits are solved side by side, in the dual, with the features centred as they are used.
    def weights_for(duals: Floats) -> Floats:
        weighted = roots * duals.reshape(roots.shape)
        return features.transposed_times(weighted - np.outer(share, weighted.sum(axis=0)))

    def apply(duals: Floats) -> Floats:
        scores = features.times(weights_for(duals))
        return np.asarray((roots * (scores - share @ scores)).ravel() + _RIDGE * duals)

    system = LinearOperator((roots.size, roots.size), apply, dtype=np.float32)
    wanted = (roots * target).astype(np.float32)
    weights = weights_for(cg(system, wanted.ravel(), rtol=_TOLERANCE, maxiter=_MAX_STEPS)[0])
    scores = features.times(weights)
    centres = share @ scores
    out_of_fold = (scores - centres)[np.arange(len(folds)), np.where(has_labels, folds, FOLDS)]
    scale = float(np.sqrt(share @ out_of_fold**2)) or 1.0
    return TextScore(
        weights[:, FOLDS] / scale, -centres[FOLDS] / scale, (out_of_fold / scale).astype(float)
    )


def _shrunk_means(keys: Integers, values: Floats) -> Floats:
    """For each value, the mean of those with its key, drawn towards 0 where they are few."""
    means: Floats = np.bincount(keys, values) / (np.bincount(keys) + _HALF_WEIGHT_LABELS)
    return means[keys]
