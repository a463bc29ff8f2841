"""Reading a team's tables into what jury learning works on."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from app.errors import InputError
from app.evidence.jury.arrays import Flags, Floats, Integers
from app.evidence.jury.results import Scale
from app.evidence.jury.roster import Profile, Roster
from app.evidence.jury.sheets import Sheet
from app.evidence.labels import label_values, positive_labels, usable_labels
from app.evidence.pooling import (
    NOT_STATED,
    SMALLEST_GROUP,
    Attribute,
    pool_small_groups,
    read_attribute,
)
from app.evidence.run import Run
from app.tables.numbers import read_numbers
from app.tables.spelling import counted, name_key
from app.tables.table import Table

MAX_GROUPS = 300
_LABELS_NAMED = 10
_MOST_STEPS = 20


@dataclass(frozen=True)
class Labelled:
    # A row for each label: `item` and `annotator` as positions in the two below, and `label`.
    labels: pl.DataFrame
    # `id`, `text` and `category`, in the order of the ids. The last two may be null.
    items: pl.DataFrame
    # `id`, and `profile` as a position in the roster.
    annotators: pl.DataFrame
    roster: Roster
    scale: Scale
    notes: list[str]
    # The rows that the team handed in, before any were left out.
    given: int

    @property
    def steps(self) -> int:
        """Between the lowest label and the highest. A slider counts as a fine scale."""
        labels = self.labels["label"]
        is_whole = (labels == labels.round()).all()
        return int(min(self.scale.span, _MOST_STEPS)) if is_whole else _MOST_STEPS

    def members_of(self, sheet: Sheet) -> Flags:
        return np.isin(self.annotators["profile"].to_numpy(), self.roster.matching(sheet))

    def groups_under(self, attribute: str) -> Integers:
        """Each annotator's group, as a position in `roster.groups(attribute)`."""
        groups = np.zeros(self.annotators.height, dtype=int)
        for position, group in enumerate(self.roster.groups(attribute)):
            groups[self.members_of(Sheet(attributes={attribute: group.name}, seats=0))] = position
        return groups


def sheets_of(run: Run) -> list[Sheet]:
    return [Sheet.model_validate(each) for each in run.options["seats"]]


def read_labelled(run: Run) -> Labelled:
    item, annotator, label = (run.options[name] for name in ("item", "annotator", "label"))
    given = run.table("labels")
    table = usable_labels(run, given)
    second = run.table("annotators") if "annotators" in run.sources else None
    text, category = run.column("text", table), run.column("category", table)
    groups = _group_columns(run, second or table)
    _keep_private(table, annotator, label, [item, text, category, *groups])
    values, scale = _read_scale(run, table)

    # Positions follow the ids, so that the order of the rows changes nothing.
    labels = pl.DataFrame(
        {
            "item": table.text(item).rank("dense").cast(pl.Int64) - 1,
            "annotator": table.text(annotator).rank("dense").cast(pl.Int64) - 1,
            "label": values,
        }
    ).sort(pl.all())
    items = _read_items(table, item, text, category)
    ids = table.text(annotator).unique().sort()
    attributes = [
        read_attribute(
            second if second and _is_in(second, table, name) else table, annotator, name, ids
        )
        for name in groups
    ]
    roster, profiles = _roster(attributes, _shares(labels))
    roster.categories = items["category"].drop_nulls().unique().sort().to_list()

    notes = [*table.notes, *(second.notes if second else [])]
    notes += [note for attribute in attributes for note in attribute.pooled().notes]
    if text and (blank := items["text"].null_count()):
        notes.append(f"The juror model leaves out {counted(blank, 'item')} with no text.")
    annotators = pl.DataFrame({"id": ids, "profile": profiles})
    return Labelled(labels, items, annotators, roster, scale, notes, given.cells.height)


def _is_in(second: Table, first: Table, column: str) -> bool:
    return second.find(column) is not None or first.find(column) is None


def _group_columns(run: Run, table: Table) -> list[str]:
    """Those that were named as groups, and any other that a sheet names."""
    in_sheets = [attribute for sheet in sheets_of(run) for attribute in sheet.attributes]
    return list({name_key(name): name for name in run.columns("group", table) + in_sheets}.values())


def _keep_private(table: Table, annotator: str, label: str, shown: list[str | None]) -> None:
    """Readers see items, texts and groups, so none of those may be the ids or the labels."""
    others = {name_key(name) for name in shown if name}
    for role, column, other in (("annotator", annotator, label), ("label", label, annotator)):
        if name_key(column) in others | {name_key(other)}:
            raise InputError(
                f"The column “{table.text(column).name}” holds the {role}s, so it cannot be "
                "used for anything else.",
                field=role,
            )


def _read_scale(run: Run, table: Table) -> tuple[pl.Series, Scale]:
    column, given = run.options["label"], run.options["positive"]
    distinct = label_values(table, column)
    numbers = read_numbers(pl.Series(sorted(distinct)))[0]
    # A stray word among numbers is a slip, to be named by its row.
    is_scale = not given and 2 * numbers.count() > len(numbers) and not distinct <= {"0", "1"}
    positive, negative = [], []
    if is_scale:
        values = table.numbers(column)
        lowest, highest = float(values.to_numpy().min()), float(values.to_numpy().max())
    else:
        keys, spellings = positive_labels(table, column, given), table.spellings(column)
        positive = [spellings.get(key, key) for key in keys]
        negative = [spellings[key] for key in sorted(distinct.difference(keys))[:_LABELS_NAMED]]
        values, lowest, highest = table.labels(column).is_in(keys).cast(pl.Float64), 0.0, 1.0
    threshold = run.options["threshold"]
    if threshold is None:
        threshold = (lowest + highest) / 2
    elif not lowest <= threshold <= highest:
        why = "" if is_scale else ", as two classes count as 0 and 1"
        raise InputError(
            f"The threshold must lie between {lowest:g} and {highest:g}{why}.", field="threshold"
        )
    return values, Scale(
        lowest=lowest,
        highest=highest,
        threshold=threshold,
        positive=positive,
        negative=negative,
        outcome=run.options["outcome"],
    )


def _read_items(table: Table, item: str, text: str | None, category: str | None) -> pl.DataFrame:
    items = table.text(item).unique().sort().to_frame("id")
    for name, column in (("text", text), ("category", category)):
        if column is None:
            items = items.with_columns(pl.lit(None, pl.String).alias(name))
            continue
        if name == "text":
            # Two copies of a text that look the same must not be refused as different.
            cells = table.text(column).str.replace_all("\N{NO-BREAK SPACE}", " ", literal=True)
        else:
            cells = table.labels(column)
        values = table.one_per(item, cells).rename({"key": "id", "value": name})
        if name == "category":
            values = values.with_columns(pl.col(name).replace(table.spellings(column)))
        items = items.join(values, on="id", how="left", maintain_order="left")
    return items


def _shares(labels: pl.DataFrame) -> Floats:
    """Each annotator's share of an item's annotators, averaged over items."""
    cells = labels.unique(["item", "annotator"], maintain_order=True)
    items, annotators = cells["item"].to_numpy(), cells["annotator"].to_numpy()
    per_item = np.bincount(items)
    return np.asarray(np.bincount(annotators, 1 / per_item[items]) / len(per_item))


def _roster(attributes: list[Attribute], shares: Floats) -> tuple[Roster, list[int]]:
    columns = [each.members["group"].fill_null(NOT_STATED).to_list() for each in attributes]
    positions: dict[tuple[str, ...], int] = {}
    profile_of = [
        positions.setdefault(tuple(column[person] for column in columns), len(positions))
        for person in range(len(shares))
    ]
    sizes, says = np.bincount(profile_of), np.bincount(profile_of, shares)
    shown = {
        each.name: pool_small_groups(dict(each.members["group"].value_counts().iter_rows()))
        for each in attributes
    }
    if (groups := sum(len(set(names.values())) for names in shown.values())) > MAX_GROUPS:
        raise InputError(
            f"The columns that describe annotators make {groups:,} groups, and the limit is "
            f"{MAX_GROUPS}. Use fewer columns, or put their values into bands.",
            field="group",
        )
    profiles = [
        Profile(values=list(values), annotators=int(sizes[position]), share=float(says[position]))
        for values, position in positions.items()
    ]
    return Roster(attributes=shown, profiles=profiles, smallest_group=SMALLEST_GROUP), profile_of
