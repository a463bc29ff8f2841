"""What is amiss in the columns chosen so far. It goes by the profiles, so it reads no table."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from app.evidence.choosing import Tables, as_list
from app.evidence.options import KEEP_LABEL, Column
from app.tables.profile import ColumnProfile, Sample
from app.tables.spelling import MISSING, cells_listed, counted, label_key, shortened

# The roles whose cells are answers. In any other, NA may be a name.
_ANSWERS = ("label", "truth", "score", "predicted", "output")
_MOST_TOLD = 10


def bad_cells(tables: Tables, chosen: Mapping[str, Any]) -> list[str]:
    """A sentence for each column and fault, with the count and the first few cells."""
    told = [
        f"The column “{shortened(column.name)}” of {tables.profiles[table].name} has {fault}."
        for option in tables.column_options
        for table, column in tables.columns_in_use(option, chosen)
        for fault in _faults(tables, option, column, chosen)
    ]
    told = list(dict.fromkeys(told))
    rest = [f"And {len(told) - _MOST_TOLD:,} more."] if len(told) > _MOST_TOLD else []
    return told[:_MOST_TOLD] + rest


def _faults(
    tables: Tables, option: Column, column: ColumnProfile, chosen: Mapping[str, Any]
) -> Iterator[str]:
    if option.required and tables.applies(option) and (blanks := column.blanks).count:
        yield f"{counted(blanks.count, 'empty cell')}: {_first(blanks)}"
    if option.allowed:
        yield from _strays(column, option.allowed, ", ".join(option.allowed))
    if option.name not in _ANSWERS:
        return
    named = as_list(chosen.get("positive")) + as_list(chosen.get(KEEP_LABEL.name))
    marks = MISSING.difference(map(label_key, named))
    if any(label_key(value or "") in marks for _, value in column.missing.first):
        yield f"NA or the like in {counted(column.missing.count, 'cell')}: {_first(column.missing)}"
    words = column.not_numbers
    if words.count and (option.name == "score" or 2 * words.count < column.filled):
        yield f"{counted(words.count, 'cell')} that cannot be read as a number: {_first(words)}"
    if option.name == "predicted" and (labels := tables.labels(chosen)):
        known = [*labels, *MISSING, *named, *(tables.assumed_pair(chosen) or ())]
        yield from _strays(column, known, "the labels")


def _strays(column: ColumnProfile, allowed: Collection[str], wording: str) -> Iterator[str]:
    known = set(map(label_key, allowed))
    strays = [
        (row, value, count)
        for (value, count), row in zip(column.values, column.first_rows, strict=False)
        if label_key(value) not in known
    ]
    if count := sum(count for *_, count in strays):
        first = Sample(count=count, first=sorted((row, value) for row, value, _ in strays))
        yield f"{counted(count, 'cell')} with none of {wording}: {_first(first)}"


def _first(sample: Sample) -> str:
    shown = sample.first[:3]
    return cells_listed(shown) + (" and others" if sample.count > len(shown) else "")
