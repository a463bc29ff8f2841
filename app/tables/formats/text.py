"""Turning bytes into text, for every file that people upload."""

import codecs
import io
import math
from pathlib import Path

from charset_normalizer import from_bytes

from app.errors import InputError

# The first that can read the bytes is right. By its own taste the library may prefer cp1252
# even for valid UTF-8.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# One emoji makes a Python string four bytes a character, so a large file goes in blocks.
_BLOCK_BYTES = 1 << 23


def decoded(data: bytes) -> str | None:
    """None if these bytes are not text."""
    matches = from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    best = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    return None if best is None or "\0" in str(best) else str(best)


def read_as_utf8(name: str, path: Path) -> bytes:
    converted = io.BytesIO()
    with path.open("rb") as stream:
        # Only its start says that a file is UTF-16.
        is_whole = stream.peek().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        while block := stream.read(-1 if is_whole else _BLOCK_BYTES) + stream.readline():
            if (text := decoded(block)) is None:
                raise InputError(
                    f"{name} is not a table in CSV, TSV, XLSX, Parquet or JSON. "
                    "If it is text, save it as UTF-8."
                )
            converted.write(text.encode())
    return converted.getvalue()
