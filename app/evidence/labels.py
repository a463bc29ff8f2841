"""Turning a column of labels into two classes: positive, and everything else."""

from collections.abc import Collection, Sequence

from app.errors import InputError
from app.evidence.run import Run
from app.tables import spelling
from app.tables.table import Table

# Only for these is the positive label, which comes first, beyond doubt.
ASSUMED_PAIRS = (("1", "0"), ("yes", "no"), ("true", "false"))
_MOST_LISTED = 12


def usable_labels(run: Run, table: Table) -> Table:
    """The rows that hold an annotator's label on an item. The notes count the others."""
    return table.without_blanks(*(run.options[role] for role in ("label", "item", "annotator")))


def label_values(table: Table, column: str) -> set[str]:
    return set(table.labels(column).drop_nulls().unique())


def assumed_pair(values: Collection[str]) -> tuple[str, str] | None:
    """The positive and the negative label, where the labels leave no doubt."""
    return next((pair for pair in ASSUMED_PAIRS if set(values) <= set(pair)), None)


def positive_labels(
    table: Table, column: str, given: Sequence[str], field: str = "positive"
) -> list[str]:
    """The labels that count as positive, spelt as `Table.labels` spells them."""
    values = label_values(table, column)
    where = f"column “{table.text(column).name}” of {table.name}"
    if not values:
        raise InputError(f"The {where} holds no labels.")
    pair = assumed_pair(values)
    if not given:
        if pair is None:
            raise InputError(
                f"Say which labels count as positive (--{field}). That is assumed only for 1/0, "
                f"yes/no and true/false, and the {where} holds {listed(values)}.",
                field=field,
            )
        return [pair[0]]
    positive = {spelling.label_key(value) for value in given}
    unused = positive - values - set(pair or ())
    # A point of a numeric scale that nobody chose is harmless. Anything else is a slip of the pen.
    if unused and (unused == positive or not all(map(_is_number, unused | values))):
        raise InputError(
            f"No label is {listed(unused)}, so it cannot count as positive. The {where} holds "
            f"{listed(values)}.",
            field=field,
        )
    if len(values) > 1 and values <= positive:
        raise InputError(
            f"Every label in the {where} is marked as positive. Leave at least one as negative.",
            field=field,
        )
    return sorted(positive)


def listed(values: Collection[str]) -> str:
    return spelling.listed(sorted(values), _MOST_LISTED)


def _is_number(value: str) -> bool:
    return value.removeprefix("-").replace(".", "", 1).isdecimal()
