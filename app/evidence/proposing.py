"""Proposing which column fills each role, by its name or else by its values."""

from collections.abc import Callable, Mapping
from typing import Any

from app.evidence.choosing import Tables, as_list
from app.evidence.kinds import IGNORE
from app.evidence.options import Column, Values
from app.evidence.outputs import (
    MOST_CLASSES,
    class_columns,
    column_for_positive,
    holds_classes,
    may_be_confidence,
    names_a_probability,
    names_confidence,
)
from app.tables.profile import ColumnProfile
from app.tables.source import Layout
from app.tables.spelling import label_key
from app.tables.usual_names import likeness, names_right_answers

_MOST_GROUPS = 50
_SHORTEST_TEXT = 25
# Where no name suggests a role, how well a column's values fit it.
_FIT_OF_VALUES: dict[str, Callable[[ColumnProfile], float]] = {
    "text": lambda column: column.mean_length if column.mean_length >= _SHORTEST_TEXT else 0,
    "label": lambda column: (2 <= column.distinct <= MOST_CLASSES) * (1 + column.is_numeric),
    "item": lambda column: column.distinct if column.distinct < column.filled else 0,
    "annotator": lambda column: column.distinct if column.distinct < column.filled else 0,
    "score": lambda column: (
        column.is_numeric and any("." in v or "," in v for v, _ in column.values)
    ),
}


def completed(tables: Tables, given: Mapping[str, Any], changed: set[str]) -> dict[str, Any]:
    """The choices that still fit, with proposals for the rest. `changed` names inputs."""
    chosen = dict(given)
    unsettled = {}
    for option in tables.column_options:
        found = (tables.find(option, name) for name in as_list(given.get(option.name)))
        kept = [column.name for column in found if column and tables.applies(option)]
        chosen[option.name] = kept if option.repeatable else next(iter(kept), "")
        is_new = option.name not in given or not changed.isdisjoint(option.tables)
        if not kept and is_new and tables.applies(option):
            unsettled[option.name] = option
    ignore = unsettled.pop(IGNORE, None)
    _propose_by_name(tables, list(unsettled.values()), chosen)
    _propose_by_values(tables, list(unsettled.values()), chosen)
    if ignore and tables.layout == Layout.ANNOTATOR_COLUMNS:
        names = (column.name for column in tables.free(ignore, chosen))
        chosen[IGNORE] = list(filter(names_right_answers, names))
    for each in tables.kind.options:
        if isinstance(each, Values) and (values := tables.values_for(each, chosen)) is not None:
            ticked = set(map(label_key, as_list(given.get(each.name))))
            kept = [value for value, _ in values if label_key(value) in ticked]
            if values or each.only_missing:
                chosen[each.name] = kept if each.repeatable else next(iter(kept), "")
    if {"score", "predicted"} <= chosen.keys() and "score" in unsettled:
        _propose_output(tables, unsettled, chosen)
    return chosen


def score_for_positive(tables: Tables, chosen: Mapping[str, Any]) -> str | None:
    """Where the model's output has a column for each class, that of the positive one."""
    labels = tables.labels(chosen)
    positive = as_list(chosen.get("positive")) or (tables.assumed_pair(chosen) or ())[:1]
    return column_for_positive(class_scores(tables, chosen), positive, labels)


def class_scores(tables: Tables, chosen: Mapping[str, Any]) -> list[str]:
    """Beside people's labels, a column that is named only for a class may hold their votes."""
    names = (
        column.name
        for option in tables.column_options
        if option.name == "score"
        for column in tables.free(option, {**chosen, "score": ""})
        if column.is_numeric
        and (names_a_probability(column.name) or column in tables.own_columns(option))
    )
    return class_columns(names, tables.labels(chosen))


def _propose_by_name(tables: Tables, options: list[Column], chosen: dict[str, Any]) -> None:
    fits = [
        (likeness(column.name, option.name, option.synonyms), option, column)
        for option in options
        for column in tables.free(option, chosen)
    ]
    for fit, option, column in sorted(fits, key=lambda each: -each[0]):
        if not fit or column not in tables.free(option, chosen):
            continue
        if option.repeatable:
            chosen[option.name] += [column.name] if column.distinct <= _MOST_GROUPS else []
        elif not chosen[option.name] and not _has_alternative(option, chosen):
            chosen[option.name] = column.name


def _propose_by_values(tables: Tables, options: list[Column], chosen: dict[str, Any]) -> None:
    by_name = {option.name: option for option in options if not option.repeatable}
    for role, fit in _FIT_OF_VALUES.items():
        option = by_name.get(role)
        if option is None or chosen[role] or _has_alternative(option, chosen):
            continue
        free = tables.free(option, chosen)
        if role in ("item", "annotator") and tables.layout != Layout.LONG:
            best = next((column for column in free if not column.holds_labels), None)
        elif option.required or role == "text":
            best = max(filter(fit, free), key=fit, default=None)
        else:
            # An optional column is proposed only from a table that is there for it.
            own = tables.own_columns(option)
            best = next((each for each in free if each in own and fit(each)), None)
        chosen[role] = best.name if best else ""


def _propose_output(tables: Tables, unsettled: dict[str, Column], chosen: dict[str, Any]) -> None:
    """Put right a score that is the other class's, or only the model's confidence."""
    by_class = class_scores(tables, chosen)
    is_named = chosen["score"] not in by_class and likeness(chosen["score"], "score")
    if by_class and not (chosen["predicted"] or is_named):
        chosen["score"] = score_for_positive(tables, chosen) or ""
        return
    option, labels = unsettled["score"], tables.labels(chosen)
    own = tables.own_columns(option)
    of_classes = (
        each
        for each in own or tables.free(option, chosen)
        if each.name != chosen["score"] and (own or likeness(each.name, "predicted"))
        if each.has_all_values and holds_classes(each.name, dict(each.values), labels)
    )
    classes = next(of_classes, None)
    score = tables.find(option, chosen["score"])
    span = score.span if score and (classes or names_confidence(score.name)) else None
    if span and may_be_confidence(*span, classes.distinct if classes else 2):
        chosen["score"] = ""
    if classes and "predicted" in unsettled and not (chosen["score"] or chosen["predicted"]):
        chosen["predicted"] = classes.name


def _has_alternative(option: Column, chosen: Mapping[str, Any]) -> bool:
    """A model's output is a score or a predicted label, so only one is proposed."""
    other = {"score": "predicted", "predicted": "score"}.get(option.name)
    return bool(other and chosen.get(other))
