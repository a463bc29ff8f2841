"""Whether a text is like those that the model learnt from. Its error is known only for those."""

from collections.abc import Sequence

import numpy as np

from app.evidence.jury.arrays import Flags, Floats
from app.evidence.jury.features import known_shares

_SAMPLED = 1_000
# Of the usual share that is known: of a text's words, and of its runs of letters. The words tell
# apart the languages of one script.
_LEAST_OF_USUAL = 1 / 3, 1 / 2
# Where the table's own texts vary more than that, only this share of them would be turned away.
_ODDEST = 0.01


class Familiarity:
    def __init__(self, texts: Sequence[str], rarity: Floats) -> None:
        self._is_known = rarity > 0
        # The rarest terms are in two texts, so without this one they would not be known.
        known_from_others = self._is_known & (rarity < rarity.max(axis=1, keepdims=True))
        own = known_shares(texts[:: 1 + len(texts) // _SAMPLED], known_from_others)
        self._least = list(map(_least_share, own.T, _LEAST_OF_USUAL, strict=True))

    def is_unlike(self, texts: Sequence[str]) -> Flags:
        shares = known_shares(texts, self._is_known)
        return np.asarray((shares < self._least).any(axis=1) | (shares[:, 1] == 0))


def _least_share(own: Floats, of_usual: float) -> float:
    if np.isnan(own).all():
        return 0.0
    return float(min(of_usual * np.nanmedian(own), np.nanquantile(own, _ODDEST)))
