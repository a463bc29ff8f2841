"""Turns the declaration of a computed kind into its command."""

import sys
from pathlib import Path
from typing import Any

import click

from app.cli.memory import watched
from app.errors import InputError
from app.evidence.kinds import Computed
from app.evidence.options import Choice, Input, Option
from app.evidence.report import Evidence, InputRecord, Provenance, Report
from app.services.digests import digest_of_file
from app.tables.source import Layout, TableSource
lazy from app.evidence.run import Run
lazy from app.services.pdf import render_pdf

READABLE_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
PDF_FILE = click.Path(dir_okay=False, path_type=Path)


def command_for(kind: Computed, name: str) -> click.Command:
    @watched
    def callback(**given: Any) -> None:
        run = run_from(kind, given)
        present(kind, run, kind.compute(run), given)

    return click.Command(name, params=parameters_of(kind), callback=callback, help=kind.question)


def parameters_of(kind: Computed) -> list[click.Parameter]:
    parameters = [*map(_for_input, kind.inputs), *map(_for_option, kind.options)]
    for table in kind.inputs:
        parameters += _for_reading(table, _prefix(kind, table)) if table.is_table else []
    return [
        *parameters,
        click.Option(["--seed"], type=click.IntRange(min=0), default=0, show_default=True),
        click.Option(["--json", "as_json"], is_flag=True, help="Print the result as JSON."),
        click.Option(["--pdf"], type=PDF_FILE, help="Write it as a PDF too."),
    ]


def _for_input(wanted: Input) -> click.Parameter:
    if wanted.required:
        return click.Argument(
            [f"{wanted.name}_file"], type=READABLE_FILE, metavar=wanted.name.upper()
        )
    return click.Option(
        [_flag(wanted.name), f"{wanted.name}_file"], type=READABLE_FILE, help=wanted.help
    )


def _prefix(kind: Computed, table: Input) -> str:
    """The first table has `--sheet`, and a further one such as `--predictions-sheet`."""
    return "" if table is next(each for each in kind.inputs if each.is_table) else f"{table.name}_"


def _for_reading(table: Input, prefix: str) -> list[click.Parameter]:
    name = table.name.upper() if table.required else _flag(table.name)
    parameters: list[click.Parameter] = [
        click.Option(
            [_flag(f"{prefix}sheet")], metavar="NAME", help=f"The sheet, if {name} is a workbook."
        ),
        click.Option(
            [_flag(f"{prefix}header_row")],
            type=click.IntRange(min=0),
            metavar="N",
            help=f"The row of column names in {name}. With 0 they are 1, 2 and so on.",
        ),
    ]
    if table.may_be_wide:
        parameters.append(
            click.Option(
                [_flag(f"{prefix}layout")],
                type=click.Choice([layout.value for layout in Layout], case_sensitive=False),
                help="A row for each label (long, the default), or a column for each annotator "
                "or item.",
            )
        )
    return parameters


def _for_option(option: Option) -> click.Parameter:
    default = "" if option.default is None else f" [default: {option.default}]"
    return click.Option(
        [_flag(option.name)],
        multiple=option.repeatable,
        metavar=f"[{'|'.join(option.choices)}]"
        if isinstance(option, Choice)
        else type(option).__name__.upper(),
        help=(option.help or f"{option.label}.") + default,
    )


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def run_from(kind: Computed, given: dict[str, Any]) -> Run:
    sources = {
        wanted.name: _source(path, _prefix(kind, wanted), given)
        for wanted in kind.inputs
        if (path := given[f"{wanted.name}_file"])
    }
    options = kind.settle({name: value for name, value in given.items() if value != ()})
    return Run(sources, options, given["seed"], progress=_show_progress, roles=kind.roles(options))


def _source(path: Path, prefix: str, given: dict[str, Any]) -> TableSource:
    return TableSource(
        path,
        path.name,
        given.get(f"{prefix}sheet"),
        given.get(f"{prefix}header_row"),
        Layout(given.get(f"{prefix}layout") or Layout.LONG),
    )


def _show_progress(share: float, activity: str) -> None:
    if sys.stderr.isatty():
        click.echo(f"{share:4.0%} {activity}", err=True)


def present(kind: Computed, run: Run, report: Report, given: dict[str, Any]) -> None:
    if given["pdf"]:
        write_pdf(given["pdf"], _evidence_of(kind, run, report))
    if given["as_json"]:
        click.echo(report.model_dump_json(indent=2))
        return
    findings = (f"Finding: {finding.text}" for finding in report.findings)
    click.echo("\n\n".join(map(click.wrap_text, [*findings, *report.reading])))
    if rows := report.rows():
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        click.echo()
        for name, *cells in rows:
            aligned = (cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True))
            click.echo("  ".join([name.ljust(widths[0]), *aligned]))
    for note in report.notes:
        click.echo(f"Note: {note}", err=True)


def write_pdf(path: Path, evidence: Evidence) -> None:
    try:
        path.write_bytes(render_pdf("evidence/paper.html", evidence=evidence))
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error


def _evidence_of(kind: Computed, run: Run, report: Report) -> Evidence:
    inputs = {
        name: InputRecord(
            name=source.name,
            digest=digest_of_file(source.path),
            sheet=source.sheet,
            header_row=source.header_row,
            layout=source.layout,
        )
        for name, source in run.sources.items()
    }
    provenance = Provenance(
        inputs=inputs, options=dict(run.options), seed=run.seed, method_version=kind.method_version
    )
    return Evidence(
        kind=kind.key,
        title=kind.title,
        result=report.model_dump(mode="json", exclude=set(report.team_only)),
        provenance=provenance.without(kind.secrets),
    )
