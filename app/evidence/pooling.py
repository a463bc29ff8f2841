"""Groups of annotators: who belongs to which, and which are too small to be shown."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from app.errors import InputError
from app.evidence.group_limits import LONGEST_NAME, SMALLEST_GROUP
from app.tables.table import Table

__all__ = [
    "NOT_STATED",
    "POOL",
    "SMALLEST_GROUP",
    "Attribute",
    "pool_small_groups",
    "read_attribute",
]

POOL = "Smaller groups, pooled"
NOT_STATED = "Not stated"


def pool_small_groups(sizes: Mapping[str, int], most: int | None = None) -> dict[str, str]:
    """The name under which each group may be shown: its own, or the pool's, `most` names in all.

    A pool that is itself too small takes in the next smallest group, or else its few members
    could be singled out by subtracting the other groups from the whole.
    """
    shown = {}
    pooled = 0
    surplus = len(sizes) - most + 1 if most and len(sizes) > most else 0
    for place, name in enumerate(sorted(sizes, key=lambda name: (sizes[name], name))):
        joins_pool = place < surplus or sizes[name] < SMALLEST_GROUP or 0 < pooled < SMALLEST_GROUP
        pooled += sizes[name] if joins_pool else 0
        shown[name] = POOL if joins_pool else name
    return shown


@dataclass(frozen=True)
class Attribute:
    """One column that describes annotators, settled to one value for each of them."""

    name: str
    # One row per annotator, with the columns `annotator` and `group`.
    members: pl.DataFrame
    notes: list[str]

    def pooled(self, most: int | None = None) -> Attribute:
        shown = pool_small_groups(dict(self.members["group"].value_counts().iter_rows()), most)
        in_pool = sum(name == POOL for name in shown.values())
        if not in_pool:
            return self
        note = (
            f"“{self.name}”: the smallest {in_pool:,} of its {len(shown):,} groups are pooled. No "
            f"group of fewer than {SMALLEST_GROUP} annotators is shown by itself"
            + (f", nor more than {most} groups." if most and len(shown) > most else ".")
        )
        members = self.members.with_columns(pl.col("group").replace_strict(shown))
        return Attribute(self.name, members, [*self.notes, note])


def read_attribute(
    table: Table, annotator_column: str, column: str, among: pl.Series | None = None
) -> Attribute:
    """Give each annotator the value on most of their rows; of equals, the first in the alphabet.

    `among` names the annotators who count, so that nobody without a usable label swells a group.
    """
    values = table.text(column).str.head(LONGEST_NAME)
    rows = (
        pl.DataFrame({"annotator": table.text(annotator_column), "spelling": values})
        .drop_nulls("annotator")
        .group_by("annotator", "spelling")
        .len()
    )
    everyone = (rows["annotator"] if among is None else among).unique().to_frame("annotator")
    rows = rows.join(everyone, on="annotator", how="semi")
    stated = (
        rows.drop_nulls()
        .with_columns(key=pl.col("spelling").str.to_lowercase())
        .with_columns(spelt=pl.col("len").sum().over("spelling"))
        .sort("spelt", "spelling", descending=[True, False])
        .with_columns(group=pl.col("spelling").first().over("key"))
        .group_by("annotator", "key", "group")
        .agg(pl.col("len").sum())
    )
    settled = stated.sort("len", "key", descending=[True, False]).unique("annotator", keep="first")
    members = everyone.join(settled.select("annotator", "group"), on="annotator", how="left")

    notes = []
    differing = stated.filter(pl.col("annotator").is_duplicated())["annotator"].n_unique()
    if differing > max(settled.height / 2, 1):
        raise InputError(
            f"The column “{values.name}” of {table.name} changes from row to row for most "
            "annotators, so it cannot say which group each is in. Choose one that describes them.",
            field="group",
        )
    if differing:
        notes.append(
            f"“{values.name}” differs between the rows of {differing:,} of the annotators. Each "
            "was given the value on most of their rows, or of equals the first in the alphabet."
        )
    blank = rows.filter(pl.col("spelling").is_null()).join(settled, on="annotator", how="semi")
    if filled := blank["len"].sum():
        notes.append(
            f"“{values.name}” is blank on {filled:,} of the rows, which took the value from the "
            "same annotator's other rows."
        )
    if unstated := members["group"].null_count():
        notes.append(
            f"“{values.name}” is not given for {unstated:,} of the annotators, who form the group "
            f"“{NOT_STATED}”."
        )
    return Attribute(values.name, members.fill_null(NOT_STATED).sort("annotator"), notes)
