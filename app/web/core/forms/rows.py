"""Repeated rows. Each has a key in its fields' names, which holds while others come and go."""

import re
from collections.abc import Iterator
from functools import cached_property
from secrets import token_hex
from typing import Any

from flask import request
from wtforms import Field, Form

from app.services.digests import digest_of

MAX_ROWS = 50
# Removed rows stay on the page too, so more may be posted than may be saved.
_MOST_READ = 1000
# No posted key can look like this. The page's script puts a new key in its place.
_TEMPLATE_KEY = "NEW.ROW"


class Row(Form):
    key: str
    # What its fields' names begin with.
    path: str
    # It is still on the page, out of sight, so that its removal can be undone.
    is_removed = False
    # It was just added, removed or put back, so the page opens at it.
    has_focus = False
    # What the person should know of someone else's change to it.
    note = ""


class Rows(Field):
    """Its data is a list of mappings, each with the row's `key` and the values of its fields."""

    def __init__(self, row_class: type[Row], limit: int = MAX_ROWS, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.row_class, self.limit = row_class, limit
        self.drawn: list[Any] = []

    def process(self, formdata: Any, data: Any = (), extra_filters: object = None) -> None:
        if formdata:
            pattern = re.compile(rf"{self.name}-(\w{{1,20}})-", re.ASCII)
            keys = dict.fromkeys(found[1] for found in map(pattern.match, request.form) if found)
            self.drawn = [self._row(key, formdata) for key in list(keys)[:_MOST_READ]]
            for row in self.drawn:
                row.is_removed = formdata.get(f"{row.path}-state") == "removed"
            return
        # Until a form saves it, a stored row may have no key. It is then known by what it holds.
        self.drawn = [
            self._row(each.get("key") or digest_of(f"{position} {each}")[:8], data=each)
            for position, each in enumerate(map(dict, data or ()))
        ]

    def _row(self, key: str, formdata: Any = None, data: Any = None) -> Row:
        row = self.row_class(formdata, prefix=f"{self.name}-{key}-", data=data)
        row.key, row.path = key, f"{self.name}-{key}"
        return row

    @cached_property
    def template(self) -> Row:
        """A blank row, which the page's script copies."""
        return self._row(_TEMPLATE_KEY)

    def add(self) -> Row:
        self.drawn.append(row := self._row(token_hex(4)))
        return row

    def rearrange(self, pressed: Any) -> None:
        """Act on a button that adds, removes or puts back a row, where no script has."""
        if pressed.get("add") == self.name and len(self) < self.limit:
            self.add().has_focus = True
        for row in self.drawn:
            if row.path in (pressed.get("remove"), pressed.get("restore")):
                row.is_removed, row.has_focus = "remove" in pressed, True

    def validate(self, form: Form, extra_validators: object = ()) -> bool:
        self.errors = [row.errors for row in self if not row.validate()]
        if len(self) > self.limit:
            self.errors.append(f"There are {len(self)} of these. The limit is {self.limit}.")
        return not self.errors

    def __iter__(self) -> Iterator[Any]:
        return (row for row in self.drawn if not row.is_removed)

    def __len__(self) -> int:
        return sum(not row.is_removed for row in self.drawn)

    @property
    def data(self) -> list[dict[str, Any]]:
        return [{"key": row.key, **row.data} for row in self]
