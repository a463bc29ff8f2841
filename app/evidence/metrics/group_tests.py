"""Whether a model serves a group of annotators worse than a random group of that size.

People differ from one another whatever their group, so groups are shuffled among annotators, and
never among labels.
"""

import numpy as np
import polars as pl

from app.evidence.chance import is_beyond_chance, permutation_p
from app.evidence.intervals import ratio
from app.evidence.metrics.result import GroupTest, Metric
from app.evidence.metrics.scoring import Task
from app.evidence.metrics.votes import Array
from app.evidence.pooling import Attribute

# With very many annotators there are fewer shuffles, down to what eight columns need.
_SHUFFLES = (199, 999)
_ANNOTATORS_SHUFFLED = 20_000_000
_BATCHES = 100


def against_random_groups(
    rows: pl.DataFrame, attributes: list[Attribute], task: Task, metric: Metric, seed: int
) -> dict[str, GroupTest]:
    if not attributes:
        return {}
    credit = _credit_by_annotator(rows, task, metric)
    return {
        attribute.name: _test(credit, attribute, len(attributes), np.random.default_rng(seed))
        for attribute in attributes
    }


def _credit_by_annotator(rows: pl.DataFrame, task: Task, metric: Metric) -> Array:
    """Each annotator's votes, and what the model earns on them: by sum, side and annotator.

    Accuracy is one mean over the votes. To first order, AUC is the sum of two: of the share of
    negative votes that each positive one outranks, and the reverse.
    """
    vote = 1 / rows.select(pl.len().over("item", "annotator")).to_series().to_numpy()
    label, output = rows["label"].to_numpy().astype(np.intp), rows["output"].to_numpy()
    if metric == "roc_auc":
        levels, level = np.unique(output, return_inverse=True)
        at = np.bincount(label * len(levels) + level, vote, 2 * len(levels)).reshape(2, -1)
        below = (at.cumsum(axis=1) - at / 2) / at.sum(axis=1, keepdims=True)
        earned = np.where(label, below[0, level], 1 - below[1, level])
        sides = [label == 0, label == 1]
    else:
        earned = label == (output if task.threshold is None else output >= task.threshold)
        sides = [np.ones(len(label))]
    annotator = rows["annotator"].rank("dense").to_numpy() - 1
    return np.array(
        [[np.bincount(annotator, each * side) for side in sides] for each in (vote * earned, vote)]
    )


def _test(
    credit: Array, attribute: Attribute, columns: int, random: np.random.Generator
) -> GroupTest:
    members = attribute.members.with_row_index().sort("group")
    starts = members["group"].is_first_distinct().arg_true()
    overall = credit[0].sum(axis=1) / credit[1].sum(axis=1)

    def shortfalls(lines: Array) -> Array:
        """Each line of annotators is cut into groups of the real sizes."""
        earned, votes = np.add.reduceat(credit[:, :, lines], starts.to_numpy(), axis=-1)
        short: Array = np.nansum(overall[:, None, None] - ratio(earned, votes), axis=0)
        return short.round(12)

    line = members["index"].to_numpy()
    shuffles = np.clip(_ANNOTATORS_SHUFFLED // len(line), *_SHUFFLES)
    batches = np.array_split(np.broadcast_to(line, (shuffles, len(line))), _BATCHES)
    shuffled = (shortfalls(random.permuted(batch, axis=1)) for batch in batches)
    found = np.vstack([shortfalls(line[None]), *shuffled])
    # In units of its own spread, or the smallest group would nearly always come last.
    found = np.nan_to_num(ratio(found, found.std(axis=0)))
    p_value = permutation_p(found[0].max(), found[1:].max(axis=1))
    worst = members["group"][starts[int(found[0].argmax())]]
    is_clear = is_beyond_chance(p_value, among=columns)
    return GroupTest(p_value=p_value, served_worse=worst if is_clear else None)
