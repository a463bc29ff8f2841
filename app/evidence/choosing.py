"""Which columns and values a team may choose from in its tables, and which are proposed."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from app.evidence.kinds import IGNORE, Computed
from app.evidence.options import Column, Input, Option, Values
from app.tables.profile import ColumnProfile, Profile, Wanted
from app.tables.source import Layout
from app.tables.spelling import label_key
from app.tables.usual_names import likeness

_MOST_CLASSES = 12
_MOST_GROUPS = 50
_SHORTEST_TEXT = 25
# The roles that a wide table fills by its headings and its cells, not by a column.
_IMPLIED = {
    Layout.LONG: (),
    Layout.ANNOTATOR_COLUMNS: ("annotator", "label"),
    Layout.ITEM_COLUMNS: ("item", "label"),
}
# Where no name suggests a role, how well a column's values fit it.
_FIT_OF_VALUES: dict[str, Callable[[ColumnProfile], float]] = {
    "text": lambda column: column.mean_length if column.mean_length >= _SHORTEST_TEXT else 0,
    "label": lambda column: (2 <= column.distinct <= _MOST_CLASSES) * (1 + column.is_numeric),
    "item": lambda column: column.distinct if column.distinct < column.filled else 0,
    "annotator": lambda column: column.distinct if column.distinct < column.filled else 0,
    "score": lambda column: (
        column.is_numeric and any("." in v or "," in v for v, _ in column.values)
    ),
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

    def values_for(self, option: Values, chosen: Mapping[str, Any]) -> list[tuple[str, int]] | None:
        """Each value with its count. None where there are too many to list."""
        columns = self._columns_of_values(option, chosen)
        if not all(column.has_all_values for column in columns):
            return None
        spellings: dict[str, str] = {}
        counts: Counter[str] = Counter()
        for column in columns:
            for value, count in column.values:
                counts[spellings.setdefault(label_key(value), value)] += count
        return sorted(counts.items(), key=lambda each: _natural_order(each[0]))

    def _columns_of_values(self, option: Values, chosen: Mapping[str, Any]) -> list[ColumnProfile]:
        source = next(each for each in self._column_options if each.name == option.column)
        if self.applies(source):
            column = self.find(source, chosen.get(source.name) or "")
            return [column] if column else []
        taken = {name for each in self._column_options for name in as_list(chosen.get(each.name))}
        columns = self.columns_for(source).get(source.tables[0], [])
        return [each for each in columns if each.holds_labels and each.name not in taken]

    @property
    def _column_options(self) -> list[Column]:
        return [option for option in self.kind.options if isinstance(option, Column)]

    def completed(self, given: Mapping[str, Any], changed: set[str]) -> dict[str, Any]:
        """The choices that still fit, with proposals for the rest. `changed` names inputs."""
        chosen = dict(given)
        unsettled = []
        for option in self._column_options:
            found = (self.find(option, name) for name in as_list(given.get(option.name)))
            kept = [column.name for column in found if column and self.applies(option)]
            chosen[option.name] = kept if option.repeatable else next(iter(kept), "")
            is_new = option.name not in given or not changed.isdisjoint(option.tables)
            if not kept and is_new and self.applies(option) and option.name != IGNORE:
                unsettled.append(option)
        self._propose_by_name(unsettled, chosen)
        self._propose_by_values(unsettled, chosen)
        for each in self.kind.options:
            if isinstance(each, Values) and (values := self.values_for(each, chosen)):
                ticked = set(map(label_key, as_list(given.get(each.name))))
                kept = [value for value, _ in values if label_key(value) in ticked]
                chosen[each.name] = kept if each.repeatable else next(iter(kept), "")
        return chosen

    def _free(self, option: Column, chosen: Mapping[str, Any]) -> list[ColumnProfile]:
        """The columns that no other role has taken."""
        rivals = (each for each in self._column_options if set(each.tables) & set(option.tables))
        taken = {name for each in rivals for name in as_list(chosen.get(each.name))}
        columns = (column for table in self.columns_for(option).values() for column in table)
        return [column for column in columns if column.name not in taken]

    def _propose_by_name(self, options: list[Column], chosen: dict[str, Any]) -> None:
        fits = [
            (likeness(column.name, option.name, option.synonyms), option, column)
            for option in options
            for column in self._free(option, chosen)
        ]
        for fit, option, column in sorted(fits, key=lambda each: -each[0]):
            if not fit or column not in self._free(option, chosen):
                continue
            if option.repeatable:
                chosen[option.name] += [column.name] if column.distinct <= _MOST_GROUPS else []
            elif not chosen[option.name] and not _has_alternative(option, chosen):
                chosen[option.name] = column.name

    def _propose_by_values(self, options: list[Column], chosen: dict[str, Any]) -> None:
        by_name = {option.name: option for option in options if not option.repeatable}
        for role, fit in _FIT_OF_VALUES.items():
            option = by_name.get(role)
            if option is None or chosen[role] or _has_alternative(option, chosen):
                continue
            free = self._free(option, chosen)
            if role in ("item", "annotator") and self.layout != Layout.LONG:
                free = [column for column in free if not column.holds_labels]
                best = next(iter(free), None)
            elif option.required or role == "text":
                best = max(filter(fit, free), key=fit, default=None)
            else:
                # An optional column is proposed only from a table that is there for it.
                own = self.profiles.get(option.tables[0]) if len(option.tables) > 1 else None
                best = next(
                    (each for each in free if own and each in own.columns and fit(each)), None
                )
            chosen[role] = best.name if best else ""


def _has_alternative(option: Column, chosen: Mapping[str, Any]) -> bool:
    """A model's output is a score or a predicted label, so only one is proposed."""
    other = {"score": "predicted", "predicted": "score"}.get(option.name)
    return bool(other and chosen.get(other))


def as_list(given: Any) -> list[str]:
    values = given if isinstance(given, list) else [given]
    return [str(value) for value in values if value not in (None, "")]


def _natural_order(value: str) -> tuple[float, str]:
    key = label_key(value)
    try:
        return (float(key) if key[-1:].isdecimal() else float("inf")), key
    except ValueError:
        return float("inf"), key
