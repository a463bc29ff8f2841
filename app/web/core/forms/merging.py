"""Forms that edit something stored. What was typed is merged with what others saved meanwhile.

The page carries two marks for each field: of what it showed, and of what was stored then. The first
tells whether this person changed the field, and the second whether anyone else did. They differ
wherever saving alters a value or leaves it out.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from typing import Any, Self

from flask import request
from wtforms import BooleanField, Field, SelectField

from app.services.digests import digest_of
from app.web.core.fields import CheckboxesField
from app.web.core.forms.base import PageForm, inputs_of
from app.web.core.forms.rows import Row, Rows
from app.web.core.signed import SignedField, signed
from app.web.core.uploads import UploadField

# By the name of a field, a row or one tick of several. What is blank or absent has the mark "".
Marks = dict[str, str]
_PRESENT = "y"
# Of a row that one side removed and the other changed, until the page has said so.
_DISPUTED = "?"
_REMOVED = "This was removed by someone else, or in another tab."
_KEPT_MINE = "This was removed or sent elsewhere while you were changing it, so yours is kept."
_KEPT_THEIRS = "Someone else changed this after you opened the page, so it is not removed."


class EditForm(PageForm):
    """Make one with `editing`. Its action saves `data`, which by then holds both sides' changes."""

    seen = SignedField()

    _load: Callable[[], Mapping[str, Any]]
    on_page: Marks
    in_store: Marks
    # The marks, from before the merge, of all that took someone else's value.
    news: dict[str, tuple[str, str]]
    # The stored field, for each that both sides changed.
    clashes: dict[str, Field]
    # A row is kept that one side removed and the other changed.
    has_dispute = False
    # Set by a save that changes what the form shows beside its fields, so that it is drawn again.
    is_outdated = False

    @classmethod
    def editing(cls, load: Callable[[], Mapping[str, Any]]) -> Self:
        """`load` gives the stored values by field. It is called again under the write lock."""
        is_posted = request.method == "POST"
        form = cls() if is_posted else cls(data=load())
        form._load, form.news, form.clashes = load, {}, {}
        if is_posted:
            form.on_page, form.in_store = form.seen.data or ({}, {})
            form.strays = form._strays()
        else:
            form.on_page = marks_of(form)
            form.in_store = dict(form.on_page)
        form.seen.data = [form.on_page, form.in_store]
        return form

    def _strays(self) -> dict[str, str]:
        rows = (row for field in self.row_lists for row in field.drawn)
        known = {field.name for part in (self, *rows) for field in inputs_of(part)}
        return {
            name: text
            for name, mark in self.on_page.items()
            if name not in known and (text := request.form.get(name, "").strip())
            if _mark(text.replace("\r\n", "\n")) != mark
        }

    @property
    def problems(self) -> dict[str, str]:
        clashes = {name: f"Clashes with {mark_of(each)}" for name, each in self.clashes.items()}
        return super().problems | clashes | dict.fromkeys(self.strays, "No longer asked")

    def resolve(self, choice: str) -> None:
        """Settle a clash as its button says, for the stored text that was shown beside it."""
        side, _, rest = choice.partition(" ")
        mark, _, name = rest.partition(" ")
        if side == "mine":
            self.in_store[name] = mark
        else:
            self.on_page[name] = marks_of(self).get(name, "")

    def choice_for(self, side: str, name: str) -> str:
        return f"{side} {mark_of(self.clashes[name])} {name}"

    def stored_text(self, field: Field) -> str:
        """The other side of a clash, in the words of the page."""
        theirs = self.clashes[field.name]
        if isinstance(field, SelectField):
            labels = {str(each.value): each.label for each in field.iter_choices()}
            return str(labels.get(theirs.data, theirs.data) or "")
        if isinstance(field, UploadField):
            return theirs.data.name if theirs.data else ""
        return str(theirs._value())

    def merge(self) -> None:
        """Take in what others have changed, and note where both sides have."""
        stored = self._stored()
        for rows in self.row_lists:
            self._merge_rows(rows, stored[rows.short_name])
        self._theirs = {field.name: field for field in inputs_of(stored)}
        self.clashes = {}
        for field in inputs_of(self):
            if (theirs := self._theirs.get(field.name)) is None:
                continue
            if isinstance(field, CheckboxesField):
                self._merge_ticks(field, theirs)
            else:
                self._merge_field(field, theirs)

    def _stored(self) -> Self:
        return type(self)(formdata=None, data=self._load(), meta={"csrf": False})

    def _merge_field(self, mine: Any, theirs: Any) -> None:
        name, typed, saved = mine.name, mark_of(mine), mark_of(theirs)
        they_changed = saved != self.in_store.get(name, "")
        # A browser posts nothing for an empty tick box, and something for any other field.
        is_posted = bool(mine.raw_data) or isinstance(mine, BooleanField)
        if name in self.invalid or (is_posted and typed != self.on_page.get(name, "")):
            if they_changed and typed != saved and name not in self.invalid:
                self.clashes[name] = theirs
        elif they_changed or not is_posted:
            mine.data, mine.raw_data = theirs.data, None
            if they_changed:
                self._take({name: saved})

    def _merge_ticks(self, mine: CheckboxesField, theirs: CheckboxesField) -> None:
        ticked, saved = list(mine.data or ()), list(theirs.data or ())
        for value in dict.fromkeys([*ticked, *saved]):
            name, is_saved = f"{mine.name}={value}", value in saved
            if is_saved != bool(self.in_store.get(name)) and is_saved != (value in ticked):
                ticked.append(value) if is_saved else ticked.remove(value)
                self._take({name: _PRESENT if is_saved else ""})
        mine.data = ticked

    def _merge_rows(self, mine: Rows, theirs: Rows) -> None:
        saved = {row.key: row for row in theirs}
        for row in mine.drawn:
            self._merge_row(row, saved.get(row.key))
        drawn = {row.key for row in mine.drawn}
        for position, row in enumerate(theirs):
            if row.key not in drawn and not self._knows(row):
                mine.drawn.insert(position, row)
                self._take({row.path: _PRESENT, **marks_of(row)})

    def _merge_row(self, mine: Row, theirs: Row | None) -> None:
        """Decide whether it stays. Its fields are then merged like any others."""
        before = self.in_store.get(mine.path)
        if mine.is_removed:
            if theirs is not None and not self._knows(theirs):
                self._dispute(mine, _KEPT_THEIRS)
        elif before and theirs is None and _is_as(self.on_page, mine):
            mine.is_removed, mine.note = True, _REMOVED
            self._take({mine.path: ""})
        elif before == _DISPUTED or (before and theirs is None):
            self._dispute(mine, _KEPT_MINE)

    def _knows(self, stored: Row) -> bool:
        return self.in_store.get(stored.path) == _PRESENT and _is_as(self.in_store, stored)

    def _dispute(self, row: Row, note: str) -> None:
        if row.is_removed and not row.validate():
            self.invalid |= {each.name: each.errors[0] for each in inputs_of(row) if each.errors}
        row.is_removed, row.note = False, note
        self.in_store[row.path], self.has_dispute = _DISPUTED, True
        self._take({row.path: _PRESENT})

    def _take(self, marks: Marks) -> None:
        for name, mark in marks.items():
            self.news.setdefault(name, (self.on_page.get(name, ""), self.in_store.get(name, "")))
            self.on_page[name] = self.in_store[name] = mark

    def has_news(self, field: Field) -> bool:
        return any(name.partition("=")[0] == field.name for name in self.news)

    @contextmanager
    def without_problems(self) -> Iterator[None]:
        """A field that is refused or clashes stands as it is stored, so that the rest is saved."""
        problems = self.problems
        typed = {field: field.data for field in inputs_of(self) if field.name in problems}
        for field in typed:
            theirs = self._theirs.get(field.name)
            field.data = field.object_data if theirs is None else theirs.data
        try:
            yield
        finally:
            for field, data in typed.items():
                field.data = data

    def marks_once_saved(self) -> tuple[Marks, Marks]:
        """Call this after saving, still under the lock. What was not saved keeps its marks."""
        on_page, in_store = marks_of(self), marks_of(self._stored())
        removed = (row for rows in self.row_lists for row in rows.drawn if row.is_removed)
        unsaved = {field.name for row in removed for field in inputs_of(row)}
        for name in (unsaved | self.problems.keys()) - self.strays.keys():
            on_page[name], in_store[name] = self.on_page.get(name, ""), self.in_store.get(name, "")
        # Of a field or row that the page lacks, it knows nothing.
        return on_page, {name: mark for name, mark in in_store.items() if name in on_page}

    def settle(self, marks: tuple[Marks, Marks]) -> None:
        self.on_page, self.in_store = marks
        self.is_saved = True
        self.seen.data = list(marks)

    def seen_without_news(self) -> str:
        """For the page that posted, which does not show others' changes until it is redrawn."""
        return signed(
            [
                marks | {name: before[side] for name, before in self.news.items()}
                for side, marks in enumerate((self.on_page, self.in_store))
            ]
        )


def marks_of(form: Iterable[Field]) -> Marks:
    marks = {row.path: _PRESENT for field in form if isinstance(field, Rows) for row in field}
    for field in inputs_of(form):
        if isinstance(field, CheckboxesField):
            marks |= {f"{field.name}={value}": _PRESENT for value in field.data or ()}
        else:
            marks[field.name] = mark_of(field)
    return marks


def mark_of(field: Field) -> str:
    value = field.data
    if value is None or value is False:
        return ""
    return _mark(str(value.normalize() if isinstance(value, Decimal) else value))


def _mark(text: str) -> str:
    return text and digest_of(text)[:12]


def _is_as(marks: Marks, row: Row) -> bool:
    return all(marks.get(name, "") == mark for name, mark in marks_of(row).items())
