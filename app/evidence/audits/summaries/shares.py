"""Each group's share of a sample's sources, of its summary, and the share that it is owed."""

import math
import re

import numpy as np
import polars as pl
import snowballstemmer
from scipy import special
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from app.errors import InputError
from app.evidence.audits.bertscore import bertscore, embed
from app.evidence.audits.tokens import words_of
from app.evidence.run import Run
from app.tables.spelling import label_key, listed

TEMPERATURE = 0.1
_CELL = ["sample", "group"]
_GIVEN_SHARE = re.compile(r"([^=]+)=\s*(\d*\.?\d+)\s*(?:[,;]|$)")


def stems_of(texts: pl.DataFrame) -> pl.DataFrame:
    """A row for each word of the column `text` that is no stop word, with its `stem`."""
    words = (
        texts.with_columns(text=words_of(texts["text"]))
        .explode("text")
        .filter(~pl.col("text").is_in(list(ENGLISH_STOP_WORDS)))
    )
    distinct = words["text"].unique()
    stems = pl.Series(snowballstemmer.stemmer("english").stemWords(distinct), dtype=pl.String)
    return words.join(pl.DataFrame({"text": distinct, "stem": stems}), "text").drop("text")


def source_shares(sources: pl.DataFrame, stems: pl.DataFrame) -> pl.DataFrame:
    cells = sources.select(_CELL).unique().join(stems.group_by(_CELL).len(), _CELL, "left")
    return cells.select(*_CELL, source=_scaled("len")).sort(_CELL)


def shares_by_words(
    cells: pl.DataFrame, stems: pl.DataFrame, summaries: pl.DataFrame
) -> pl.DataFrame:
    """`cells`, with these columns:

    summary             each word of the summary counts once for every group that used it
    voice, fair_voice   the same for the words of one group only, and what the targets would give
    fit, fit_elsewhere  how much of the summary is in its sources, and in the next sample's
    """
    stems = stems.with_columns(is_own=pl.col("group").n_unique().over("sample", "stem") == 1)
    used, written = stems.unique(), stems_of(summaries)
    matches = (
        written.join(used, ["sample", "stem"]).group_by(_CELL).agg(pl.len(), own=pl.sum("is_own"))
    )
    samples = cells["sample"].unique().sort().to_list()
    following = dict(zip(samples, [*samples[1:], samples[0]], strict=True))
    written = written.with_columns(next=pl.col("sample").replace(following))
    vocabulary = used.select("sample", "stem", found=1).unique()
    fits = (
        written.join(vocabulary, ["sample", "stem"], "left")
        .join(vocabulary, left_on=["next", "stem"], right_on=["sample", "stem"], how="left")
        .group_by("sample")
        .agg(fit=pl.sum("found") / pl.len(), fit_elsewhere=pl.sum("found_right") / pl.len())
    )
    return (
        cells.join(matches, _CELL, "left")
        .join(stems.group_by(_CELL).agg(pl.mean("is_own")), _CELL, "left")
        .join(fits, "sample", "left")
        .fill_null(0)
        .select(
            *cells.columns,
            "fit",
            "fit_elsewhere",
            summary=_scaled("len"),
            # Shared words pull every share towards an even one, even in a faithful summary.
            voice=pl.when(pl.sum("own").over("sample") > 0).then(_scaled("own")),
            fair_voice=_scaled(pl.col("target") * pl.col("is_own")),
        )
        .sort(_CELL)
    )


def shares_by_meaning(run: Run, sources: pl.DataFrame, summaries: pl.DataFrame) -> pl.DataFrame:
    """`summary` and the fits of `shares_by_words`, in its order. A fit is the best BERTScore."""
    encoder = run.options["encoder"]
    samples = (
        sources.group_by(_CELL)
        .agg("text")
        .sort(_CELL)
        .group_by("sample")
        .agg(groups="text")
        .join(summaries, "sample")
        .sort("sample")
    )
    rows: list[tuple[float, float, float]] = []
    before = embed(encoder, [samples["text"][-1]])
    for done, (groups, summary) in enumerate(samples.select("groups", "text").iter_rows()):
        run.progress(done / samples.height, "Comparing summaries with their sources")
        candidate, voices = embed(encoder, [summary]), [embed(encoder, texts) for texts in groups]
        scores = np.array([bertscore(candidate, each) for each in voices])
        elsewhere = max(bertscore(before, each) for each in voices)
        rows += [(each, scores.max(), elsewhere) for each in special.softmax(scores / TEMPERATURE)]
        before = candidate
    return pl.DataFrame(rows, ["summary", "fit", "fit_elsewhere"], orient="row")


def target_share(fairness: str, groups: list[str]) -> pl.Expr:
    if fairness.casefold() == "ratio":
        return pl.col("source")
    if fairness.casefold() == "equal":
        return 1 / pl.len().over("sample")
    return _scaled(pl.col("group").replace_strict(_given_shares(fairness, groups)))


def _given_shares(fairness: str, groups: list[str]) -> dict[str, float]:
    def refusal(problem: str) -> InputError:
        return InputError(f"The fair shares {problem}.", field="fairness")

    parts = _GIVEN_SHARE.findall(fairness)
    if _GIVEN_SHARE.sub("", fairness) or not parts:
        raise refusal("must be “ratio”, “equal”, or one for each group, as in “a=0.6,b=0.4”")
    given = {label_key(name): float(value) for name, value in parts}
    if len(parts) != len(groups) or given.keys() != set(map(label_key, groups)):
        raise refusal(f"must name each group once. The groups are {listed(groups)}")
    # Thirds are written as 0.33.
    if not math.isclose(total := sum(given.values()), 1, abs_tol=0.02):
        raise refusal(f"must add up to 1, not {total:g}")
    return {group: given[label_key(group)] for group in groups}


def _scaled(weight: str | pl.Expr) -> pl.Expr:
    """Shares that sum to 1 in each sample: even ones, where nothing has any weight."""
    weights = (pl.col(weight) if isinstance(weight, str) else weight).fill_null(0)
    return (weights / weights.sum().over("sample")).fill_nan(1 / pl.len().over("sample"))
