"""From a team's labels to a fitted juror model, and its errors on items that it has not seen."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import stdtrit

from app.evidence.jury.arrays import Floats, Integers
from app.evidence.jury.features import Features, learn_features
from app.evidence.jury.fitting import FOLDS, Examples, Fit, blind_fit, fit_model
from app.evidence.jury.jurors import Membership
from app.evidence.jury.labelled import Labelled
from app.evidence.jury.results import Errors, ModelScore
from app.evidence.pooling import SMALLEST_GROUP
from app.evidence.pretrained import load_encoder
from app.evidence.run import Run

FEWEST_ITEMS = 15
# With fewer distinct texts than this, there are too few to hold any out. Items are held out.
_FEWEST_TEXTS = 50
# Fifths of the texts are held out in turn, until this many have been scored or all have.
_ENOUGH_HELD_OUT = 1_000


@dataclass(frozen=True)
class Training:
    # The items that have a text, with the `row` of each in the features.
    items: pl.DataFrame
    features: Features
    rarity: Floats
    examples: Examples
    membership: Membership
    # Two independent splits of the rows: for out-of-fold scores, and for holding out.
    folds: Integers
    fifths: Integers

    def fit(self, examples: Examples | None = None) -> Fit:
        return fit_model(self.features, examples or self.examples, self.membership, self.folds)


def why_no_model(labelled: Labelled) -> str | None:
    """In words that follow "because"."""
    with_text = labelled.items["text"].count()
    if not with_text:
        return "the table has no column of texts to learn from"
    if with_text < FEWEST_ITEMS:
        return f"it takes at least {FEWEST_ITEMS} items with a text, and the table has {with_text}"
    if labelled.labels["label"].n_unique() == 1:
        return "every label is the same"
    return None


def prepare(run: Run, labelled: Labelled) -> Training:
    items = labelled.items.with_row_index("item").drop_nulls("text")
    # Items with the same text share a row, so that none is tested on a text that it has learnt.
    alike = "text" if items["text"].n_unique() >= _FEWEST_TEXTS else "id"
    items = items.with_columns(row=pl.col(alike).rank("dense").cast(pl.Int64) - 1)
    texts = items.unique("row").sort("row")["text"].to_list()
    vectors = None
    if encoder := run.options["encoder"]:
        run.progress(0.1, "Loading the sentence encoder")
        vectors = load_encoder(encoder).encode(
            texts, lambda share: run.progress(0.1 + 0.4 * share, "Encoding the texts")
        )
    features, rarity = learn_features(texts, vectors)

    labels = labelled.labels.join(
        items.select(pl.col("item").cast(pl.Int64), "row"), on="item", maintain_order="left"
    )
    scale = labelled.scale
    examples = Examples(
        labels["row"].to_numpy(),
        labels["annotator"].to_numpy(),
        (labels["label"].to_numpy() - scale.lowest) / (scale.highest - scale.lowest),
    )
    groups = [labelled.groups_under(attribute) for attribute in labelled.roster.attributes]
    membership = Membership.of(labelled.annotators.height, groups)
    random = np.random.default_rng(run.seed)
    folds, fifths = random.permutation(len(texts)) % FOLDS, random.permutation(len(texts)) % 5
    return Training(items, features, rarity, examples, membership, folds, fifths)


def score_held_out(training: Training, labelled: Labelled) -> ModelScore:
    examples = training.examples
    # A column each for the juror model, the blind one and the mean.
    predicted = np.full((len(examples.labels), 3), np.nan)
    for fifth in range(5):
        is_held = training.fifths[examples.texts] == fifth
        seen, held = examples.where(~is_held), examples.where(is_held)
        fit = training.fit(seen)
        predicted[is_held, 0] = fit.expected(held)
        predicted[is_held, 1] = blind_fit(fit, seen)[held.texts]
        predicted[is_held, 2] = seen.labels.mean()
        if np.sum(training.fifths <= fifth) >= _ENOUGH_HELD_OUT:
            break
    is_scored = ~np.isnan(predicted[:, 0])
    scored, span = examples.where(is_scored), labelled.scale.highest - labelled.scale.lowest
    misses = span * (predicted[is_scored] - scored.labels[:, None])
    over_blind, over_mean = (
        _interval(misses[:, other] ** 2 - misses[:, 0] ** 2, scored.texts) for other in (1, 2)
    )
    groups = {}
    for attribute in labelled.roster.attributes:
        group_of = labelled.groups_under(attribute)[scored.annotators]
        groups[attribute] = {
            group.name: _errors(misses[group_of == position])
            for position, group in enumerate(labelled.roster.groups(attribute))
            if group.annotators >= SMALLEST_GROUP
        }
    return ModelScore(
        **dict(_errors(misses)),
        items=int(np.isin(training.items["row"].to_numpy(), scored.texts).sum()),
        gain_over_mean=over_mean,
        gain_over_blind=over_blind,
        beats_mean=over_mean[0] > 0,
        beats_blind=over_blind[0] > 0,
        groups=groups,
    )


def _errors(misses: Floats) -> Errors:
    figures: dict[str, float | None] = {}
    for prefix, column in zip(("", "blind_", "mean_"), misses.T, strict=True):
        figures[f"{prefix}mae"] = float(np.abs(column).mean()) if len(column) else None
        figures[f"{prefix}rmse"] = float(np.sqrt(np.mean(column**2))) if len(column) else None
    return Errors(labels=len(misses), **figures)


def _interval(gains: Floats, texts: Integers) -> tuple[float, float]:
    """The 95% interval of the mean gain. Labels of one text go together, so texts are the unit."""
    mean, count = gains.mean(), len(np.unique(texts))
    by_text = np.bincount(texts, gains - mean)
    error = np.sqrt(count / (count - 1) * np.sum(by_text**2)) / len(gains)
    margin = stdtrit(count - 1, 0.975) * error
    return float(mean - margin), float(mean + margin)
