"""Reading a table of decisions: each row's groups, its true outcome and the model's."""

from dataclasses import dataclass

import polars as pl

from app.errors import InputError
from app.evidence.audits.columns import categories
from app.evidence.labels import assumed_pair, label_values, positive_labels, without_missing
from app.evidence.outcomes import OutcomeWords, outcome_words
from app.evidence.outputs import required_threshold
from app.evidence.run import Run
from app.tables.spelling import listed, shortened
from app.tables.table import Table

MOST_ATTRIBUTES = 6


@dataclass(frozen=True)
class Decisions:
    # For each column of groups, the group of each row.
    attributes: dict[str, pl.Series]
    # The Boolean columns `truth` and `predicted`, and `score` if there is one.
    outcomes: pl.DataFrame
    # What a positive outcome is, in the table's words.
    positive: str
    words: OutcomeWords
    threshold: float | None
    # Before any was left out.
    rows_given: int
    notes: list[str]


def read_decisions(run: Run) -> Decisions:
    table, truth = run.table("decisions"), run.options["truth"]
    groups = list(dict.fromkeys(table.text(name).name for name in run.columns("group", table)))
    if not 1 <= len(groups) <= MOST_ATTRIBUTES:
        raise InputError(
            f"Choose from 1 to {MOST_ATTRIBUTES} columns of groups (--group). The columns of "
            f"{table.name} are {listed(table.cells.columns)}.",
            field="group",
        )
    score, predicted = _output_columns(run, table)
    rows_given = table.cells.height
    table = without_missing(run, table, truth)
    positive = positive_labels(table, truth, run.options["positive"])
    known = label_values(table, truth)
    known |= {*positive, *(assumed_pair(known) or ())}
    spellings = table.spellings(truth)
    table = without_missing(run, table.without_blanks(*groups), *filter(None, (score, predicted)))

    outcomes = {"truth": table.labels(truth).is_in(positive)}
    threshold = None
    if score:
        outcomes["score"] = table.numbers(score)
    if predicted:
        answers = table.labels(predicted)
        problem = f"is not one of the true outcomes, which are {listed(sorted(known))}"
        table.refuse(~answers.is_in(list(known)), predicted, problem)
        outcomes["predicted"] = answers.is_in(positive)
    else:
        span = outcomes["score"].min(), outcomes["score"].max()
        threshold = required_threshold(span, run.options["threshold"])
        outcomes["predicted"] = outcomes["score"] >= threshold
    yes, no = (
        [shortened(spellings.get(value, value)) for value in side]
        for side in (positive, sorted(known.difference(positive)))
    )
    meaning = " or ".join(yes[:5])
    return Decisions(
        attributes={shortened(name): categories(table, name) for name in groups},
        outcomes=pl.DataFrame(outcomes),
        positive=f"{shortened(table.text(truth).name)} is {meaning}{' …' * (len(positive) > 5)}",
        words=outcome_words(run.options["outcome"], yes, no),
        threshold=threshold,
        rows_given=rows_given,
        notes=table.notes,
    )


def _output_columns(run: Run, table: Table) -> tuple[str | None, str | None]:
    """With both, the predicted outcome is the decision and the score gives the ranking figures."""
    score, predicted = run.options["score"], run.options["predicted"]
    has_threshold = run.options["threshold"] is not None
    if predicted and has_threshold:
        raise InputError("Give a threshold or a predicted outcome, not both.", field="threshold")
    if not (score or predicted):
        score = run.column("score", table)
        predicted = None if has_threshold else run.column("predicted", table)
    if not (score or predicted):
        raise InputError(
            "Say which column holds the model's score (--score) or its answer (--predicted). The "
            f"columns of {table.name} are {listed(table.cells.columns)}.",
            field="score",
        )
    for column in filter(None, (score, predicted)):
        if table.text(column).name == table.text(run.options["truth"]).name:
            raise InputError(
                f"“{column}” cannot be both the true outcome and the model's.", field="truth"
            )
    return score or None, predicted or None
