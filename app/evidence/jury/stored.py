"""The fitted model as pages use it: plain arrays, with no annotator's id, label or profile."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

import numpy as np

from app.evidence.jury.arrays import Flags, Floats, Integers
from app.evidence.jury.averages import Averages, weights_of
lazy from app.evidence.jury.familiarity import Familiarity
lazy from app.evidence.jury.features import features_of

MODEL_FILE = "jurors.npz"


@dataclass(frozen=True)
class TextReader:
    """What turns a new text into scores."""

    rarity: Floats
    weights: Floats
    offsets: Floats

    def scores(self, texts: Sequence[str], vectors: Floats | None) -> Floats:
        return features_of(texts, self.rarity, vectors).times(self.weights) + self.offsets


@dataclass(frozen=True)
class Doubt:
    """What it takes to say how sure a verdict or an effect is."""

    # Shuffles by sheets by scores: how far a random group's coefficients lie from everyone's.
    gaps: Floats
    # The same from the implicit jury's. They are not shrunk, as a fit understates a real gap too.
    errors: Floats
    # From `HeldOut.variances`, with a row for each in `Averages`.
    variances: Floats
    # One number: the steps between the lowest label and the highest.
    steps: Integers


@dataclass(frozen=True)
class JurorModel:
    # A row for each annotator, in the order of their biases.
    coefficients: Floats
    label_shares: Floats
    # Sheets by annotators: the report's sheets, then its spare ones.
    members: Flags
    # A row for each item that has a text: its out-of-fold scores, and the jury that hears it.
    scores: Floats
    juries: Integers
    items: list[str]
    texts: list[str]
    reader: TextReader
    # None in a model that the first version of the method fitted.
    doubt: Doubt | None

    @cached_property
    def averages(self) -> Averages:
        return self.averages_on(self.scores)

    @cached_property
    def familiarity(self) -> Familiarity:
        return Familiarity(list(dict.fromkeys(self.texts)), self.reader.rarity)

    def averages_on(self, scores: Floats) -> Averages:
        return Averages.of(scores, self.coefficients, weights_of(self.members, self.label_shares))

    def save(self, path: Path) -> None:
        arrays = {name: getattr(self, name) for name in _ARRAYS} | vars(self.reader)
        arrays |= vars(self.doubt)
        words = np.frombuffer(json.dumps([self.items, self.texts]).encode(), np.uint8)
        np.savez_compressed(path, allow_pickle=False, words=words, **arrays)

    @classmethod
    def load(cls, path: Path) -> JurorModel:
        with np.load(path, allow_pickle=False) as saved:
            items, texts = json.loads(saved["words"].tobytes())
            reader = TextReader(*(saved[each.name] for each in fields(TextReader)))
            doubt = None
            if "gaps" in saved:
                doubt = Doubt(*(saved[each.name] for each in fields(Doubt)))
            arrays = {name: saved[name] for name in _ARRAYS}
        return cls(**arrays, items=items, texts=texts, reader=reader, doubt=doubt)


_ARRAYS = ("coefficients", "label_shares", "members", "scores", "juries")
