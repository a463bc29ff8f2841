"""The model's figures against each group of annotators alone."""

import numpy as np
import polars as pl

from app.errors import InputError
from app.evidence.group_limits import LONGEST_NAME
from app.evidence.metrics.intake import Labelled
from app.evidence.metrics.resampling import Resampler, Spread
from app.evidence.metrics.result import MAX_ATTRIBUTES, MAX_GROUPS, VIEWS, Group
from app.evidence.metrics.scoring import Task, Views, plain
from app.evidence.metrics.votes import Array, count_votes
from app.evidence.pooling import Attribute, read_attribute
from app.evidence.run import Run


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
            shown.append(attribute)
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
                "intervals": spread.ranges(),
            }
        )

    compared = {}
    for done, attribute in enumerate(attributes):
        run.progress(0.7 + 0.3 * done / len(attributes), "Comparing groups of annotators")
        rows = labelled.rows.join(attribute.members, on="annotator")
        compared[attribute.name[:LONGEST_NAME]] = {
            name: figures_of(rows.filter(group=name)) for name in rows["group"].unique().sort()
        }
    return compared
