"""Bias amplification (Zhao, Wang, Yatskar, Ordonez and Chang, 2017)."""

import numpy as np
import polars as pl

from app.errors import InputError
from app.evidence.audits.amplification.held_out import Changes, held_out_changes
from app.evidence.audits.columns import MOST_GROUPS, categories, stored
from app.evidence.audits.wording import chance, share
from app.evidence.chance import is_beyond_chance
from app.evidence.findings import low_coverage, nothing_to_judge, thin_data, with_coverage
from app.evidence.intervals import Floats, Interval
from app.evidence.labels import without_missing
from app.evidence.report import Figures, Report
from app.evidence.run import Run
from app.tables.spelling import counted, label_key, listed

MOST_LABELS = 20_000
_GROUPS_NAMED = 5
_FEWEST_ROWS = 30
_SURE_ENOUGH = 0.8
_SIDES = ("training", "predicted")
_CONSTANT = "Every prediction is the same label, although the training data has several."


class Label(Figures):
    # The groups that hold more than an even share of its training rows, the largest first.
    leading_groups: list[str]
    training_rows: int
    predicted_rows: int
    # The leading groups' share of those rows. None where no group leads.
    training_share: float | None
    predicted_share: float | None
    amplification: float
    # Whether it grows by more than chance would explain, among this many labels.
    clearly_grows: bool


class AmplificationReport(Report):
    # The paper's figure, which is too low where labels have few rows.
    mean_amplification: float
    # The figure that the reading gives, and its interval. None for a model that does nothing.
    held_out_amplification: float | None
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
    notes: list[str] = []
    training, training_given = _counts(run, "training", notes)
    predicted, predicted_given = _counts(run, "predicted", notes)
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
    changes = _changes(labels, training, predicted)
    grows = [
        bool(value > 0 and is_beyond_chance(p_value, among=labels.height))
        for value, p_value in zip(changes.values, changes.p_values(), strict=True)
    ]
    labels = labels.with_columns(clearly_grows=pl.Series(grows) & (pl.col("amplification") > 0))
    entries = {row["name"]: Label(**row) for row in labels.iter_rows(named=True)}
    for entry in entries.values():
        if not entry.leading_groups:
            entry.training_share = entry.predicted_share = None
    in_training, in_predictions = (int(labels[f"{side}_rows"].sum()) for side in _SIDES)
    findings = [
        *low_coverage(in_training, training_given, "rows of training data"),
        *low_coverage(in_predictions, predicted_given, "predictions"),
        *thin_data(
            min(in_training, in_predictions),
            "row in one table",
            _FEWEST_ROWS,
            plural="rows in one table",
        ),
    ]
    is_constant = predicted["label"].n_unique() == 1 < training["label"].n_unique()
    if is_constant:
        findings.append(nothing_to_judge("every prediction is the same label"))
    report = AmplificationReport(
        headline="",
        reading=[],
        findings=findings,
        notes=notes,
        mean_amplification=labels["amplification"].to_numpy().mean(),
        held_out_amplification=None if is_constant else changes.values.mean(),
        interval=None if is_constant else changes.interval_of_mean(),
        group_count=group_count,
        label_count=labels.height,
        skewed_count=(labels["training_share"] > 0).sum(),
        amplified_count=(labels["amplification"] > 0).sum(),
        labels=stored(run, entries),
    )
    headline, report.reading = _reading(
        report, entries, float(changes.sureness.mean()) >= _SURE_ENOUGH
    )
    report.headline = with_coverage(headline, findings)
    return report


def _counts(run: Run, name: str, notes: list[str]) -> tuple[pl.DataFrame, int]:
    """The `rows` of each label and group, and the label's `total`, keyed alike in both tables.

    With them comes the number of rows that the file has.
    """
    group, label = run.options["group"], run.options["label"]
    given = run.table(name)
    table = without_missing(run, given.without_blanks(group), label)
    notes += table.notes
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
    total = pl.col("rows").sum().over("label_name")
    return counts.with_columns(**keys, total=total), given.cells.height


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


def _changes(labels: pl.DataFrame, training: pl.DataFrame, predicted: pl.DataFrame) -> Changes:
    places = labels.select("label").with_row_index("row")
    groups = training.select(pl.col("group").unique().sort()).with_row_index("column")

    def spread_out(counts: pl.DataFrame) -> Floats:
        cells = counts.join(places, "label").join(groups, "group")
        table = np.zeros((places.height, groups.height))
        table[cells["row"], cells["column"]] = cells["rows"]
        return table

    predicted_rows = labels["predicted_rows"].to_numpy().astype(float)
    return held_out_changes(spread_out(training), spread_out(predicted), predicted_rows)


def _reading(
    report: AmplificationReport, entries: dict[str, Label], are_leads_sure: bool
) -> tuple[str, list[str]]:
    labels = counted(report.label_count, "label")
    if report.held_out_amplification is None or report.interval is None:
        return f"The result is undefined. {_CONSTANT}", [
            "The result is undefined. A model that ignores its input would pass any test."
        ]
    if not report.skewed_count:
        headline = f"The training data has no skew to exaggerate, in any of {labels}."
        return headline, [headline, "A skew that the model adds by itself is not counted here."]
    mean, (low, high) = report.held_out_amplification, report.interval
    seen = (
        f"Over {labels}, the groups that lead in the training data hold {abs(mean) * 100:.1f} "
        f"percentage points {'more' if mean >= 0 else 'less'} of the predictions, on average."
    )
    headline = f"{seen} {chance(low > 0 or high < 0)}"
    if low > 0:
        reading = [f"Yes. {headline}"]
    elif high < 0:
        reading = [f"No, on the whole the skew shrinks. {headline}"]
    else:
        reading = [f"It cannot be said. {headline}"]
    if are_leads_sure:
        reading[0] += (
            f" The true change could be from {low * 100:+z.1f} to {high * 100:+z.1f} points."
        )
    else:
        understated = (
            "For many labels it is unsure which group leads, so a real change could be several "
            "times this size."
        )
        headline, reading = f"{headline} {understated}", [*reading, understated]
    if name := next((name for name, each in entries.items() if each.clearly_grows), None):
        most = entries[name]
        reading.append(
            f"The skew clearly grows for “{name}”, where the share of "
            f"{listed(most.leading_groups)} goes from {share(most.training_share)} to "
            f"{share(most.predicted_share)}."
        )
    return headline, reading
