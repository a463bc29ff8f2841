"""Reading the numbers in a request."""

from flask import request
from werkzeug.datastructures import MultiDict

_LARGEST = 10**9


def number_asked(name: str) -> int | None:
    """A whole number, kept within what the database can be asked for."""
    number = request.args.get(name, type=int)
    return None if number is None else min(max(number, 0), _LARGEST)


def numbers_posted(name: str) -> list[int]:
    return numbers_in(request.form, name)


def numbers_in(fields: MultiDict[str, str], name: str) -> list[int]:
    """The ids in a field. One value may hold many, with spaces between them."""
    values = " ".join(fields.getlist(name)).split()
    return [int(value) for value in values if value.isdecimal() and len(value) < 10]


def revision_asked() -> int | None:
    return number_asked("revision")
