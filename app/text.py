"""Decoding and cleaning text as it comes in, whether it was typed, pasted or uploaded."""

import re
from typing import NamedTuple

lazy from charset_normalizer import from_bytes

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# Joiners and the marks U+200E and U+200F stay, since Persian, Hindi and Hebrew are spelt with them.
_UNPRINTABLE = re.compile(
    r"\x1b\[[0-9;]{0,20}m|"  # A terminal's change of colour, whole
    "["
    "\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f"  # Controls, other than tabs and line breaks
    "\u202a-\u202e\u2066-\u2069"  # What turns the direction of all that follows
    "\ud800-\udfff\ufdd0-\ufdef\ufeff\ufff9-\ufffc\ufffe\uffff"  # What stands for no character
    "]"
)


class Decoded(NamedTuple):
    text: str
    # Says which encoding was read, if it is not Unicode.
    notes: list[str]


def decode(name: str, data: bytes) -> Decoded | None:
    """The text of a file, or None if it holds none."""
    # With a sample of no bytes the library goes only by which encoding is valid. Judging by a
    # sample, it reads some short UTF-8 files as Windows-1252, and refuses others.
    match = from_bytes(
        data,
        steps=1,
        chunk_size=0,
        preemptive_behaviour=False,
        cp_isolation=_ENCODINGS,
    ).best()
    if match is None or "\0" in str(match):
        return None
    note = (
        f"{name} was read as Windows-1252. It is not valid UTF-8, so names may be garbled, as with "
        "Ã© for é or ³ for ł. If they look wrong, save it as UTF-8 (in Excel, “CSV UTF-8”)."
    )
    return Decoded(str(match), [note] if match.encoding == "cp1252" else [])


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", text)


def clean_text(text: str) -> str:
    return "\n".join(printable(text).splitlines()).strip()


def clean_line(text: str) -> str:
    return " ".join(printable(text).split())
