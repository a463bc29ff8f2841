"""Tables that can be read as people's labels, but look like something else.

Figures from one would mean nothing, so it is refused until the user confirms that it is meant so.
"""

import re
from collections.abc import Collection

import polars as pl

from app.errors import InputError
from app.evidence.options import CONFIRM
from app.evidence.outputs import MOST_CLASSES, holds_classes, may_be_confidence, names_confidence
from app.evidence.run import Run
from app.tables.spelling import counted, label_key, listed
from app.tables.table import Table
from app.tables.usual_names import names_a_tally, names_right_answers

_SAMPLED_ROWS = 50_000
_COMPARED_LABELS = 1_000
# With fewer, a pattern among repeats or rows may be chance.
_FEWEST_REPEATS = 5
_FEWEST_ROWS = 8
_FEWEST_TO_CORRELATE = 30
# A scale from 0 to 10 can still serve as classes.
_MOST_POINTS = 11
_BETWEEN_TAGS = re.compile(r"[,;|]")


def check_labels(run: Run, table: Table) -> None:
    """Each row must be the one label that a person gave."""
    rows = _labelled(run, table)
    if table.origins and (cause := _why_not_people(run, table, rows)):
        _doubt(run, table, "annotators", cause, "every cell is one person's label")
    labels = rows["label"].unique().sort().head(_COMPARED_LABELS).to_list()
    if lists := _lists_of_tags(labels):
        cause = (
            f"labels such as {listed(lists[:3])} look like lists of tags, and each list would "
            "count as a class of its own. Take one tag at a time, with yes or no as the label."
        )
        _doubt(run, table, "labels", cause, "each of these is a single label")
    if len(labels) > 2 and _repeats_all_differ(sample := _sampled(rows)) and not _is_scale(sample):
        cause = (
            "an annotator's rows on one item hardly ever have the same label. They look like "
            "several tags, or answers to several questions, and would count as slips. Take one "
            "question or tag at a time, with one row for each annotator and item."
        )
        _doubt(run, table, "repeats", cause, "such rows are repeats of one question")


def check_classes(run: Run, table: Table, values: Collection[str]) -> None:
    """Points on a long scale are no classes, unless one end of it counts as positive."""
    labels = pl.Series(list(values))
    points = labels.cast(pl.Float64, strict=False)
    if len(points) <= _MOST_POINTS or points.has_nulls():
        return
    sides = labels.gather(points.arg_sort()).is_in(list(map(label_key, run.options["positive"])))
    points = points.sort()
    if sides.rle().len() != 2 and _is_scale(_sampled(_labelled(run, table))):
        cause = (
            f"its {counted(len(points), 'different label')}, from {points[0]:g} to {points[-1]:g}, "
            "look like ratings on a scale. As classes, two that are close would disagree as much "
            "as two that are far apart. Put them into two or a few classes first, such as yes "
            "from the middle of the scale and no below it."
        )
        _doubt(run, table, "classes", cause, "each number stands for a class")


def check_score(run: Run, table: Table, scores: pl.Series, labels: Collection[str]) -> None:
    """A confidence is high for a sure no, as well as for a sure yes."""
    values = scores.drop_nulls().to_numpy()
    if not len(values) or not may_be_confidence(values.min(), values.max(), MOST_CLASSES):
        return
    peoples = None if "predictions" in run.sources else table.find(run.options["label"])
    beside = [name for name in table.cells.columns if name not in (peoples, scores.name)]
    chosen = next(
        (name for name in beside if holds_classes(name, _some(table, name), labels)), None
    )
    if chosen:
        classes = table.cells[chosen].gather(scores.arg_sort()).drop_nulls()
        # A true score would sort the classes apart.
        is_suspect, count = classes.rle().len() > classes.n_unique(), classes.n_unique()
        advice = f"Choose {listed([chosen])} as the predicted label (--predicted), or use"
    else:
        is_suspect, count, advice = names_confidence(scores.name), 2, "Use"
    if is_suspect and may_be_confidence(values.min(), values.max(), count):
        cause = (
            f"{listed([scores.name])} looks like how sure the model is of whichever class it "
            f"chose, since it is never under {values.min():.3g}. {advice} its probability for the "
            "positive labels as the score."
        )
        _doubt(run, table, "score", cause, "the score is higher for likelier positives")


def _some(table: Table, column: str) -> list[str]:
    return table.cells[column].drop_nulls().head(_COMPARED_LABELS).unique().to_list()


def _doubt(run: Run, table: Table, answer: str, cause: str, condition: str) -> None:
    """Refuse for `cause`, unless the user has given the `answer` that `condition` holds."""
    if answer not in run.options[CONFIRM.name]:
        raise InputError(
            f"{table.name}: {cause} But if {condition}, confirm “{answer}” (--confirm).",
            field=CONFIRM.name,
        )
    table.notes.append(f"{table.name}: the team was asked, and confirmed that {condition}.")


def _labelled(run: Run, table: Table) -> pl.DataFrame:
    columns = {role: table.text(run.options[role]) for role in ("item", "annotator")}
    return pl.DataFrame(columns | {"label": table.labels(run.options["label"])})


def _sampled(rows: pl.DataFrame) -> pl.DataFrame:
    """All the rows of some items."""
    return rows.filter(pl.col("item").hash() % (rows.height // _SAMPLED_ROWS + 1) == 0)


def _why_not_people(run: Run, table: Table, rows: pl.DataFrame) -> str | None:
    """For a wide table, where nothing but its place says that a cell is a label."""
    names = rows["annotator"].unique(maintain_order=True).to_list()
    by_item = run.options["annotator"] in table.origins
    cells = pl.DataFrame(
        {
            "row": table.row_numbers,
            "column": table.origins[run.options["label"]],
            "number": rows["label"].cast(pl.Float64, strict=False),
        }
    )
    if any(map(names_a_tally, names)) or _are_tallies(cells, by_item=by_item):
        return (
            f"the columns {listed(cells['column'].unique(maintain_order=True).to_list(), 5)} look "
            "like counts or shares of votes, and each number would count as a label. Use the "
            "labels from before they were counted. A total that stands beside such labels can be "
            "left out (--ignore)."
        )
    if answers := list(filter(names_right_answers, names)):
        return (
            f"{listed(answers[:1])} looks like right answers or a summary, and would count as an "
            f"annotator. {'Leave that column out (--ignore)' if by_item else 'Delete that row'}."
        )
    return None


def _are_tallies(cells: pl.DataFrame, *, by_item: bool) -> bool:
    number = pl.col("number")
    if cells["number"].has_nulls() or (cells["number"] < 0).any():
        return False
    cells = cells.filter(pl.col("row") <= pl.col("row").head(_SAMPLED_ROWS).last())
    rows = cells.group_by("row").agg(sum=number.sum(), most=number.max(), filled=pl.len())
    columns = cells.group_by("column").agg(
        least=number.min(), most=number.max(), is_whole=(number % 1 == 0).all(), var=number.var()
    )
    are_counts = columns["is_whole"] & (columns["most"] > 1)
    are_shares = ~columns["is_whole"] & (columns["most"] <= 1)
    if (
        rows.height < _FEWEST_ROWS
        or not (are_counts | are_shares).any()
        or not columns["var"].sum()
    ):
        return False
    sums = rows["sum"].to_numpy()
    add_up_alike = sums.max() - sums.min() <= 0.02 * sums.max()
    have_a_total = ((rows["filled"] > 2) & (rows["sum"] == 2 * rows["most"])).all()
    have_share_and_count = are_shares.any() and (are_counts & (columns["least"] > 0)).any()
    # People's ratings of an item rise together. A vote for one class is a vote less for another.
    trade_off = (
        by_item
        and rows.height >= _FEWEST_TO_CORRELATE
        and cells.height == rows.height * columns.height
        and (columns["least"] == 0).any()
        and sums.var() < float(columns["var"].sum()) / 2
    )
    return bool(add_up_alike or have_a_total or have_share_and_count or trade_off)


def _lists_of_tags(labels: list[str]) -> list[str]:
    """A tag that follows a comma also starts some label. The end of “Yes, a little” does not."""
    tags = {
        label: [tag.strip(" []{}'\"") for tag in _BETWEEN_TAGS.split(label)] for label in labels
    }
    leading = {first for first, *_ in tags.values() if first}
    return [label for label, (_, *rest) in tags.items() if rest and leading.intersection(rest)]


def _repeats_all_differ(rows: pl.DataFrame) -> bool:
    cells = rows.group_by("item", "annotator").agg(pl.len(), pl.n_unique("label"))
    repeats = cells.filter(pl.col("len") > 1)
    differing = (repeats["label"] == repeats["len"]).sum()
    return repeats.height >= _FEWEST_REPEATS and differing >= 0.9 * repeats.height


def _is_scale(rows: pl.DataFrame) -> bool:
    """People often choose the same class, but seldom the same point of a slider, bar its ends."""
    points = rows["label"].cast(pl.Float64, strict=False)
    if points.has_nulls() or points.n_unique() <= _MOST_POINTS:
        return False
    label = pl.col("label")
    inner = rows.with_columns(points).filter(label.is_between(label.min(), label.max(), "none"))
    agree = inner.select(label == label.shift().over("item")).to_series().drop_nulls()
    return agree.sum() < len(agree) / 4
