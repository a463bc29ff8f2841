"""Checking that an attached PDF will open for its readers."""

import os
from typing import IO

from app.errors import InputError

# Viewers look this far for the header, and about as far back for the closing mark.
_HEAD_BYTES, _TAIL_BYTES = 1024, 4096


def check_pdf(name: str, stream: IO[bytes]) -> None:
    """One that only forbids copying or printing opens with no password, and so is accepted."""
    from pypdf import PdfReader

    stream.seek(0)
    if b"%PDF-" not in stream.read(_HEAD_BYTES):
        raise InputError(f"{name} is not a PDF. Export or print the document as a PDF.")
    stream.seek(max(stream.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
    if b"%%EOF" not in stream.read():
        raise InputError(f"{name} is cut short: its end is missing. Export or download it again.")
    try:
        reader = PdfReader(stream)
        is_locked = reader.is_encrypted and not reader.decrypt("")
        page = None if is_locked else next(iter(reader.pages), None)
    except OSError:
        raise
    # On a damaged file, pypdf raises errors of many built-in types besides its own.
    except Exception as error:
        raise InputError(f"{name} is damaged, and does not open. Export it again.") from error
    if is_locked:
        raise InputError(f"{name} needs a password to open. Attach a copy that needs none.")
    if page is None:
        raise InputError(f"{name} has no pages. Export it again.")
