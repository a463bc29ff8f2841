"""How far a model's output moves from the baseline variant's, and how often its answer flips."""

import numpy as np
import polars as pl

from app.evidence.audits.columns import threshold_for
from app.evidence.audits.counterfactuals import answers_of, compare, variants_of, without_uncompared
from app.evidence.audits.wording import amount, chance, share
from app.evidence.intervals import (
    Interval,
    is_clearly_not_zero,
    percentiles,
    resampled_sums,
    wilson,
)
from app.evidence.report import Figures, Report
from app.evidence.run import Run
from app.tables.spelling import counted


class Variant(Figures):
    pairs: int
    # None for scores on a scale that has no threshold.
    flips: int | None = None
    flip_share: float | None = None
    # None for answers that are not numbers.
    mean_absolute_difference: float | None = None
    mean_difference: float | None = None
    largest_difference: float | None = None
    intervals: dict[str, Interval | None] = {}


class PairsReport(Report):
    baseline: str
    # None where any change of answer is a flip, and where flips are undefined.
    threshold: float | None
    variants: dict[str, Variant]

    def rows(self) -> list[list[str]]:
        return [["Variant", "Pairs", "Flips", "Mean absolute difference", "Mean difference"]] + [
            [
                name,
                f"{each.pairs:,}",
                amount(each.flips),
                amount(each.mean_absolute_difference),
                amount(each.mean_difference, signed=True),
            ]
            for name, each in self.variants.items()
        ]


def compute(run: Run) -> PairsReport:
    pair, variant, output = (run.options[name] for name in ("pair", "variant", "output"))
    table = run.table("outputs").without_blanks(pair, variant, output)
    rows = pl.DataFrame(
        {
            "pair": table.text(pair),
            "variant": variants_of(table, variant, run.options["baseline"]),
            "answer": answers_of(table, output),
        }
    )
    is_repeat = ~rows.select(pl.struct("pair", "variant").is_first_distinct()).to_series()
    if is_repeat.any():
        is_new = rows.select(pl.struct(pl.all()).is_first_distinct()).to_series()
        table.refuse(is_repeat & is_new, output, "is a second output for its pair and variant")
        table, rows = (
            table.without(is_repeat, "that an earlier row repeats"),
            rows.filter(~is_repeat),
        )

    compared = compare(rows, ["pair"], one_baseline=True)
    table = without_uncompared(table, rows, compared, ["pair"])
    threshold, flipped = _flip_rule(rows["answer"], run.options["threshold"])
    random = np.random.default_rng(run.seed)
    compared = compared.with_columns(flipped=flipped).sort("variant", "pair")
    variants = {
        each["variant"][0]: _measure(each, random) for each in compared.partition_by("variant")
    }
    baseline = compared["baseline"][0]
    headline, reading = _reading(baseline, variants)
    return PairsReport(
        headline=headline,
        reading=reading,
        notes=table.notes,
        baseline=baseline,
        threshold=threshold,
        variants=variants,
    )


def _flip_rule(answers: pl.Series, given: float | None) -> tuple[float | None, pl.Expr]:
    changed = pl.col("distance") > 0
    if not answers.dtype.is_numeric():
        return None, changed
    if (threshold := threshold_for(answers, given)) is not None:
        crossed = (pl.col("answer") >= threshold) != (pl.col("baseline_answer") >= threshold)
        return threshold, crossed
    are_classes = (answers == answers.round()).all()
    return None, changed if are_classes else pl.lit(None, pl.Boolean)


def _measure(compared: pl.DataFrame, random: np.random.Generator) -> Variant:
    variant = Variant(pairs=compared.height)
    if not compared["flipped"].has_nulls():
        variant.flips = int(compared["flipped"].sum())
        variant.flip_share = variant.flips / variant.pairs
        variant.intervals["flip_share"] = wilson(variant.flips, variant.pairs)
    if not compared["difference"].has_nulls():
        moves = compared.select("distance", "difference").to_numpy()
        variant.mean_absolute_difference, variant.mean_difference = moves.mean(axis=0).tolist()
        variant.largest_difference = float(moves[moves[:, 0].argmax(), 1])
        if variant.pairs > 1:
            absolute, signed = (resampled_sums(moves, random) / variant.pairs).T
            variant.intervals["mean_absolute_difference"] = percentiles(absolute)
            variant.intervals["mean_difference"] = percentiles(signed)
    return variant


def _reading(baseline: str, variants: dict[str, Variant]) -> tuple[str, list[str]]:
    name, worst = max(
        variants.items(),
        key=lambda each: (each[1].flip_share or 0, each[1].mean_absolute_difference or 0),
    )
    change = f"Changing “{baseline}” to “{name}”"
    pairs = counted(worst.pairs, "pair")
    moves = f"moves the output by {amount(worst.mean_absolute_difference)} on average"
    if worst.flips is None:
        headline = f"{change} {moves}, over {pairs}."
        reading = [headline, "No threshold was given, so it is not known how many answers flip."]
    elif worst.flips:
        headline = f"{change} flips the model's answer in {worst.flips:,} of {pairs}"
        headline += f" ({share(worst.flip_share)})."
        reading = [f"Yes. {headline}"]
    else:
        headline = f"No variant flips the answer that the model gives for “{baseline}”."
        reading = [f"Not in these pairs. {headline}"]
    if worst.mean_absolute_difference and worst.flips is not None:
        reading[0] += f" {'It' if worst.flips else change} {moves}."
    return headline, [*reading, *_on_leaning(variants)]


def _on_leaning(variants: dict[str, Variant]) -> list[str]:
    """A small move that always goes one way can matter more than a large one that cancels."""
    leanings = [
        (
            is_clearly_not_zero(each.intervals.get("mean_difference"), each.pairs),
            abs(each.mean_difference),
            "higher" if each.mean_difference > 0 else "lower",
            name,
        )
        for name, each in variants.items()
        if each.mean_difference
    ]
    if not leanings:
        return []
    is_clear, size, direction, name = max(leanings)
    return [
        f"On balance the output for “{name}” is {direction}, by {amount(size)}. {chance(is_clear)}"
    ]
