"""The refusals of a table that is too large. Readers ask before they spend the memory."""

from app.errors import InputError
from app.tables.source import MAX_COLUMNS, MAX_ROWS, MAX_TABLE_BYTES


def check_size(name: str, size: int, *, unpacked: bool = False) -> None:
    if size > MAX_TABLE_BYTES:
        raise InputError(
            f"{name} is over the limit of {MAX_TABLE_BYTES // 10**6} MB"
            f"{' once unpacked' if unpacked else ''}. "
            "Remove the columns that are not needed, or use a sample."
        )


def check_shape(name: str, *, rows: int = 0, columns: int = 0) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{name} is over the limit of {MAX_ROWS:,} rows. Use a sample.")
    if columns > MAX_COLUMNS:
        raise InputError(
            f"{name} is over the limit of {MAX_COLUMNS:,} columns. "
            "Remove those that are not needed, or give one row for each label."
        )
    # Written out in full, even an empty cell takes a byte.
    check_size(name, rows * columns, unpacked=True)
