"""Texts as features: TF-IDF of words, word pairs and runs of letters, and an encoder's vectors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any
from unicodedata import normalize

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer

from app.evidence.intervals import ratio
from app.evidence.jury.arrays import Flags, Floats, Integers

_SLOTS = 2**20
# The rest of a longer text is not read.
_MAX_CHARACTERS = 5_000
_TEXTS_AT_ONCE, _COLUMNS_AT_ONCE = 5_000, 16
_FEWEST_WORDS = 4

_counting = {"n_features": _SLOTS, "alternate_sign": False, "norm": None, "dtype": np.float32}
_WORDS = HashingVectorizer(token_pattern=r"\w+|[^\w\s]", ngram_range=(1, 2), **_counting)
_SINGLE_WORDS = HashingVectorizer(token_pattern=r"\w+", **_counting)
_LETTERS = HashingVectorizer(analyzer="char_wb", ngram_range=(2, 5), **_counting)


@dataclass(frozen=True)
class Features:
    """A matrix with a row per text. Its blocks stand side by side, each as a product of factors."""

    blocks: list[list[Any]]

    def times(self, weights: Floats) -> Floats:
        ends = np.cumsum([factors[-1].shape[1] for factors in self.blocks])
        parts = np.split(weights.astype(np.float32, copy=False), ends[:-1])
        products = [
            reduce(lambda product, factor: factor @ product, reversed(factors), part)
            for factors, part in zip(self.blocks, parts, strict=True)
        ]
        return np.asarray(sum(products))

    def transposed_times(self, values: Floats) -> Floats:
        values = values.astype(np.float32, copy=False)
        return np.concatenate(
            [
                reduce(lambda product, factor: factor.T @ product, factors, values)
                for factors in self.blocks
            ]
        )

    def from_others(self, values: Floats) -> Floats:
        """For each text, the values of the other texts, summed by how much they resemble it."""
        parts = np.split(values, range(_COLUMNS_AT_ONCE, values.shape[1], _COLUMNS_AT_ONCE), axis=1)
        summed = np.hstack([self.times(self.transposed_times(part)) for part in parts])
        # A row has length 1 in each block, which is how much a text resembles itself.
        return np.asarray(summed - len(self.blocks) * values)


def learn_features(texts: Sequence[str], vectors: Floats | None) -> tuple[Features, Floats]:
    """The features of these texts, and the rarity of each term, which `features_of` needs."""
    counts = _count_terms(texts)
    found_in = np.zeros((len(counts), _SLOTS))
    for block, factors in enumerate(counts):
        for rows in _multiplied_out(factors):
            found_in[block] += np.bincount(rows.indices, minlength=_SLOTS)
    # A term that only one text has can say nothing of another.
    rarity = np.where(found_in > 1, 1 + np.log((1 + len(texts)) / (1 + found_in)), 0)
    rarity = rarity.astype(np.float32)
    return _weighted(counts, rarity, vectors), rarity


def features_of(texts: Sequence[str], rarity: Floats, vectors: Floats | None) -> Features:
    return _weighted(_count_terms(texts), rarity, vectors)


def known_shares(texts: Sequence[str], is_known: Flags) -> Floats:
    """The share of each text's words, and of its runs of letters. NaN if they are too few."""
    words, (has_token, letters) = _SINGLE_WORDS.transform(_as_read(texts)), _count_terms(texts)[1]
    anything = np.ones(_SLOTS)
    known = np.column_stack([words @ is_known[0], has_token @ (letters @ is_known[1])])
    counts = np.column_stack([words @ anything, has_token @ (letters @ anything)])
    return ratio(known, counts * (counts >= (_FEWEST_WORDS, 1)))


def _as_read(texts: Sequence[str]) -> list[str]:
    return [normalize("NFC", text[:_MAX_CHARACTERS]).lower() for text in texts]


def _count_terms(texts: Sequence[str]) -> list[list[Any]]:
    texts = _as_read(texts)
    # Letters are counted once for each distinct token. That keeps a large table in a tenth of the
    # memory, and makes each product with it as much faster.
    numbers: dict[str, int] = {"": 0}
    tokens = [[numbers.setdefault(each, len(numbers)) for each in text.split()] for text in texts]
    starts: Integers = np.cumsum([0, *map(len, tokens)])
    columns = np.fromiter((number for row in tokens for number in row), np.int32)
    has_token = sparse.csr_matrix(
        (np.ones(len(columns), np.float32), columns, starts), (len(texts), len(numbers))
    )
    has_token.sum_duplicates()
    has_word = _WORDS.transform(texts)
    for counts in (has_word, has_token):
        counts.data = 1 + np.log(counts.data)
    return [[has_word], [has_token, _LETTERS.transform(numbers)]]


def _weighted(counts: list[list[Any]], rarity: Floats, vectors: Floats | None) -> Features:
    blocks: list[list[Any]] = []
    for factors, rarities in zip(counts, rarity, strict=True):
        known = np.flatnonzero(rarities)
        known = known[np.argsort(rarities[known], kind="stable")]
        factors[-1] = factors[-1][:, known].multiply(rarities[known]).tocsr()
        lengths = np.concatenate(
            [np.sqrt(rows.power(2).sum(axis=1).A1) for rows in _multiplied_out(factors)]
        )
        factors[0] = factors[0].multiply(1 / np.maximum(lengths, 1)[:, None]).tocsr()
        # Products then jump about on a matrix's shorter side, which is three times as fast.
        blocks.append([each.tocsc() if each.shape[1] > each.shape[0] else each for each in factors])
    if vectors is not None:
        blocks.append([vectors])
    return Features(blocks)


def _multiplied_out(factors: list[Any]) -> Iterator[Any]:
    first, *others = factors
    for start in range(0, first.shape[0], _TEXTS_AT_ONCE):
        yield reduce(
            lambda rows, factor: rows @ factor, others, first[start : start + _TEXTS_AT_ONCE]
        )
