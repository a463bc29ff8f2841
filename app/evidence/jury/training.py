"""From a team's labels to a fitted juror model."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from app.evidence.jury.arrays import Floats, Integers
from app.evidence.jury.features import Features, learn_features
from app.evidence.jury.fitting import FOLDS, Examples, Fit, fit_model
from app.evidence.jury.jurors import Membership
from app.evidence.jury.labelled import Labelled
from app.evidence.pretrained import load_encoder
from app.evidence.run import Run

FEWEST_ITEMS = 15
# With fewer distinct texts than this, there are too few to hold any out. Items are held out.
_FEWEST_TEXTS = 50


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
    seed: int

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
        (labels["label"].to_numpy() - scale.lowest) / scale.span,
    )
    groups = [labelled.groups_under(attribute) for attribute in labelled.roster.attributes]
    membership = Membership.of(labelled.annotators.height, groups)
    random = np.random.default_rng(run.seed)
    folds, fifths = random.permutation(len(texts)) % FOLDS, random.permutation(len(texts)) % 5
    return Training(items, features, rarity, examples, membership, folds, fifths, run.seed)
