"""Annotators whose labels are so alike that they may be one person's, or one vote's, copies."""

import numpy as np
import polars as pl
from scipy import special
from scipy.sparse import csr_array

from app.evidence.chance import is_beyond_chance
from app.evidence.report import Finding

# Pairs grow with the square of the annotators, and copies matter only if they gave many labels.
_MOST_ANNOTATORS = 1_000
_FEWEST_SHARED = 20
# These are disagreements over what guessing would give, which is 1 less Cohen's kappa.
_AS_COPIES = 0.02
_LEAST_OF_PEOPLE = 0.05
# Two like-minded people may differ this much less than the table's annotators do in general.
_LIKE_MINDED = 0.25


def identical_annotators(rows: pl.DataFrame) -> Finding | None:
    """`rows` has an `item` (numbered from 0), an `annotator` and a `label` for each label."""
    shared, differing, by_guessing, pairs = _pairs(rows)
    if not by_guessing.sum():
        return None
    least = max(_LEAST_OF_PEOPLE, _LIKE_MINDED * differing.sum() / by_guessing.sum())
    compared = np.count_nonzero(shared >= _FEWEST_SHARED)
    alike = np.flatnonzero((shared >= _FEWEST_SHARED) & (differing <= _AS_COPIES * by_guessing))
    p_values = special.pdtr(differing[alike], least * by_guessing[alike])
    copies = [
        pair for pair, p in zip(alike, p_values, strict=True) if is_beyond_chance(p, int(compared))
    ]
    if not copies:
        return None
    clearest = max(copies, key=lambda pair: shared[pair])
    return Finding(
        code="identical_annotators",
        text=f"{len(np.unique(pairs[:, copies])):,} of the annotators agree more closely than "
        "people who work apart do. Two of them gave the same label on "
        f"{shared[clearest] - differing[clearest]:,.0f} of the {shared[clearest]:,.0f} items "
        "that both labelled. If these are copies of one set of labels, they hide disagreement "
        "and make a model look better.",
    )


def _pairs(rows: pl.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """For each pair with items in common: how many, how many differ, and would by guessing."""
    busiest = rows["annotator"].value_counts().top_k(_MOST_ANNOTATORS, by=["count", "annotator"])
    numbered = busiest.with_row_index("number")
    cells = (
        rows.join(numbered, on="annotator")
        .group_by(pl.col("item").cast(pl.Int64), "number")
        .agg(pl.min("label"))
        .with_columns(pl.col("label").rank("dense"))
        .with_columns(
            answer=(pl.col("item") * (pl.max("label") + 1) + pl.col("label")).rank("dense")
        )
    )

    def by_annotator(column: str) -> csr_array:
        places = (cells["number"].to_numpy(), cells[column].to_numpy())
        return csr_array((np.ones(cells.height), places))

    items, answers, labels = map(by_annotator, ("item", "answer", "label"))
    shared, same = ((each @ each.T).toarray() for each in (items, answers))
    habits = labels / labels.sum(axis=1)[:, None]
    by_guessing = shared * (1 - (habits @ habits.T).toarray())
    pair = np.nonzero(np.triu(shared, 1))
    return shared[pair], (shared - same)[pair], by_guessing[pair], np.array(pair)
