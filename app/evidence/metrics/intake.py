"""From the user's tables to numbered items and classes, counting what is left out."""

from dataclasses import dataclass, replace
from typing import Literal

import polars as pl

from app.errors import InputError
from app.evidence.doubts import check_classes, check_score
from app.evidence.labels import assumed_pair, label_values, listed, positive_labels, usable_labels
from app.evidence.metrics.result import MAX_CLASSES
from app.evidence.outputs import class_columns, column_for_positive, required_threshold
from app.evidence.run import Run
from app.tables.spelling import counted
from app.tables.table import Table
from app.tables.wide import key_column


@dataclass(frozen=True)
class Classes:
    # The class of each label. With a positive class, that is 1 and the other is 0.
    numbers: dict[str, int]
    has_positive: bool

    @property
    def count(self) -> int:
        return 2 if self.has_positive else len(self.numbers)


@dataclass(frozen=True)
class Output:
    """The column that holds what the model said."""

    table: Table
    item_column: str
    column: str
    kind: Literal["scores", "labels"]


@dataclass(frozen=True)
class Labelled:
    # As it was read, with the rows that are left out of `rows`.
    table: Table
    # A row per usable label: `item` (from 0), `annotator`, `label` (its class), and the model's
    # `output` for the item, if there is one.
    rows: pl.DataFrame
    classes: Classes
    predictions: Literal["scores", "labels"] | None
    # None unless the predictions are scores.
    threshold: float | None
    # The usable labels, and their items, before those with no prediction were left out.
    usable_labels: int
    usable_items: int
    notes: list[str]


def read_labelled(run: Run) -> Labelled:
    table = run.table("labels")
    item, annotator, label = (
        table.text(run.options[role]).name for role in ("item", "annotator", "label")
    )
    if len({item, annotator, label}) < 3:
        raise InputError("The item, the annotator and the label must be three different columns.")
    usable = usable_labels(run, table)
    notes: list[str] = []
    output = _find_output(run, table, notes)
    classes = _classes(run, usable, needs_positive=bool(output and output.kind == "scores"))
    outputs, threshold = {}, None
    labels, items = usable.cells.height, usable.text(item).n_unique()
    if output:
        given = _output_of_each_row(run, usable.text(item), output, classes, notes)
        usable = usable.without(given.is_null(), "whose item has no prediction")
        outputs = {"output": given.drop_nulls()}
        if output.kind == "scores":
            span = outputs["output"].min(), outputs["output"].max()
            threshold = required_threshold(span, run.options["threshold"])
    rows = pl.DataFrame(
        {
            "item": usable.text(item).rank("dense") - 1,
            "annotator": usable.text(annotator),
            "label": usable.labels(label).replace_strict(classes.numbers, return_dtype=pl.UInt32),
            **outputs,
        }
    )
    if not rows.select((pl.col("annotator") != pl.first("annotator").over("item")).any()).item():
        raise InputError(
            f"No item in {table.name} has labels from two annotators, so it cannot show where "
            "people disagree. Use the labels from before any vote or average, and check the "
            "item and annotator columns."
        )
    return Labelled(
        table=table,
        rows=rows,
        classes=classes,
        predictions=output.kind if output else None,
        threshold=threshold,
        usable_labels=labels,
        usable_items=items,
        notes=usable.notes + notes,
    )


def _find_output(run: Run, labels: Table, notes: list[str]) -> Output | None:
    if run.options["score"] and run.options["predicted"]:
        raise InputError("Choose a score or a predicted label, not both.", field="predicted")
    table, item_column = labels, run.options["item"]
    if "predictions" in run.sources:
        table = run.table("predictions")
        notes += table.notes
        item_column = table.find(item_column)
        if item_column is None:
            item_column = key_column(table, "item")
            notes.append(f"{table.name}: its column “{item_column}” was taken to name the item.")

    def chosen(option: str) -> str | None:
        """People's labels may be headed "score" too, and are never the model's."""
        column = run.column(option, table)
        if column and table is labels and table.find(column) == table.find(run.options["label"]):
            if run.options[option]:
                raise InputError("The model's output cannot be the label column.", field=option)
            return None
        return column

    if not run.options["predicted"] and (column := chosen("score")):
        return Output(table, item_column, column, "scores")
    if column := chosen("predicted"):
        return Output(table, item_column, column, "labels")
    if table is labels:
        return None
    values = label_values(labels, run.options["label"])
    positive = run.options["positive"] or (assumed_pair(values) or ())[:1]
    likeliest = column_for_positive(class_columns(table.cells.columns, values), positive, values)
    raise InputError(
        f"Say which column of {table.name} holds the model's score (--score) or its predicted "
        f"label (--predicted). Its columns are {listed(table.cells.columns)}."
        + (f" Of these, {listed([likeliest])} looks like the score." if likeliest else ""),
        field="score",
    )


def _classes(run: Run, table: Table, *, needs_positive: bool) -> Classes:
    column = run.options["label"]
    if table.text(column).n_unique() > MAX_CLASSES:
        raise InputError(
            f"The column “{column}” of {table.name} has more than {MAX_CLASSES:,} different "
            "labels, which is the limit. Is it the column of labels?",
            field="label",
        )
    values = label_values(table, column)
    pair = assumed_pair(values)
    check_classes(run, table, values)
    if run.options["positive"] or needs_positive or pair:
        positive = positive_labels(table, column, run.options["positive"])
        known = values.union(positive, pair or ())
        return Classes({value: int(value in positive) for value in known}, has_positive=True)
    if len(values) == 1:
        raise InputError(
            f"Every label in {table.name} is {listed(values)}. At least two classes are needed.",
            field="label",
        )
    # Numbered by use and not by name, so that renaming a label leaves even the intervals alone.
    ids = {role: table.text(run.options[role]) for role in ("item", "annotator")}
    uses = pl.DataFrame({"label": table.labels(column), **ids})
    by_use = uses["label"].value_counts(name="len")
    tied = uses.join(by_use.filter(pl.col("len").is_duplicated()), on="label", how="semi")
    cell = pl.col("item") + " " + pl.col("annotator")
    cells = (
        tied.with_columns(cell=cell)
        .group_by("label")
        .agg(first=pl.min("cell"), last=pl.max("cell"))
    )
    by_use = by_use.join(cells, on="label", how="left")
    in_order = by_use.sort("len", "first", "last", "label")["label"]
    return Classes({value: number for number, value in enumerate(in_order)}, has_positive=False)


def _output_of_each_row(
    run: Run, items: pl.Series, output: Output, classes: Classes, notes: list[str]
) -> pl.Series:
    column = output.column
    table = output.table.with_missing_as_blank(column, keep=classes.numbers)
    values = table.numbers(column) if output.kind == "scores" else _chosen(table, column, classes)
    if output.kind == "scores":
        check_score(run, replace(table, notes=notes), values, classes.numbers)
    by_item = table.one_per(output.item_column, values)
    labelled = items.to_frame("key")
    outputs = labelled.join(by_item, on="key", how="left", maintain_order="left")["value"]
    if outputs.is_null().all():
        raise InputError(
            f"No labelled item has a prediction in {table.name}. Items are matched as text, and "
            f"the labels have items such as {listed(set(items[:3]))}.",
            field="predictions",
        )
    nameless = (table.text(output.item_column).is_null() & values.is_not_null()).sum()
    if unused := by_item.join(labelled, on="key", how="anti").height + int(nameless):
        notes.append(
            f"{table.name}: left out {counted(unused, 'prediction')} with no labelled item."
        )
    return outputs


def _chosen(table: Table, column: str, classes: Classes) -> pl.Series:
    chosen = table.labels(column)
    table.refuse(
        ~chosen.is_in(list(classes.numbers)),
        column,
        f"is not one of the annotators' labels, which are {listed(classes.numbers)}",
    )
    return chosen.replace_strict(classes.numbers, default=None, return_dtype=pl.UInt32)
