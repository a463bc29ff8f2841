"""Counting green tokens, with the green lists that transformers draws when it generates."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

lazy import torch

Ngram = tuple[int, ...]

_TABLE_SIZE = 1_000_003
_SEEDS = 2**64 - 1


@dataclass(frozen=True)
class Watermark:
    key: int
    gamma: float
    is_selfhash: bool
    context: int
    vocabulary: int

    def ngrams(self, tokens: Sequence[int]) -> set[Ngram]:
        """Each counts once, or a text that repeats one lucky phrase would seem marked."""
        width = self.context + (not self.is_selfhash)
        return set(zip(*(tokens[start:] for start in range(width)), strict=False))

    def green(self, ngrams: Iterable[Ngram], progress: Callable[[float], None]) -> set[Ngram]:
        """Those that end in a green token. Drawing a list is the cost, so each is drawn once."""
        ordered = list(ngrams)
        by_seed = defaultdict(list)
        for ngram, seed in zip(ordered, self._seeds(ordered), strict=True):
            by_seed[seed % _SEEDS].append(ngram)
        green: set[Ngram] = set()
        random, size = torch.Generator(), int(self.vocabulary * self.gamma)
        for done, (seed, seeded) in enumerate(by_seed.items()):
            if done % 1000 == 0:
                progress(done / len(by_seed))
            shuffled = torch.randperm(self.vocabulary, generator=random.manual_seed(seed))
            green_list = shuffled.numpy()[:size]
            green.update(ngram for ngram in seeded if ngram[-1] in green_list)
        return green

    def _seeds(self, ngrams: list[Ngram]) -> list[int]:
        if not (self.is_selfhash and ngrams):
            return [self.key * ngram[-2] for ngram in ngrams]
        table = torch.randperm(_TABLE_SIZE, generator=torch.Generator().manual_seed(self.key))
        hashes = table[torch.tensor(ngrams) % _TABLE_SIZE] + 1
        # The product overflows 64 bits, as it does when the text is generated.
        return list((self.key * hashes * hashes[:, -1:]).amin(dim=1).tolist())
