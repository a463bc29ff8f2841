"""Cleaning text as it comes in, whether it was typed, pasted or read from a file."""

import re

# Joiners and the marks U+200E and U+200F stay, since Persian, Hindi and Hebrew are spelt with them.
_UNPRINTABLE = re.compile(
    r"\x1b\[[0-9;]{0,20}m|"  # A terminal's change of colour, whole
    "["
    "\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f"  # Controls, other than tabs and line breaks
    "\u202a-\u202e\u2066-\u2069"  # What turns the direction of all that follows
    "\ud800-\udfff\ufdd0-\ufdef\ufeff\ufff9-\ufffc\ufffe\uffff"  # What stands for no character
    "]"
)


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", text)


def clean_text(text: str) -> str:
    return "\n".join(printable(text).splitlines()).strip()


def clean_line(text: str) -> str:
    return " ".join(printable(text).split())
