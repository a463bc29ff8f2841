"""JSON and JSON Lines of flat records, given as UTF-8."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import polars as pl

from app.errors import InputError
from app.tables.formats.grid import Grid
from app.tables.limits import check_shape
from app.tables.source import MAX_ROWS

# Either a record, or a list of them. A header such as `[id],label` is neither.
_OPENING = re.compile(rb'\s*+(\{\s*+["}]|\[\s*+[\[{\]]|\[\s*+["\d][^\]]*+\]\s*+\Z)')
_REMARKS = re.compile(rb"(?:\s*+(?://|#|```)[^\n]*+)*+")
_BETWEEN_RECORDS = re.compile(rb'\}\s*+,?\s*+\{\s*+["}]')
_GAP = re.compile(r"\s*+,?\s*+")
_BATCH_RECORDS = 5_000
# Numbers stay as they were written, so that a long id keeps every digit. NaN is a blank.
_DECODER = json.JSONDecoder(
    parse_float=str,
    parse_int=str,
    parse_constant={"Infinity": "inf", "-Infinity": "-inf"}.get,
    strict=False,
)


def looks_like_json(data: bytes) -> bool:
    """Leading comments are skipped, so that such a file gets an error about JSON, not CSV."""
    remarks = _REMARKS.match(data)
    return bool(_OPENING.match(data, remarks.end() if remarks else 0))


def read_records(name: str, data: bytes) -> Grid:
    if data.count(b"{") > MAX_ROWS:
        check_shape(name, rows=1 + sum(1 for _ in _BETWEEN_RECORDS.finditer(data)))
    positions: dict[str, int] = {}
    nested: set[str] = set()
    frames, rows = [], 0
    records = _records(name, data.decode())
    while batch := list(islice(records, _BATCH_RECORDS)):
        keys = dict.fromkeys(chain.from_iterable(batch))
        rows += len(batch)
        check_shape(name, rows=rows, columns=len(positions.keys() | keys))
        columns = []
        for key in keys:
            position = positions.setdefault(key, len(positions))
            values = [record.get(key) for record in batch]
            kinds = set(map(type, values))
            if kinds & {list, dict}:
                nested.add(key)
                values = [None] * len(batch)
            elif bool in kinds:
                values = [str(each).lower() if isinstance(each, bool) else each for each in values]
            columns.append(_texts(name, key, values).alias(str(position)))
        frames.append(pl.DataFrame(columns))
    flat = [key for key in positions if key not in nested]
    cells = pl.concat(frames or [pl.DataFrame()], how="diagonal")
    return Grid(
        cells.select(str(positions[key]) for key in flat), names=flat, nested=sorted(nested)
    )


def _texts(name: str, key: str, values: list[Any]) -> pl.Series:
    try:
        return pl.Series(key, values, pl.String)
    except UnicodeEncodeError as error:
        raise InputError(
            f"{name}, column {key!a}: {error.object[error.start]!a} is half of a character, "
            "as when an emoji is cut in two. Remove it."
        ) from error


def _records(name: str, text: str) -> Iterator[dict[str, Any]]:
    try:
        for row, value in enumerate(_values(text), start=1):
            if not isinstance(value, dict):
                raise InputError(
                    f"{name}, row {row}: this is not a record. A table in JSON is a list such as "
                    '[{"item": "q1", "label": "yes"}], or one such record on each line.'
                )
            yield value
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {error.lineno}, character {error.colno}: "
            f"this is not valid JSON ({error.msg.removesuffix(' at').lower()})."
        ) from error
    except RecursionError as error:
        raise InputError(f"{name} is nested too deeply to be a table of flat records.") from error


def _values(text: str) -> Iterator[Any]:
    """One at a time: all of them at once would take ten times the file's size."""
    text = text.rstrip()
    position = len(text) - len(text.lstrip())
    in_list = text[position] == "["
    end = len(text) - in_list
    if in_list and not text.endswith("]"):
        raise json.JSONDecodeError("The list is not closed", text, len(text))
    position += in_list
    is_first = True
    while (gap := _GAP.match(text, position)) and gap.end() < end:
        value, position = _DECODER.raw_decode(text, gap.end())
        if is_first and position == len(text) and not in_list:
            yield from _unwrapped(value)
        else:
            yield value
        is_first = False


def _unwrapped(document: dict[str, Any]) -> list[Any]:
    """The records of a document such as `{"data": [...]}`."""
    lists = [
        each
        for each in document.values()
        if isinstance(each, list) and each and isinstance(each[0], dict)
    ]
    return lists[0] if len(lists) == 1 else [document]
