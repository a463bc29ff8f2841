"""Telling the row of column names from a title above it."""

from collections.abc import Collection, Sequence
from statistics import median_low

from app.tables.spelling import name_key

Row = Sequence[str | None]

SEARCHED_ROWS = 100
# A header may leave a few of its columns unnamed.
_LEAST_SHARE_NAMED = 0.75


def find_header(rows: Sequence[Row], expected: Collection[str]) -> int:
    """The header's index among the first rows that are not empty."""
    wanted = set(map(name_key, expected))
    matches = [len(wanted & {name_key(cell) for cell in set(row) if cell}) for row in rows]
    if max(matches) >= 2:
        return matches.index(max(matches))
    usual = median_low(map(_filled, rows[len(rows) // 2 :]))
    for index, row in enumerate(rows):
        # pandas and R leave the first column, of row names, unnamed.
        unnamed_first = row[0] is None and any(later[0] for later in rows[index + 1 :])
        if _filled(row) + unnamed_first > _LEAST_SHARE_NAMED * usual:
            return index
    return 0


def _filled(row: Row) -> int:
    return sum(cell is not None for cell in row)
