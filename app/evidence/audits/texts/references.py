"""Measures of texts against their references: word error rate, BLEU, ROUGE and METEOR."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from importlib.metadata import version
from importlib.util import find_spec
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import polars as pl
from rapidfuzz.distance import LCSseq, Levenshtein
from sacrebleu.metrics.bleu import BLEU
lazy from nltk.stem.porter import PorterStemmer
lazy from nltk.translate.meteor_score import single_meteor_score

from app.evidence.audits.texts.measures import About, Measure, mean_of
from app.evidence.audits.tokens import spaced, words_of
from app.evidence.intervals import Floats

Words = list[str]

_ORDERS = 4


def has_meteor() -> bool:
    return find_spec("nltk") is not None


def against_references(texts: pl.Series, references: pl.Series) -> Iterator[Measure]:
    """A blank text is scored, as one that missed every word. A blank reference cannot be."""
    has_reference = references.is_not_null().to_numpy()
    both = [column.filter(has_reference).fill_null("") for column in (texts, references)]
    as_written = [spaced(column).to_list() for column in both]
    words = [words_of(column.str.replace_all("_", " ")).to_list() for column in both]

    def for_each_text(statistics: Callable[..., object], columns: Sequence[list[object]]) -> Floats:
        found = np.array(list(map(statistics, *columns, strict=True)), dtype=np.float64)
        every = np.full((len(texts), *found.shape[1:]), np.nan)
        every[has_reference] = found
        return every

    errors = for_each_text(_word_errors, as_written)
    yield Measure("wer", _WER, errors)
    yield mean_of("mean_wer", _MEAN_WER, errors[:, 0] / errors[:, 1])
    counts = for_each_text(partial(_bleu_counts, BLEU(effective_order=True)), as_written)
    yield Measure("bleu", _BLEU, counts, _bleu, most=100)
    rouge = for_each_text(_rouge, words)
    for (key, about), values in zip(_ROUGE.items(), rouge.T, strict=True):
        yield mean_of(key, about, values, most=1)
    if has_meteor():
        about = About(
            title="METEOR",
            meaning="Shared words and stems, less a penalty for their order, from 0 to 1.",
            source=f"NLTK {version('nltk')} with Porter stems, and without WordNet's synonyms",
            better="higher",
        )
        yield mean_of("meteor", about, for_each_text(_meteor(), words), most=1)


def _word_errors(text: str, reference: str) -> tuple[int, int]:
    expected = reference.split()
    return Levenshtein.distance(text.split(), expected), len(expected)


def _bleu_counts(metric: BLEU, text: str, reference: str) -> list[int]:
    score = metric.sentence_score(text, [reference])
    return [*score.counts, *score.totals, score.sys_len, score.ref_len]


def _bleu(sums: Floats) -> Floats:
    def score(row: list[int]) -> float:
        matches, totals = row[:_ORDERS], row[_ORDERS:-2]
        # With no text of four words there is nothing to count, and the library's 0 would mislead.
        if not all(totals):
            return np.nan
        return BLEU.compute_bleu(matches, totals, row[-2], row[-1], smooth_method="exp").score

    return np.array([score(row) for row in sums.astype(int).tolist()])


def _rouge(text: Words, reference: Words) -> tuple[float, float, float]:
    def f1(shared: int, both_lengths: int) -> float:
        return 2 * shared / both_lengths if shared else 0.0

    lengths = len(text) + len(reference)
    return (
        f1((Counter(text) & Counter(reference)).total(), lengths),
        f1((Counter(pairwise(text)) & Counter(pairwise(reference))).total(), lengths - 2),
        f1(LCSseq.similarity(text, reference), lengths),
    )


def _meteor() -> Callable[[Words, Words], float]:
    stemmer = SimpleNamespace(stem=cache(PorterStemmer().stem))
    # WordNet is a download of its own, and English only: it would favour the English speakers.
    no_synonyms = SimpleNamespace(synsets=lambda word: ())
    return lambda text, reference: single_meteor_score(
        reference, text, stemmer=stemmer, wordnet=no_synonyms
    )


_WER = About(
    title="Word error rate",
    meaning="Words changed, added or missed, as a share of all the words of the references.",
    source="Edit distance as in jiwer, where capitals and punctuation count",
    better="lower",
    is_share=True,
)
_MEAN_WER = _WER.model_copy(
    update={
        "title": "Mean word error rate per text",
        "meaning": "The word error rate of each text, averaged, so that short texts count in full.",
    }
)
_BLEU = About(
    title="BLEU",
    meaning="Runs of one to four words shared with the references, from 0 to 100.",
    source=f"sacreBLEU {version('sacrebleu')} with its defaults",
    better="higher",
)
_ROUGE = {
    key: About(
        title=title,
        meaning=f"{shared} shared with the reference, from 0 to 1.",
        source="F1 as in rouge-score, without stemming, and in every script",
        better="higher",
    )
    for key, title, shared in (
        ("rouge1", "ROUGE-1", "Single words"),
        ("rouge2", "ROUGE-2", "Pairs of neighbouring words"),
        ("rougeL", "ROUGE-L", "The longest sequence of words"),
    )
}
