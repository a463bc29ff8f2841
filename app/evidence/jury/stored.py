"""The fitted model as pages use it: plain arrays, with no annotator's id, label or profile."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from app.evidence.jury.arrays import Flags, Floats, Integers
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

    def save(self, path: Path) -> None:
        arrays = {name: getattr(self, name) for name in _ARRAYS} | vars(self.reader)
        words = np.frombuffer(json.dumps([self.items, self.texts]).encode(), np.uint8)
        np.savez_compressed(path, allow_pickle=False, words=words, **arrays)

    @classmethod
    def load(cls, path: Path) -> JurorModel:
        with np.load(path, allow_pickle=False) as saved:
            items, texts = json.loads(saved["words"].tobytes())
            reader = TextReader(*(saved[each.name] for each in fields(TextReader)))
            arrays = {name: saved[name] for name in _ARRAYS}
        return cls(**arrays, items=items, texts=texts, reader=reader)


_ARRAYS = ("coefficients", "label_shares", "members", "scores", "juries")
