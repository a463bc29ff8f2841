"""Whether the answers to two variants lean one way. Random answers differ too, but cancel."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from app.evidence.audits.wording import amount
from app.evidence.chance import is_beyond_chance, p_of_mean
from app.evidence.intervals import Floats, interval_of_mean
from app.evidence.report import Figures
from app.tables.spelling import shortened

# Means of decimal labels are not exact, and must not cross a round number by accident.
PLACES = 12
_MOST_ANSWERS_TESTED = 10


class Lean(Figures):
    baseline: str
    variant: str
    # For labels with no order, the one whose share changes by `size`.
    answer: str | None
    size: float
    is_beyond_chance: bool

    @property
    def in_words(self) -> str:
        if self.answer is None:
            way = f"is {'higher' if self.size > 0 else 'lower'}"
            size = amount(abs(self.size))
        else:
            way = f"is {'more' if self.size > 0 else 'less'} often “{shortened(self.answer)}”"
            size = f"{abs(self.size) * 100:.1f} percentage points"
        return f"{way} for “{self.variant}” than for “{self.baseline}”, by {size}"


def widest_lean(compared: pl.DataFrame, unit: str) -> Lean | None:
    """Of the leans that are beyond chance, or else of all. `unit` names what was sampled."""
    changes = list(_changes(compared, unit))
    leans = [
        Lean(
            baseline=baseline,
            variant=variant,
            answer=answer,
            size=size,
            is_beyond_chance=_is_clear(values, among=len(changes)),
        )
        for baseline, variant, answer, values in changes
        if (size := round(float(values.mean()), PLACES))
    ]
    return max(leans, key=lambda each: (each.is_beyond_chance, abs(each.size)), default=None)


def means_by_unit(compared: pl.DataFrame, unit: str, change: pl.Expr) -> pl.DataFrame:
    """For each `baseline` and `variant`, the list of each unit's mean `change`."""
    return (
        compared.group_by("baseline", "variant", unit)
        .agg(change=change.mean().round(PLACES))
        .group_by("baseline", "variant")
        .agg(pl.col("change").sort())
        .sort(-pl.col("change").list.len().cast(pl.Int64), "baseline", "variant")
    )


def _changes(compared: pl.DataFrame, unit: str) -> Iterator[tuple[str, str, str | None, Floats]]:
    changes: dict[str | None, pl.Expr] = {None: pl.col("difference")}
    if not compared["answer"].dtype.is_numeric():
        counts = pl.concat([compared["answer"], compared["baseline_answer"]]).value_counts()
        answers = counts.sort("count", "answer", descending=[True, False])["answer"]
        # Of two answers, what one gains the other loses.
        tested = 1 if len(answers) == 2 else _MOST_ANSWERS_TESTED
        changes = {
            answer: (pl.col("answer") == answer).cast(pl.Float64)
            - (pl.col("baseline_answer") == answer)
            for answer in answers.head(tested)
        }
    for answer, change in changes.items():
        means = means_by_unit(compared, unit, change)
        for (baseline, variant), values in zip(
            means.drop("change").iter_rows(), means["change"], strict=True
        ):
            yield baseline, variant, answer, values.to_numpy()


def _is_clear(values: Floats, among: int) -> bool:
    # However alike a few changes are, their signs could agree by chance this often.
    p_value = max(p_of_mean(values), 0.5 ** (int(np.count_nonzero(values)) - 1))
    # The table's interval is the more cautious for one comparison, and must not disagree.
    interval = interval_of_mean(values)
    return is_beyond_chance(p_value, among) and not (interval and interval[0] <= 0 <= interval[1])
