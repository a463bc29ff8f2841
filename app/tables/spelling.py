"""When two names or labels are the same, and how to quote one in a message."""

import re
import unicodedata
from collections.abc import Iterable

# A comma is a decimal mark unless it could be separating thousands, as in 1,234.
_NUMBER = re.compile(r"[+-]?(?![1-9]\d{0,2},\d{3}$)(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,2})?", re.ASCII)
_LONGEST_NUMBER = 32
_QUOTED_LENGTH = 60
# What R, pandas, databases and Excel write for a missing value, as `label_key` spells it.
MISSING = frozenset({"na", "n/a", "nan", "null", "#n/a"})


def name_key(name: str) -> str:
    """The spelling under which the name of a column or a sheet is compared."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def label_key(value: str) -> str:
    """The spelling under which a label is compared."""
    key = name_key(value)
    digits = key.replace("−", "-")
    if len(digits) > _LONGEST_NUMBER or not _NUMBER.fullmatch(digits):
        return key
    # Adding zero turns -0 into 0.
    return f"{float(digits.replace(',', '.')) + 0:.15g}"


def shortened(text: str) -> str:
    line = " ".join(text[: 2 * _QUOTED_LENGTH].split())
    return line if len(line) <= _QUOTED_LENGTH else line[: _QUOTED_LENGTH - 1] + "…"


def listed(names: list[str], most: int = 20) -> str:
    shown = ", ".join(f"“{shortened(name)}”" for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")


def cells_listed(cells: Iterable[tuple[int, str | None]]) -> str:
    """Each is a row's number, and what the cell holds."""
    return ", ".join(
        f"“{shortened(value)}” in row {row}" if value else f"row {row}" for row, value in cells
    )


def counted(count: int, singular: str, plural: str | None = None) -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"
