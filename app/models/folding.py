"""Text as it is searched and sorted: bare words, whatever their case and accents."""

import re
import unicodedata

# Accents of Latin, Greek and Cyrillic, the optional vowels of Hebrew and Arabic, and soft hyphens.
# The vowel signs of other scripts tell words apart, and stay.
_OPTIONAL_MARKS = re.compile("[\u00ad\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u0655]")
# Thai, Lao, Myanmar, Khmer, Japanese and Chinese put no spaces between words.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U000323af]"
)
# Letters that Unicode does not take apart, as people type them on other keyboards.
_PLAIN_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}


class _Spellings(dict[int, str]):
    """A table for `str.translate`, filled in as characters are met."""

    def __missing__(self, code: int) -> str:
        bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", chr(code)))
        letter = unicodedata.normalize("NFC", bare)
        if letter and unicodedata.category(letter[0])[0] not in "LMN":
            letter = " "
        self[code] = (
            f" {letter} " if _UNSPACED.match(letter) else _PLAIN_LETTERS.get(letter, letter)
        )
        return self[code]


_SPELLINGS = _Spellings()


def folded(text: str) -> str:
    """The words, with one space between them. In an unspaced script, each character is a word."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().translate(_SPELLINGS).split())
