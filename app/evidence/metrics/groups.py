"""The model's figures against each group of annotators alone."""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy import special

from app.errors import InputError
from app.evidence.group_limits import LONGEST_NAME
from app.evidence.intervals import SIGNIFICANCE
from app.evidence.metrics.intake import Labelled
from app.evidence.metrics.resampling import Ranges, Resampler, Spread, stored_interval
from app.evidence.metrics.result import MAX_ATTRIBUTES, MAX_GROUPS, VIEWS, Group
from app.evidence.metrics.scoring import Task, Views, plain
from app.evidence.metrics.votes import Array, Votes, count_votes
from app.evidence.pooling import Attribute, read_attribute
from app.evidence.run import Run

_MOST_BLOCKS = 20


def attributes_to_show(run: Run, labelled: Labelled, notes: list[str]) -> list[Attribute]:
    table = labelled.table
    columns = list(dict.fromkeys(table.text(name).name for name in run.columns("group", table)))
    if len(columns) > MAX_ATTRIBUTES:
        raise InputError(f"Choose at most {MAX_ATTRIBUTES} columns of groups.", field="group")
    if columns and not labelled.predictions:
        notes.append("There are no figures per group, because there are no predictions.")
        return []
    shown = []
    for column in columns:
        attribute = read_attribute(
            table, run.options["annotator"], column, among=labelled.rows["annotator"]
        ).pooled(most=MAX_GROUPS)
        notes += attribute.notes
        if attribute.members["group"].n_unique() > 1:
            shown.append(replace(attribute, name=attribute.name[:LONGEST_NAME]))
        else:
            notes.append(f"“{attribute.name}” leaves only one group, so it has no figures.")
    return shown


def compare_groups(
    run: Run,
    labelled: Labelled,
    attributes: list[Attribute],
    task: Task,
    flip_rate: float,
    resampled_flip_rates: Array,
) -> dict[str, dict[str, Group]]:
    """Every group is deconvolved with the flip rate of all annotators."""

    def figures_of(rows: pl.DataFrame) -> Group:
        votes = count_votes(rows, labelled.classes.count)
        exact = Views(votes, task).as_labelled(flip_rate)
        resampler = Resampler(votes, task, run.seed)
        sorts, score = resampler.sorts, task.scorer(resampler.sorts)
        banded = score(sorts.deconvolved(resampler.as_observed, np.array([flip_rate])))
        spread = Spread(exact["deconvolved"], banded)
        for resamples, counts in resampler.batches():
            spread.add(score(sorts.deconvolved(counts, resampled_flip_rates[resamples])))
        return Group.model_validate(
            {view: plain(exact[view]) for view in VIEWS}
            | {
                "labels": rows.height,
                "items": votes.items.height,
                "annotators": rows["annotator"].n_unique(),
                "intervals": _widened(spread.ranges(), _reach_of_annotators(rows, votes, task)),
            }
        )

    compared = {}
    for done, attribute in enumerate(attributes):
        run.progress(0.7 + 0.2 * done / len(attributes), "Comparing groups of annotators")
        rows = labelled.rows.join(attribute.members, on="annotator")
        compared[attribute.name] = {
            name: figures_of(rows.filter(group=name)) for name in rows["group"].unique().sort()
        }
    return compared


def _reach_of_annotators(rows: pl.DataFrame, votes: Votes, task: Task) -> dict[str, float]:
    """Half of each figure's interval over the choice of annotators, by leaving some out in turn."""
    blocks = min(rows["annotator"].n_unique(), _MOST_BLOCKS)
    test_row, block, weight = rows.select(
        (pl.col("item").cast(pl.Int64) * votes.classes + pl.col("label")).rank("dense") - 1,
        pl.col("annotator").rank("dense") % blocks,
        1 / pl.len().over("item"),
    ).get_columns()
    score = task.scorer(votes)
    without = [
        score(np.bincount(test_row, weight * (block != each))[:, None]) for each in range(blocks)
    ]
    level = special.stdtrit(blocks - 1, 1 - SIGNIFICANCE / 2)
    values = {metric: np.concatenate([each[metric] for each in without]) for metric in without[0]}
    # A figure that hangs on one block of annotators could be anything.
    return {
        metric: np.nan_to_num(level * each.std() * np.sqrt(blocks - 1), nan=1)
        for metric, each in values.items()
    }


def _widened(over_items: Ranges, reach: dict[str, float]) -> Ranges:
    """A group stands for others like it, so its intervals allow for both sources of error."""
    widened = dict(over_items)
    for metric, ends in over_items.items():
        if ends:
            middle, half = (ends[0] + ends[1]) / 2, np.hypot((ends[1] - ends[0]) / 2, reach[metric])
            widened[metric] = stored_interval((middle - half, middle + half))
    return widened
