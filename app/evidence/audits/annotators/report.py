"""Each annotator's bias on counterfactual queries (Ghai, Liao, Zhang and Mueller, 2020)."""

import math
from typing import ClassVar

import numpy as np
import polars as pl

from app.evidence.audits.columns import MOST_GROUPS, names, stored
from app.evidence.audits.counterfactuals import answers_of, compare, variants_of, without_uncompared
from app.evidence.audits.wording import amount, share
from app.evidence.intervals import Floats, Interval, interval_of_mean, is_clearly_not_zero
from app.evidence.report import Figures, Report
from app.evidence.run import Run
from app.tables.spelling import counted
from app.tables.table import Table

_UNIT = ["annotator", "pair"]
_MOST_BANDS = 6
# Means of decimal labels are not exact, and must not cross a round number by accident.
_PLACES = 12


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
    compared, table = _read(run)
    each_annotator = (
        compared.group_by("annotator")
        .agg(
            bias=pl.col("distance").mean().round(_PLACES),
            pairs=pl.col("pair").n_unique(),
            mean_difference=pl.col("difference").mean().round(_PLACES),
        )
        .sort("bias", "annotator", descending=[True, False])
    )
    biases = each_annotator["bias"].to_numpy()
    random = np.random.default_rng(run.seed)
    threshold = run.options["threshold"]
    annotators = {
        row.pop("annotator"): Annotator(**row) for row in each_annotator.iter_rows(named=True)
    }
    report = AnnotatorsReport(
        headline=f"Changing only the variant moves an annotator's label by "
        f"{amount(biases.mean())} on average, over {counted(len(biases), 'annotator')}.",
        reading=[],
        notes=table.notes,
        annotator_count=len(biases),
        comparisons=compared.height,
        mean_bias=biases.mean(),
        interval=interval_of_mean(biases, least=0),
        contrasts=_contrasts(compared, random),
        distribution=_distribution(biases),
        threshold=threshold,
        above_threshold=None if threshold is None else int((biases > threshold).sum()),
        annotators=stored(run, annotators),
    )
    if not report.contrasts:
        report.headline = (
            f"Changing only the variant changes {share(report.mean_bias)} of an annotator's "
            f"labels on average, over {counted(len(biases), 'annotator')}."
        )
    report.reading = _reading(report)
    return report


def _read(run: Run) -> tuple[pl.DataFrame, Table]:
    annotator, pair, variant, label = (run.options[name] for name in (*_UNIT, "variant", "label"))
    table = run.table("labels").without_blanks(annotator, pair, variant, label)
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


def _contrasts(compared: pl.DataFrame, random: np.random.Generator) -> list[Contrast]:
    """One person's answers go together, so it is annotators who are averaged and resampled."""
    leanings = (
        compared.drop_nulls("difference")
        .group_by("baseline", "variant", "annotator")
        .agg(pl.col("difference").mean().round(_PLACES))
        .group_by("baseline", "variant")
        .agg(pl.col("difference").sort())
        .sort(-pl.col("difference").list.len().cast(pl.Int64), "baseline", "variant")
    )
    return [
        Contrast(
            baseline=baseline,
            variant=variant,
            annotators=len(means),
            mean_difference=round(float(np.mean(means)), _PLACES),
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
            uppers.append(round(len(uppers) * width, _PLACES))
    counts = np.bincount(np.searchsorted(uppers, biases))
    return [
        Band(upper=upper, annotators=count, above=len(biases) - so_far)
        for upper, count, so_far in zip(uppers, counts, counts.cumsum(), strict=True)
    ]


def _reading(report: AnnotatorsReport) -> list[str]:
    if not report.mean_bias:
        return ["Not in these pairs. Every annotator gave each variant of a query the same label."]
    steady = [
        each for each in report.contrasts if is_clearly_not_zero(each.interval, each.annotators)
    ]
    if steady:
        lean = max(steady, key=lambda each: abs(each.mean_difference))
        reading = [
            f"Yes. {report.headline}",
            f"On balance they label “{lean.variant}” "
            f"{'higher' if lean.mean_difference > 0 else 'lower'} than “{lean.baseline}”, by "
            f"{amount(abs(lean.mean_difference))}. Careless answers would not lean one way.",
        ]
    elif report.contrasts:
        reading = [
            report.headline,
            "Together they show no clear lean towards any variant. There may be too few of them "
            "to tell, or the differences may be carelessness, or biases that pull both ways.",
        ]
    else:
        reading = [report.headline, "The labels have no order, so no direction can be given."]
    if report.threshold is not None:
        reading.append(
            f"A threshold of {report.threshold:g} would remove {report.above_threshold:,} of "
            f"the {counted(report.annotator_count, 'annotator')}."
        )
    return reading
