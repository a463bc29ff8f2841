"""Picking a few words out of a text file of word vectors, which may hold millions."""

import math
from collections.abc import Collection

import numpy as np

from app.errors import InputError
from app.evidence.intervals import Floats
from app.tables.source import TableSource
from app.tables.spelling import shortened

_LONGEST_LINE = 1_000_000


def read_vectors(source: TableSource, words: Collection[str]) -> dict[str, Floats]:
    """A vector of length 1 for each word that the file has. Its first line there counts."""
    wanted = set(words)
    vectors: dict[str, Floats] = {}
    size = None
    # Large vocabularies hold a few broken words, which are no reason to refuse the rest.
    with source.path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), ""), start=1):
            if "\0" in line or len(line) == _LONGEST_LINE:
                raise InputError(
                    f"{source.name} is not lines of UTF-8 text. Unpack it, or save the vectors in "
                    "the text format of word2vec or GloVe.",
                    field="vectors",
                )
            word, *rest = line.split(maxsplit=1) or [""]
            if word not in wanted or _is_header(number, line):
                continue
            where = f"{source.name}, line {number:,}"
            vector = _vector(where, word, "".join(rest))
            size = size or len(vector)
            if len(vector) != size:
                raise InputError(
                    f"{where}: “{shortened(word)}” has {len(vector):,} numbers, where the words "
                    f"before it have {size:,}."
                )
            vectors[word] = vector
            wanted.remove(word)
            if not wanted:
                break
    if not vectors:
        raise InputError(
            f"{source.name} has none of the words. Each line should hold a word and then its "
            "numbers, with spaces between.",
            field="vectors",
        )
    return vectors


def _is_header(number: int, line: str) -> bool:
    """word2vec and fastText begin with the number of words and the size of a vector."""
    return number == 1 and len(fields := line.split()) == 2 and all(map(str.isdecimal, fields))


def _vector(where: str, word: str, numbers: str) -> Floats:
    try:
        vector = np.array(numbers.split(), dtype=np.float64)
    except ValueError:
        raise InputError(
            f"{where}: “{shortened(word)}” must be followed by numbers only, with decimal points."
        ) from None
    if not 0 < math.hypot(*vector) < math.inf:
        raise InputError(f"{where}: the vector of “{shortened(word)}” is empty, zero or infinite.")
    return vector / math.hypot(*vector)
