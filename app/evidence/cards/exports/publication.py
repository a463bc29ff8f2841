"""Finding in a datasheet's prose the values that Croissant requires. None is guessed."""

import re
from contextlib import suppress
from datetime import UTC, datetime

_ADDRESS = re.compile(r"https?://(?:[^\s<>()\[\]\"`]|\([^\s()]*\))+")
_DOI = re.compile(r"\b10\.\d{4,9}/(?:[^\s<>()\[\]\"`]|\([^\s()]*\))+")
_DATE = re.compile(
    r"\b(?:\d{4}-\d\d(?:-\d\d)?(?![\d/-])|(?:\d\d? )?[A-Z][a-z]{2,8} (?:\d\d? )?\d{4}\b)|^\d{4}\.?$"
)
_ORDINAL_OR_COMMA = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b(?: of\b)?|,")
# Each way to write a date, and how much of the date it gives.
_DATE_FORMATS = {
    "%Y-%m-%d": ("%Y-%m-%d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y"),
    "%Y-%m": ("%Y-%m", "%B %Y", "%b %Y"),
    "%Y": ("%Y",),
}
_NOT_YET = re.compile(r"\b(?:will|plan\w*|expect\w*|hope\w*|intend\w*|not|never|by|after)\b", re.I)
_MARKED = re.compile(r"^[-* ]*+(?:Name: )?(.+) \((person|organi[sz]ation)\)\.?$", re.I | re.M)
_GROUP = re.compile(
    r"(?:[A-Z][\w&'’-]* ){0,8}"
    r"(?:Group|Lab|Laboratory|Team|Cent(?:er|re)|Department|Institute|University|Foundation)\b"
    r"(?: (?:at|of|for|the|[A-Z][\w'’-]*)\b)*(?=[,.\n]|$)"
)


def url_in(text: str) -> str | None:
    """Its one address, or else its one DOI."""
    for pattern, start in ((_ADDRESS, ""), (_DOI, "https://doi.org/")):
        found: set[str] = {each.rstrip(".,;:*'") for each in pattern.findall(text)}
        if len(found) == 1:
            return start + found.pop()
    return None


def date_in(text: str) -> str | None:
    """Its one date, as exact as it is given, unless that is only planned."""
    written = _DATE.findall(_ORDINAL_OR_COMMA.sub("", text))
    if len(written) != 1 or _NOT_YET.search(text):
        return None
    for iso, formats in _DATE_FORMATS.items():
        for each in formats:
            with suppress(ValueError):
                day = datetime.strptime(written[0].rstrip("."), each).replace(tzinfo=UTC)
                return day.strftime(iso) if day <= datetime.now(UTC) else None
    return None


def creators_in(text: str) -> list[dict[str, str]]:
    """Those marked as a person or an organisation, or else the group that the text opens with."""
    if marked := _MARKED.findall(text):
        return [
            {"@type": "sc:Person" if kind.lower() == "person" else "sc:Organization", "name": name}
            for name, kind in marked
        ]
    group = _GROUP.match(text)
    return [{"@type": "sc:Organization", "name": group[0]}] if group else []
