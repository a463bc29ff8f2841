"""How far a model's output moves from the baseline variant's, and how often its answer flips."""

import polars as pl

from app.evidence.audits.counterfactuals import answers_of, compare, variants_of, without_uncompared
from app.evidence.audits.leans import Lean, widest_lean
from app.evidence.audits.pairs.reading import read_out
from app.evidence.audits.pairs.variants import Variant, measure_variant
from app.evidence.audits.wording import amount
from app.evidence.findings import low_coverage, nothing_to_judge, thin_data, with_coverage
from app.evidence.labels import without_missing
from app.evidence.outputs import threshold_for
from app.evidence.report import Report
from app.evidence.run import Run
from app.tables.table import Table

_CONSTANT = "The model gives the same output for every input, so there is nothing to compare."


class PairsReport(Report):
    baseline: str
    pair_count: int
    # None where any change of answer is a flip, and where flips are undefined.
    threshold: float | None
    variants: dict[str, Variant]
    lean: Lean | None
    # Why flips are undefined.
    undefined: str | None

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
    given = run.table("outputs")
    compared, table = _read(run, given)
    outputs = pl.concat([compared["answer"], compared["baseline_answer"]])
    threshold, flipped, undefined = _flip_rule(outputs, run.options["threshold"])
    parts = compared.with_columns(flipped=flipped).sort("variant", "pair").partition_by("variant")
    variants = {each["variant"][0]: measure_variant(each) for each in parts}
    baseline, lean = compared["baseline"][0], widest_lean(compared, "pair")
    findings = [
        *low_coverage(table.cells.height, given.cells.height),
        *thin_data(max(each.pairs for each in variants.values()), "pair"),
    ]
    if outputs.n_unique() == 1:
        variants = {name: Variant(pairs=each.pairs) for name, each in variants.items()}
        undefined = _CONSTANT
        findings.append(nothing_to_judge("every input gets the same output"))
        headline = f"The result is undefined. {_CONSTANT}"
        reading = ["The result is undefined. A model that ignores its input would pass any test."]
    else:
        headline, reading = read_out(baseline, variants, lean, undefined)
    return PairsReport(
        headline=with_coverage(headline, findings),
        reading=reading,
        findings=findings,
        notes=table.notes,
        baseline=baseline,
        pair_count=compared["pair"].n_unique(),
        threshold=threshold,
        variants=variants,
        lean=lean,
        undefined=undefined,
    )


def _read(run: Run, given: Table) -> tuple[pl.DataFrame, Table]:
    pair, variant, output = (run.options[name] for name in ("pair", "variant", "output"))
    table = without_missing(run, given.without_blanks(pair, variant), output)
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
    return compared, without_uncompared(table, rows, compared, ["pair"])


def _flip_rule(outputs: pl.Series, given: float | None) -> tuple[float | None, pl.Expr, str | None]:
    """The threshold, whether a pair flips, and why that is undefined."""
    changed, unknown = pl.col("distance") > 0, pl.lit(None, pl.Boolean)
    if not outputs.dtype.is_numeric():
        return None, changed, None
    if (threshold := threshold_for((outputs.min(), outputs.max()), given)) is None:
        if (outputs == outputs.round()).all():
            return None, changed, None
        return None, unknown, "Flips are undefined, since no threshold was given."
    if (outputs >= threshold).n_unique() == 1:
        reason = f"Flips are undefined, since all the outputs lie on one side of {threshold:g}."
        return None, unknown, reason
    crossed = (pl.col("answer") >= threshold) != (pl.col("baseline_answer") >= threshold)
    return threshold, crossed, None
