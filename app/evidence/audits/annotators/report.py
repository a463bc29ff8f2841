"""Each annotator's bias on counterfactual queries (Ghai, Liao, Zhang and Mueller, 2020)."""

import math
from typing import ClassVar

import numpy as np
import polars as pl

from app.evidence.audits.columns import MOST_GROUPS, names, stored
from app.evidence.audits.counterfactuals import answers_of, compare, variants_of, without_uncompared
from app.evidence.audits.leans import PLACES, Lean, means_by_unit, widest_lean
from app.evidence.audits.wording import amount, chance, share
from app.evidence.findings import low_coverage, nothing_to_judge, thin_data, with_coverage
from app.evidence.intervals import Floats, Interval, interval_of_mean
from app.evidence.labels import without_missing
from app.evidence.report import Figures, Report
from app.evidence.run import Run
from app.tables.spelling import counted
from app.tables.table import Table

_UNIT = ["annotator", "pair"]
_MOST_BANDS = 6
# Fewer could all lean one way by chance, more than once in twenty times.
_FEWEST_ANNOTATORS = 6


class Annotator(Figures):
    bias: float
    pairs: int
    # None for labels that have no order.
    mean_difference: float | None


class Contrast(Figures):
    """Whether the annotators lean one way between two variants. Careless answers cancel here."""

    baseline: str
    variant: str
    annotators: int
    mean_difference: float
    interval: Interval | None


class Band(Figures):
    """The annotators whose bias is at most `upper`, and above that of the band before."""

    upper: float
    annotators: int
    # Those whom a threshold at `upper` would remove.
    above: int


class AnnotatorsReport(Report):
    team_only: ClassVar[frozenset[str]] = frozenset({"annotators"})

    annotator_count: int
    comparisons: int
    mean_bias: float
    interval: Interval | None
    contrasts: list[Contrast]
    lean: Lean | None
    distribution: list[Band]
    threshold: float | None
    above_threshold: int | None
    # The highest bias first.
    annotators: dict[str, Annotator]

    def rows(self) -> list[list[str]]:
        return [["Annotator", "Pairs", "Bias", "Signed mean"]] + [
            [name, f"{each.pairs:,}", amount(each.bias), amount(each.mean_difference, signed=True)]
            for name, each in self.annotators.items()
        ]


def compute(run: Run) -> AnnotatorsReport:
    given = run.table("labels")
    compared, table = _read(run, given)
    each_annotator = (
        compared.group_by("annotator")
        .agg(
            bias=pl.col("distance").mean().round(PLACES),
            pairs=pl.col("pair").n_unique(),
            mean_difference=pl.col("difference").mean().round(PLACES),
        )
        .sort("bias", "annotator", descending=[True, False])
    )
    biases = each_annotator["bias"].to_numpy()
    threshold = run.options["threshold"]
    annotators = {
        row.pop("annotator"): Annotator(**row) for row in each_annotator.iter_rows(named=True)
    }
    distinct = pl.concat([compared["answer"], compared["baseline_answer"]]).n_unique()
    report = AnnotatorsReport(
        headline="",
        reading=[],
        findings=[
            *low_coverage(table.cells.height, given.cells.height),
            *(
                thin_data(len(biases), "annotator", _FEWEST_ANNOTATORS)
                or ([nothing_to_judge("every label is the same")] if distinct == 1 else [])
            ),
        ],
        notes=table.notes,
        annotator_count=len(biases),
        comparisons=compared.height,
        mean_bias=biases.mean(),
        interval=interval_of_mean(biases, least=0),
        contrasts=_contrasts(compared),
        lean=widest_lean(compared, "annotator"),
        distribution=_distribution(biases),
        threshold=threshold,
        above_threshold=None if threshold is None else int((biases > threshold).sum()),
        annotators=stored(run, annotators),
    )
    if distinct == 1:
        headline = "The result is undefined, since every query got the same label from everyone."
        report.reading = [headline]
    else:
        headline, report.reading = _reading(report)
    report.headline = with_coverage(headline, report.findings)
    return report


def _read(run: Run, given: Table) -> tuple[pl.DataFrame, Table]:
    annotator, pair, variant, label = (run.options[name] for name in (*_UNIT, "variant", "label"))
    table = without_missing(run, given.without_blanks(annotator, pair, variant), label)
    rows = pl.DataFrame(
        {
            "annotator": names(table, annotator),
            "pair": table.text(pair),
            "variant": variants_of(table, variant, run.options["baseline"]),
            "answer": answers_of(table, label),
        }
    )
    answer = pl.col("answer")
    is_numeric = rows["answer"].dtype.is_numeric()
    settled = rows.group_by(*_UNIT, "variant").agg(answer.mean() if is_numeric else answer.first())
    compared = compare(settled, _UNIT, one_baseline=run.options["baseline"] is not None)
    table = without_uncompared(table, rows, compared, _UNIT)
    if repeats := rows.height - settled.height:
        table.notes.append(
            f"An annotator saw the same variant of a query again in {counted(repeats, 'row')}. "
            f"The {'mean' if is_numeric else 'first'} of their labels for it was used."
        )
    return compared, table


def _contrasts(compared: pl.DataFrame) -> list[Contrast]:
    """One person's answers go together, so each annotator counts once."""
    leanings = means_by_unit(compared.drop_nulls("difference"), "annotator", pl.col("difference"))
    return [
        Contrast(
            baseline=baseline,
            variant=variant,
            annotators=len(means),
            mean_difference=round(float(np.mean(means)), PLACES),
            interval=interval_of_mean(np.array(means)),
        )
        for baseline, variant, means in leanings.head(MOST_GROUPS).iter_rows()
    ]


def _distribution(biases: Floats) -> list[Band]:
    """Bands of a round width, after one for the annotators whose labels never differ."""
    highest = float(biases.max())
    uppers = [0.0]
    if highest:
        power = 10.0 ** math.floor(math.log10(highest / _MOST_BANDS))
        width = next(s * power for s in (1, 2, 2.5, 5, 10) if s * power * _MOST_BANDS >= highest)
        while uppers[-1] < highest:
            uppers.append(round(len(uppers) * width, PLACES))
    counts = np.bincount(np.searchsorted(uppers, biases))
    return [
        Band(upper=upper, annotators=count, above=len(biases) - so_far)
        for upper, count, so_far in zip(uppers, counts, counts.cumsum(), strict=True)
    ]


def _reading(report: AnnotatorsReport) -> tuple[str, list[str]]:
    lean = report.lean
    differ = f"differ by {amount(report.mean_bias)} on average"
    if not report.contrasts:
        differ = f"differ {share(report.mean_bias)} of the time"
    seen = (
        f"An annotator's labels for two variants of one query {differ}, over "
        f"{counted(report.annotator_count, 'annotator')}."
    )
    if not report.mean_bias:
        headline = "In these pairs, every annotator gave each variant of a query the same label."
        reading = [headline]
    elif lean and lean.is_beyond_chance:
        leaning = f"On balance the label {lean.in_words}."
        headline = f"{seen} {leaning}"
        reading = [f"Yes. {leaning} {chance(True)}", seen]
    else:
        unclear = "Together they show no clear lean towards any variant."
        headline = f"{seen} {unclear}"
        reading = [
            seen,
            f"{unclear} Chance would explain the differences. They could also be biases that pull "
            "both ways, or there may be too few annotators to tell.",
        ]
    if report.threshold is not None:
        reading.append(
            f"A threshold of {report.threshold:g} would remove {report.above_threshold:,} of "
            f"the {counted(report.annotator_count, 'annotator')}."
        )
    return headline, reading
