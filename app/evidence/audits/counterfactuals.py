"""Setting the answers to variants of one input beside each other, for models and annotators."""

import polars as pl

from app.errors import InputError
from app.evidence.audits.columns import categories, measurements
from app.evidence.labels import assumed_pair, label_values
from app.tables.numbers import read_numbers
from app.tables.spelling import label_key, listed
from app.tables.table import Table


def answers_of(table: Table, column: str) -> pl.Series:
    """Numbers where the answers are numbers or yes and no, and otherwise labels with no order."""
    if pair := assumed_pair(label_values(table, column)):
        return (table.labels(column) == pair[0]).cast(pl.Float64)
    numbers, _ = read_numbers(table.text(column))
    # A stray word among numbers is a slip, which is refused by its row.
    is_numeric = numbers.null_count() < len(numbers) / 2
    return measurements(table, column) if is_numeric else table.labels(column)


def variants_of(table: Table, column: str, baseline: str | None) -> pl.Series:
    """The variants, ordered as the file first names them, but with the baseline before all."""
    variants = categories(table, column)
    order = variants.unique(maintain_order=True).to_list()
    where = f"{table.name}, column “{variants.name}”"
    if len(order) < 2:
        raise InputError(f"{where}: it holds only {listed(order)}, so nothing can be compared.")
    if baseline is not None:
        order.sort(key=lambda variant: label_key(variant) != label_key(baseline))
        if label_key(order[0]) != label_key(baseline):
            raise InputError(
                f"{where}: no variant is {listed([baseline])}. It holds {listed(order)}.",
                field="baseline",
            )
    return variants.cast(pl.Enum(order))


def compare(rows: pl.DataFrame, unit: list[str], *, one_baseline: bool) -> pl.DataFrame:
    """Set each `answer` beside the `baseline_answer` of its unit, with the signed `difference`.

    The baseline is the first `variant` of all, or else the first that each unit has. Labels with
    no order have no difference, and a `distance` of 0 or 1.
    """
    rank = pl.col("variant").to_physical()
    is_baseline = rank == (0 if one_baseline else rank.min().over(unit))
    baselines = rows.filter(is_baseline).select(*unit, baseline="variant", baseline_answer="answer")
    compared = rows.filter(~is_baseline).join(baselines, on=unit, maintain_order="left")
    if compared.is_empty():
        raise InputError(
            f"Nothing can be compared: no {' and '.join(unit)} has an answer for both the "
            "baseline and another variant."
        )
    answer, baseline = pl.col("answer"), pl.col("baseline_answer")
    if rows["answer"].dtype.is_numeric():
        return compared.with_columns(
            difference=answer - baseline, distance=(answer - baseline).abs()
        )
    return compared.with_columns(
        difference=pl.lit(None, pl.Float64), distance=(answer != baseline).cast(pl.Float64)
    )


def without_uncompared(
    table: Table, rows: pl.DataFrame, compared: pl.DataFrame, unit: list[str]
) -> Table:
    """Count in the notes the rows that `compare` could not use. `rows` has one for each."""
    used = compared.select(*unit, is_used=True).unique()
    unused = rows.join(used, on=unit, how="left", maintain_order="left")["is_used"].is_null()
    return table.without(unused, "whose pair lacks the baseline, or has no other variant")
