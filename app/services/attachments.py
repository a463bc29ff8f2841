"""Checking that an attached PDF will open for its readers."""

from io import BytesIO
from typing import IO

lazy from pypdf import PdfReader

from app.errors import InputError
from app.services.processes import Limits, Stopped, run_for_page

# Viewers look this far for the header, and about as far back for the closing mark.
_HEAD_BYTES, _TAIL_BYTES = 1024, 4096
_LIMITS = Limits(seconds=10, megabytes=500, advice="Export or print the document as a new PDF.")


def check_pdf(name: str, stream: IO[bytes]) -> None:
    """A PDF that only forbids copying or printing opens with no password, and so is accepted."""
    stream.seek(0)
    content = stream.read()
    if b"%PDF-" not in content[:_HEAD_BYTES]:
        raise InputError(f"{name} is not a PDF. Export or print the document as a PDF.")
    if b"%%EOF" not in content[-_TAIL_BYTES:]:
        raise InputError(f"{name} is cut short: its end is missing. Export or download it again.")
    try:
        run_for_page(f"{__name__}:_open_first_page", name, content, limits=_LIMITS)
    except Stopped as error:
        raise InputError(f"{name} could not be checked. {error}") from error


def _open_first_page(name: str, content: bytes) -> None:
    """This runs in a child process, since a crafted file can keep pypdf busy for long."""
    try:
        reader = PdfReader(BytesIO(content))
        is_locked = reader.is_encrypted and not reader.decrypt("")
        page = None if is_locked else next(iter(reader.pages), None)
    # On a damaged file, pypdf raises errors of many built-in types besides its own.
    except Exception as error:
        raise InputError(f"{name} is damaged, and does not open. Export it again.") from error
    if is_locked:
        raise InputError(f"{name} needs a password to open. Attach a copy that needs none.")
    if page is None:
        raise InputError(f"{name} has no pages. Export it again.")
