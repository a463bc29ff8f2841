"""How well each reviewer's stated expertise fits each proposal's words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import snowballstemmer

from app.matching.problem import Integers

BEST_FIT = 1000

_WORD = re.compile(r"\w\w+")
# A stem keeps the start of its word, so other words need not be stemmed at all.
_START = 2
_FILLER = frozenset(
    """about all also an and any are as at be been between but by can do does for from has have how
    if in interest interested interests into is it its more my no not of on one or other our
    research so such than that the their them these they this to us use was we what when where
    which who whose will with work would""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Fit:
    # By proposal and reviewer, from 0 to BEST_FIT.
    scores: Integers
    # The stems in each proposal, and each reviewer's own word for their stems, rarest first.
    stems: list[set[str]]
    expertise: list[dict[str, str]]

    def shared_words(self, proposal: int, reviewer: int) -> list[str]:
        stems = self.stems[proposal]
        return [word for stem, word in self.expertise[reviewer].items() if stem in stems]


def measure_fit(texts: Sequence[str], expertise: Sequence[str]) -> Fit:
    """The weight of the stems that two texts share. A stem weighs more the fewer proposals have it.

    It is divided by the length of the expertise, as in a cosine, so a long list gains nothing.
    """
    stem_of = cache(snowballstemmer.stemmer("english").stemWord)
    known = [{stem_of(word): word for word in sorted(_words(text))} for text in expertise]
    columns = {stem: column for column, stem in enumerate(sorted(set().union(*known)))}
    written = [_words(text) for text in texts]
    starts = {stem[:_START] for stem in columns}
    stemmed = {word: stem_of(word) for word in set().union(*written) if word[:_START] in starts}
    wanted = {word: stem for word, stem in stemmed.items() if stem in columns}
    stems = [{wanted[word] for word in words if word in wanted} for words in written]

    in_text, in_expertise = (np.zeros((len(rows), len(columns)), bool) for rows in (stems, known))
    for matrix, rows in ((in_text, stems), (in_expertise, known)):
        for position, row in enumerate(rows):
            matrix[position, [columns[stem] for stem in row]] = True
    weights = np.log((len(texts) + 1) / (in_text.sum(axis=0) + 0.5))
    profiles = in_expertise * weights
    lengths = np.linalg.norm(profiles, axis=1)
    scores = in_text @ (profiles * weights).T / np.where(lengths, lengths, 1)
    return Fit(
        np.rint(BEST_FIT * scores / (scores.max(initial=0) or 1)).astype(np.int64),
        stems,
        [dict(sorted(each.items(), key=lambda item: -weights[columns[item[0]]])) for each in known],
    )


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold())) - _FILLER
