"""The juror model: scores that are read from a text, and how each annotator responds to them.

The first score is what annotators on the whole make of a text. Where the labels bear it out, a few
more follow, each for a kind of text on which some groups part from others.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from app.evidence.jury.arrays import Flags, Floats, Integers, logistic
from app.evidence.jury.features import Features
from app.evidence.jury.jurors import Coefficients, Membership, fit_jurors

FOLDS = 5
_RIDGE = 1.0
# A text with this many labels weighs half as much as one whose true mean is known.
_HALF_WEIGHT_LABELS = 3.0
_MAX_DIVISIONS = 3
# How many standard errors a division must clear, out of fold, to be kept.
_DIVISION_EVIDENCE = 3.0
# Annotators with this many labels can part from the others by themselves, as a group can.
_PROLIFIC_LABELS, _MAX_PROLIFIC = 100, 30


@dataclass(frozen=True)
class Examples:
    """Labels from 0 to 1, each with the numbers of its text and its annotator."""

    texts: Integers
    annotators: Integers
    labels: Floats

    def where(self, kept: Flags) -> "Examples":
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
    return _text_score(features, examples, centred - biases, np.ones(len(centred)), folds)


def _division(
    features: Features, examples: Examples, missed: Floats, membership: Membership, folds: Integers
) -> TextScore | None:
    """The score of the texts on which annotators part most, if it holds for unseen texts."""
    missed = missed - _shrunk_means(examples.texts, missed)
    sides = _sides(features, examples, missed, membership, len(folds))[examples.annotators]
    if not sides.any():
        return None
    sides /= np.sqrt(np.mean(sides**2))
    score = _text_score(features, examples, missed, sides, folds)
    agreement = np.bincount(examples.texts, missed * sides, len(folds)) * score.out_of_fold
    is_real = agreement.sum() > _DIVISION_EVIDENCE * np.linalg.norm(agreement)
    return score if is_real else None


def _sides(
    features: Features, examples: Examples, missed: Floats, membership: Membership, texts: int
) -> Floats:
    """A number per annotator: those of opposite sign miss in opposite ways on similar texts."""
    people = membership.matrix.shape[0]
    labelled = np.bincount(examples.annotators, minlength=people)
    busiest = np.argsort(-labelled, kind="stable")[:_MAX_PROLIFIC]
    prolific = sparse.eye_array(people, format="csc")[
        :, busiest[labelled[busiest] >= _PROLIFIC_LABELS]
    ]
    parties = sparse.hstack([membership.matrix[:, 1:], prolific], format="csr")
    if parties.shape[1] < 2:
        return np.zeros(people)
    parties = parties.multiply(1 / np.sqrt(np.maximum(labelled @ parties, 1))).tocsr()
    misses = sparse.csr_array((missed, (examples.texts, examples.annotators)), (texts, people))
    by_party = (misses @ parties).toarray()
    by_feature = features.transposed_times(by_party)
    # Each text is like itself, which is no sign of a pattern.
    likeness = by_feature.T @ by_feature - features.own_likeness * (by_party.T @ by_party)
    sides: Floats = parties @ np.linalg.eigh(likeness).eigenvectors[:, -1]
    return sides - np.average(sides, weights=labelled)


def _text_score(
    features: Features, examples: Examples, values: Floats, sides: Floats, folds: Integers
) -> TextScore:
    """Ridge regression of `values` on the text times `sides`: once per fold, and once on all."""
    count = np.bincount(examples.texts, sides**2, len(folds))
    target = np.bincount(examples.texts, values * sides, len(folds)) / np.maximum(count, 1e-9)
    weight = count / (count + _HALF_WEIGHT_LABELS)
    share = (weight / weight.sum()).astype(np.float32)
    trained_on = folds[:, None] != np.arange(FOLDS + 1)
    roots = (np.sqrt(weight)[:, None] * trained_on).astype(np.float32)

    def weights_for(duals: Floats) -> Floats:
        weighted = roots * duals.reshape(roots.shape)
        return features.transposed_times(weighted - np.outer(share, weighted.sum(axis=0)))

    def apply(duals: Floats) -> Floats:
        scores = features.times(weights_for(duals))
        return np.asarray((roots * (scores - share @ scores)).ravel() + _RIDGE * duals)

    system = LinearOperator((roots.size, roots.size), apply, dtype=np.float32)
    wanted = (roots * (target - share @ target)[:, None]).astype(np.float32)
    weights = weights_for(cg(system, wanted.ravel(), rtol=1e-2, maxiter=100)[0])
    scores = features.times(weights)
    centres = share @ scores
    out_of_fold = (scores - centres)[np.arange(len(folds)), np.where(count > 0, folds, FOLDS)]
    scale = float(np.sqrt(share @ out_of_fold**2)) or 1.0
    return TextScore(
        weights[:, FOLDS] / scale, -centres[FOLDS] / scale, (out_of_fold / scale).astype(float)
    )


def _shrunk_means(keys: Integers, values: Floats) -> Floats:
    """For each value, the mean of those with its key, drawn towards 0 where they are few."""
    means: Floats = np.bincount(keys, values) / (np.bincount(keys) + _HALF_WEIGHT_LABELS)
    return means[keys]
