"""Comparing two texts word by word, within a budget of time and memory."""

import re
from dataclasses import dataclass
from enum import StrEnum, auto

lazy from rapidfuzz.distance import Indel, Postfix, Prefix

# Scripts that put no space between words are compared by character: Thai to Khmer, kana, Chinese.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff"
# A stop at the end of a word stands alone, so that a new comma does not make a new word.
_STOPS = ".,;:!?"
_WORD = re.compile(rf"(?:[{_UNSPACED}]|[^\s{_UNSPACED}]*[^\s{_UNSPACED}{_STOPS}]|[{_STOPS}]+)\s*")
# Aligning two texts takes one bit, and a sliver of time, for each pair of their words.
_PAIRS_PER_TEXT = 4 * 10**8
_PAIRS_IN_ALL = 2 * 10**9
_CONTEXT_WORDS = 25


class Change(StrEnum):
    KEPT = auto()
    REMOVED = auto()
    ADDED = auto()
    # Unchanged words, far from any change, that are not shown.
    SKIPPED = auto()


@dataclass(frozen=True)
class Piece:
    change: Change
    text: str


class Differ:
    """Compares the texts of one page. Past its budget, a changed stretch is replaced whole."""

    def __init__(self, pairs: int = _PAIRS_IN_ALL) -> None:
        self.pairs_left = pairs

    def compare(self, before: str, after: str) -> list[Piece]:
        """Empty where the two have the same words."""
        old, new = _WORD.findall(before), _WORD.findall(after)
        old_words, new_words = [each.rstrip() for each in old], [each.rstrip() for each in new]
        if old_words == new_words:
            return []
        pieces: list[Piece] = []
        old_at = new_at = 0
        for old_start, new_start, length in self._shared_runs(old_words, new_words):
            pieces += [
                Piece(Change.REMOVED, "".join(old[old_at:old_start])),
                Piece(Change.ADDED, "".join(new[new_at:new_start])),
            ]
            old_at, new_at = old_start + length, new_start + length
            opens, ends = old_start == new_start == 0, (old_at, new_at) == (len(old), len(new))
            pieces += _in_context(new[new_start:new_at], opens=opens, ends=ends)
        return [piece for piece in pieces if piece.text]

    def _shared_runs(self, old: list[str], new: list[str]) -> list[tuple[int, int, int]]:
        """Where each run starts in either text, and its length. The last reaches both ends."""
        head = Prefix.similarity(old, new)
        tail = Postfix.similarity(old[head:], new[head:])
        old_middle, new_middle = old[head : len(old) - tail], new[head : len(new) - tail]
        pairs, runs = len(old_middle) * len(new_middle), []
        if pairs <= min(self.pairs_left, _PAIRS_PER_TEXT):
            self.pairs_left -= pairs
            runs = [
                (head + block.a, head + block.b, block.size)
                for block in Indel.editops(old_middle, new_middle).as_matching_blocks()
                if not _is_chance(old_middle[block.a : block.a + block.size])
            ]
        return [(0, 0, head), *runs, (len(old) - tail, len(new) - tail, tail)]


def _is_chance(shared: list[str]) -> bool:
    """A lone "the" or "of" between two changes would only chop a rewritten sentence up."""
    return len(shared) < 2 and len("".join(shared)) < 4


def _in_context(kept: list[str], *, opens: bool, ends: bool) -> list[Piece]:
    after_change, before_change = 0 if opens else _CONTEXT_WORDS, 0 if ends else _CONTEXT_WORDS
    if len(kept) <= after_change + before_change + _CONTEXT_WORDS:
        return [Piece(Change.KEPT, "".join(kept))]
    resume = len(kept) - before_change
    return [
        Piece(Change.KEPT, "".join(kept[:after_change])),
        Piece(Change.SKIPPED, "".join(kept[after_change:resume])),
        Piece(Change.KEPT, "".join(kept[resume:])),
    ]
