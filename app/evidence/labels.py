"""Which rows hold a label, and which labels count as positive."""

from collections.abc import Collection, Sequence

from app.errors import InputError
from app.evidence.options import CONFIRM, KEEP_LABEL
from app.tables import spelling
from app.tables.usual_names import ASSIGNMENT_STATUS
lazy from app.evidence.doubts import check_labels
lazy from app.evidence.run import Run
lazy from app.tables.table import Table

# Only for these is the positive label, which comes first, beyond doubt.
ASSUMED_PAIRS = (("1", "0"), ("yes", "no"), ("true", "false"))
_MOST_LISTED = 12


def usable_labels(run: Run, table: Table) -> Table:
    """The rows that hold an annotator's label on an item. The notes count the others."""
    if table.find(ASSIGNMENT_STATUS):
        is_rejected = table.labels(ASSIGNMENT_STATUS) == "rejected"
        table = table.without(is_rejected, "rejected on Mechanical Turk")
    table = without_missing(run, table, run.options["label"])
    ids = (run.options[role] for role in ("item", "annotator") if role in run.options)
    table = table.without_blanks(*ids)
    if CONFIRM.name in run.options:
        check_labels(run, table)
    return table


def without_missing(run: Run, table: Table, *columns: str) -> Table:
    """Leave out, and count, rows with a blank or NA in a column of labels, answers or scores.

    Not for ids or groups, where NA may be a name.
    """
    for column in columns:
        table = table.without_blanks(column)
        reason = f"with NA or the like under “{table.text(column).name}”"
        table = table.without(table.missing(column, kept_labels(run)), reason)
    return table


def kept_labels(run: Run) -> list[str]:
    """A label that the user has named is meant as one, even if it is NA."""
    return [*run.options.get(KEEP_LABEL.name, ()), *run.options.get("positive", ())]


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
