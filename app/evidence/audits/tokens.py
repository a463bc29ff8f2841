"""Splitting text into words, in any script."""

import polars as pl

# These scripts put no spaces between words, so each character stands for one.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"


def has_unspaced_script(texts: pl.Series) -> bool:
    return bool(texts.str.contains(_UNSPACED).any())


def spaced(texts: pl.Series) -> pl.Series:
    return texts.str.normalize("NFC").str.replace_all(rf"{_UNSPACED}\p{{M}}*", " $0 ")


def words_of(texts: pl.Series) -> pl.Series:
    """For each text, a list of its lower-cased runs of word characters."""
    return spaced(texts).str.to_lowercase().str.extract_all(r"\w+")
