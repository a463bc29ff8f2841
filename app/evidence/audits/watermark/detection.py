"""Counting green tokens, with the green lists that a CPU draws when a text is marked."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
lazy import torch

from app.evidence.intervals import Integers

# The seed of a green list, and a token that is on it or not. Each is one toss of a coin.
Toss = tuple[int, int]

_TABLE_SIZE = 1_000_003
# The authors' code seeds its table of hashes with this, where transformers uses the key.
AUTHORS_TABLE_SEED = 2_971_215_073


@dataclass(frozen=True)
class Watermark:
    key: int
    gamma: float
    is_selfhash: bool
    context: int
    vocabulary: int
    table_seed: int

    def tosses(self, tokens: Sequence[int]) -> list[Toss]:
        """One for each distinct n-gram, or a text that repeats a lucky phrase would seem marked.

        With lefthash that is a pair, since the token before decides alone whatever the context.
        With selfhash several n-grams may still make the same toss.
        """
        width = self.context if self.is_selfhash else 2
        ngrams = list(set(zip(*(tokens[start:] for start in range(width)), strict=False)))
        if self.is_selfhash and ngrams:
            hashes = self._table[np.array(ngrams) % _TABLE_SIZE] + 1
            # The product overflows 64 bits, as it does when the text is generated.
            seeds = (self.key * hashes * hashes[:, -1:]).min(axis=1).tolist()
        else:
            seeds = [self.key * ngram[0] for ngram in ngrams]
        # The generator reads only the low 32 bits of its seed.
        return [
            (seed % (2**64 - 1) % 2**32, ngram[-1])
            for seed, ngram in zip(seeds, ngrams, strict=True)
        ]

    def green(self, tosses: Iterable[Toss], progress: Callable[[float], None]) -> set[Toss]:
        """Drawing a list is the cost, so each is drawn once."""
        by_seed = defaultdict(set)
        for seed, token in tosses:
            by_seed[seed].add(token)
        green: set[Toss] = set()
        for done, (seed, tokens) in enumerate(by_seed.items()):
            if done % 1000 == 0:
                progress(done / len(by_seed))
            green_list = _shuffled(self.vocabulary, seed)[: int(self.vocabulary * self.gamma)]
            green.update((seed, token) for token in tokens if token in green_list)
        return green

    @cached_property
    def _table(self) -> Integers:
        return _shuffled(_TABLE_SIZE, self.table_seed)


def _shuffled(size: int, seed: int) -> Integers:
    order: Integers = torch.randperm(size, generator=torch.Generator().manual_seed(seed)).numpy()
    return order
