"""`esr jury`."""

from pathlib import Path
from typing import Any

import click
lazy import polars as pl

from app.cli.analysis import READABLE_FILE, parameters_of, present, run_from
from app.cli.memory import watched
from app.errors import InputError
from app.evidence.jury import JURY
from app.tables.writing import not_a_formula
lazy from app.evidence.jury.prediction import predict
lazy from app.evidence.jury.report import study
lazy from app.evidence.jury.wording import verdict_in_words
lazy from app.evidence.pretrained import load_encoder
lazy from app.evidence.run import Run
lazy from app.tables.reading import read_table
lazy from app.tables.source import TableSource


@watched
def _run_jury(**given: Any) -> None:
    run = run_from(JURY, given)
    if given["predict"]:
        if any(given[name] for name in ("as_json", "pdf", "judge", "judge_item")):
            raise InputError("--predict prints a table, so it cannot go with a report's options.")
        _print_predictions(run, given["predict"])
    else:
        _print_report(run, given)


def _print_report(run: Run, given: dict[str, Any]) -> None:
    report, simulation = study(run)
    asked = []
    if simulation:
        for item in map(str.strip, given["judge_item"]):
            if item not in simulation.model.items:
                raise InputError(f"No item with a text has the id “{item}”.")
            asked.append(simulation.verdict_on_item(simulation.model.items.index(item) + 1))
        encoder = run.options["encoder"]
        for text in given["judge"]:
            vector = load_encoder(encoder).encode([text])[0].tolist() if encoder else None
            asked.append(simulation.verdict_on_text(text, vector))
    report.verdicts = asked or report.verdicts
    present(JURY, run, report, given)
    for verdict in () if given["as_json"] else asked:
        click.echo(f"\nItem {verdict.item}" if verdict.item else f"\n“{verdict.text}”")
        click.echo(click.wrap_text(" ".join(verdict_in_words(verdict, report.scale))))
        for sheet in verdict.sheets:
            seats = " ".join(f"{vote:g}" for vote in sheet.seats) or "none"
            click.echo(f"  {sheet.name}: seats {seats}; group {sheet.low:g} to {sheet.high:g}")


def _print_predictions(run: Run, path: Path) -> None:
    table = read_table(TableSource(path, path.name), run.roles)
    predictions = predict(run, table)
    cells = table.cells.with_columns(pl.col(pl.String).map_elements(not_a_formula, pl.String))
    click.echo(cells.rename(not_a_formula).hstack(predictions.values).write_csv(), nl=False)
    for finding in predictions.findings:
        click.echo(f"Finding: {finding.text}", err=True)
    for note in predictions.notes:
        click.echo(f"Note: {note}", err=True)


jury = click.Command(
    "jury",
    callback=_run_jury,
    help=JURY.question,
    params=[
        *parameters_of(JURY),
        click.Option(["--judge"], multiple=True, metavar="TEXT", help="Give a text's verdict."),
        click.Option(["--judge-item"], multiple=True, metavar="ID", help="Give an item's verdict."),
        click.Option(
            ["--predict"],
            type=READABLE_FILE,
            help="Instead print this table of annotators and texts as CSV, with predictions.",
        ),
    ],
)
