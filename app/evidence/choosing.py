"""Which columns and values a team may choose from in its tables."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from app.evidence.kinds import IGNORE, Computed
from app.evidence.labels import assumed_pair
from app.evidence.options import Column, Input, Option, Values
from app.tables.profile import ColumnProfile, Profile, Wanted
from app.tables.source import Layout
from app.tables.spelling import MISSING, label_key

# The roles that a wide table fills by its headings and its cells, not by a column.
_IMPLIED = {
    Layout.LONG: (),
    Layout.ANNOTATOR_COLUMNS: ("annotator", "label"),
    Layout.ITEM_COLUMNS: ("item", "label"),
}


def wanted_in(kind: Computed, table: Input) -> Wanted:
    columns = (option for option in kind.options if isinstance(option, Column))
    return tuple((each.name, each.synonyms) for each in columns if table.name in each.tables)


@dataclass(frozen=True)
class Tables:
    """The tables chosen so far for one kind, by the name of their input."""

    kind: Computed
    profiles: Mapping[str, Profile]
    # That of the input which may be wide.
    layout: Layout = Layout.LONG

    def applies(self, option: Option) -> bool:
        """Whether the team has this choice to make."""
        if option.name == IGNORE:
            return self.layout != Layout.LONG
        return option.drawn and option.name not in _IMPLIED[self.layout]

    def columns_for(self, option: Column) -> dict[str, list[ColumnProfile]]:
        """The columns that it may name, by input."""
        return {
            table: [
                column
                for column in self.profiles[table].columns
                if option.name != IGNORE or column.holds_labels
            ]
            for table in option.tables
            if table in self.profiles
        }

    def find(self, option: Column, name: str) -> ColumnProfile | None:
        tables = (self.profiles[table] for table in option.tables if table in self.profiles)
        return next(filter(None, (table.column(name) for table in tables)), None)

    def free(self, option: Column, chosen: Mapping[str, Any]) -> list[ColumnProfile]:
        """The columns that no role has taken."""
        rivals = (each for each in self.column_options if set(each.tables) & set(option.tables))
        taken = {name for each in rivals for name in as_list(chosen.get(each.name))}
        columns = (column for table in self.columns_for(option).values() for column in table)
        return [column for column in columns if column.name not in taken]

    def own_columns(self, option: Column) -> list[ColumnProfile]:
        """Those of a table that is there for this option, as predictions are for the score."""
        own = self.profiles.get(option.tables[0]) if len(option.tables) > 1 else None
        return own.columns if own else []

    def columns_in_use(
        self, option: Column, chosen: Mapping[str, Any]
    ) -> list[tuple[str, ColumnProfile]]:
        """The columns that fill a role, each with its input. A wide table's labels are many."""
        tables = [table for table in option.tables if table in self.profiles]
        if self.applies(option):
            names = as_list(chosen.get(option.name))
            found = (
                (table, self.profiles[table].column(name)) for name in names for table in tables
            )
            return [(table, column) for table, column in found if column]
        if option.name != "label" or not tables:
            return []
        return [(tables[0], each) for each in self.free(option, chosen) if each.holds_labels]

    def values_for(self, option: Values, chosen: Mapping[str, Any]) -> list[tuple[str, int]] | None:
        """Each value with its count. None where there are too many to list."""
        source = next(each for each in self.column_options if each.name == option.column)
        columns = [column for _, column in self.columns_in_use(source, chosen)]
        if option.only_missing:
            columns = [column for column in columns if column.missing.count]
        if not all(column.has_all_values for column in columns):
            return None
        spellings: dict[str, str] = {}
        counts: Counter[str] = Counter()
        for column in columns:
            for value, count in column.values:
                if not option.only_missing or label_key(value) in MISSING:
                    counts[spellings.setdefault(label_key(value), value)] += count
        return sorted(counts.items(), key=lambda each: _natural_order(each[0]))

    def labels(self, chosen: Mapping[str, Any]) -> set[str]:
        """The labels that could count as positive, if they are few enough to be known."""
        options = (each for each in self.kind.options if isinstance(each, Values))
        positive = next((each for each in options if each.name == "positive"), None)
        values = self.values_for(positive, chosen) if positive else None
        return {label_key(value) for value, _ in values or ()} - MISSING

    def assumed_pair(self, chosen: Mapping[str, Any]) -> tuple[str, str] | None:
        return assumed_pair(labels) if (labels := self.labels(chosen)) else None

    @property
    def column_options(self) -> list[Column]:
        return [option for option in self.kind.options if isinstance(option, Column)]


def as_list(given: Any) -> list[str]:
    values = given if isinstance(given, list) else [given]
    return [str(value) for value in values if value not in (None, "")]


def _natural_order(value: str) -> tuple[float, str]:
    key = label_key(value)
    try:
        return (float(key) if key[-1:].isdecimal() else float("inf")), key
    except ValueError:
        return float("inf"), key
