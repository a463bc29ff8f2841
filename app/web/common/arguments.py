"""Reading a request's query string."""

from flask import request

_LARGEST = 10**9


def number_asked(name: str) -> int | None:
    """A whole number, kept within what the database can be asked for."""
    number = request.args.get(name, type=int)
    return None if number is None else min(max(number, 0), _LARGEST)


def revision_asked() -> int | None:
    return number_asked("revision")
