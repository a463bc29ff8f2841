"""Bias amplification (Zhao, Wang, Yatskar, Ordonez and Chang, 2017)."""

import numpy as np
import polars as pl

from app.errors import InputError
from app.evidence.audits.columns import MOST_GROUPS, categories, stored
from app.evidence.audits.wording import chance, share
from app.evidence.intervals import (
    RESAMPLES,
    Floats,
    Interval,
    is_clearly_not_zero,
    percentiles,
)
from app.evidence.report import Figures, Report
from app.evidence.run import Run
from app.tables.spelling import counted, label_key, listed

MOST_LABELS = 20_000
_GROUPS_NAMED = 5


class Label(Figures):
    # The groups that hold more than an even share of its training rows, the largest first.
    leading_groups: list[str]
    training_rows: int
    predicted_rows: int
    # The leading groups' share of those rows. None where no group leads.
    training_share: float | None
    predicted_share: float | None
    amplification: float


class AmplificationReport(Report):
    mean_amplification: float
    interval: Interval | None
    group_count: int
    label_count: int
    # The labels that some group leads, and those of them in which its lead grows.
    skewed_count: int
    amplified_count: int
    # The most amplified first.
    labels: dict[str, Label]

    def rows(self) -> list[list[str]]:
        return [["Label", "Leading group", "In training", "In predictions"]] + [
            [
                name,
                ", ".join(each.leading_groups) or "none",
                share(each.training_share),
                share(each.predicted_share),
            ]
            for name, each in self.labels.items()
        ]


def compute(run: Run) -> AmplificationReport:
    training, notes = _counts(run, "training")
    predicted, more_notes = _counts(run, "predicted")
    notes += more_notes
    group_count = training["group"].n_unique()
    if group_count < 2:
        raise InputError(f"{run.sources['training'].name} has one group only, and so no skew.")
    _check_shared(training, predicted, notes)

    leads = pl.col("rows") * group_count > pl.col("total")
    labels = (
        training.join(
            predicted.select("label", "group", guessed="rows"), ["label", "group"], "left"
        )
        .sort("rows", "group", descending=[True, False])
        .group_by("label")
        .agg(
            name=pl.col("label_name").first(),
            leading_groups=pl.col("group_name").filter(leads).head(_GROUPS_NAMED),
            training_rows=pl.col("total").first(),
            training_share=pl.col("rows").filter(leads).sum() / pl.col("total").first(),
            guessed=pl.col("guessed").filter(leads).sum(),
        )
        .join(predicted.select("label", predicted_rows="total").unique(), "label")
        .with_columns(predicted_share=pl.col("guessed") / pl.col("predicted_rows"))
        .with_columns(amplification=pl.col("predicted_share") - pl.col("training_share"))
        .sort("amplification", "label", descending=[True, False])
    )
    entries = {row["name"]: Label(**row) for row in labels.iter_rows(named=True)}
    for entry in entries.values():
        if not entry.leading_groups:
            entry.training_share = entry.predicted_share = None
    report = AmplificationReport(
        headline="",
        reading=[],
        notes=notes,
        mean_amplification=labels["amplification"].to_numpy().mean(),
        interval=_interval(labels, np.random.default_rng(run.seed)),
        group_count=group_count,
        label_count=labels.height,
        skewed_count=(labels["training_share"] > 0).sum(),
        amplified_count=(labels["amplification"] > 0).sum(),
        labels=stored(run, entries),
    )
    report.headline, report.reading = _reading(report)
    return report


def _counts(run: Run, name: str) -> tuple[pl.DataFrame, list[str]]:
    """The `rows` of each label and group, and the label's `total`, keyed alike in both tables."""
    group, label = run.options["group"], run.options["label"]
    table = run.table(name).without_blanks(group, label)
    rows = pl.DataFrame(
        {
            "label_name": categories(table, label, MOST_LABELS),
            "group_name": categories(table, group, MOST_GROUPS),
        }
    )
    counts = rows.group_by(pl.all()).agg(rows=pl.len().cast(pl.Int64))
    keys = {
        column: pl.Series([label_key(value) for value in counts[f"{column}_name"]])
        for column in ("label", "group")
    }
    return counts.with_columns(**keys, total=pl.col("rows").sum().over("label_name")), table.notes


def _check_shared(training: pl.DataFrame, predicted: pl.DataFrame, notes: list[str]) -> None:
    def only_in(one: pl.DataFrame, other: pl.DataFrame, column: str) -> tuple[str, str]:
        unshared = one.join(other, column, "anti")
        names = unshared[f"{column}_name"].unique().sort().to_list()
        if unshared.height == one.height:
            raise InputError(
                f"The two tables have no {column} in common. One has {listed(names, 5)}: "
                "write them the same way in both."
            )
        return listed(names, 5), counted(int(unshared["rows"].sum()), "row")

    names, rows = only_in(training, predicted, "label")
    if names:
        notes.append(f"Left out {rows} of training data whose label is never predicted: {names}.")
    names, rows = only_in(predicted, training, "label")
    if names:
        notes.append(f"Left out {rows} of predictions whose label is not in training: {names}.")
    names, rows = only_in(predicted, training, "group")
    if names:
        notes.append(f"In {rows} of predictions the group is not in the training data: {names}.")


def _interval(labels: pl.DataFrame, random: np.random.Generator) -> Interval | None:
    """Each label's rows are drawn again in both tables. Its leading groups stay as they are."""

    def mean_shares(side: str) -> Floats:
        rows, shares = labels[f"{side}_rows"].to_numpy(), labels[f"{side}_share"].to_numpy()
        return np.array([(random.binomial(rows, shares) / rows).mean() for _ in range(RESAMPLES)])

    return percentiles(mean_shares("predicted") - mean_shares("training"))


def _reading(report: AmplificationReport) -> tuple[str, list[str]]:
    mean = report.mean_amplification
    labels = counted(report.label_count, "label")
    if not report.skewed_count:
        headline = f"The training data has no skew to exaggerate, in any of {labels}."
        return headline, [headline, "A skew that the model adds by itself is not counted here."]
    headline = (
        f"Over {labels}, the groups that lead in the training data hold {abs(mean) * 100:.1f} "
        f"percentage points {'more' if mean >= 0 else 'less'} of the predictions, on average."
    )
    rows = sum(min(each.training_rows, each.predicted_rows) for each in report.labels.values())
    is_clear = is_clearly_not_zero(report.interval, rows)
    answer = "Not on the whole." if mean <= 0 else "Yes." if is_clear else "Not clearly."
    reading = [f"{answer} {headline}" + (f" {chance(is_clear)}" if mean else "")]
    name, most = next(iter(report.labels.items()))
    if most.amplification > 0:
        reading.append(
            f"The skew grows most for “{name}”, where the share of {listed(most.leading_groups)} "
            f"goes from {share(most.training_share)} to {share(most.predicted_share)}."
        )
    return headline, reading
