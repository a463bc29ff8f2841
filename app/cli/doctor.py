"""`esr doctor`."""

import json
import sys
from dataclasses import asdict

import click

from app.cli.settings import is_installed, load_settings
from app.errors import InputError
from app.factory import create_core
from app.workflow.admin.health.findings import Grade, fault, warning
from app.workflow.admin.health.reports import Findings, examine_host, examine_installation, is_sound

_COLOURS = {Grade.OK: "green", Grade.WARNING: "yellow", Grade.FAULT: "red"}


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option(
    "--mail-to",
    metavar="ADDRESS",
    help="Ask the mail server whether it would take mail for this address. Nothing is sent.",
)
def doctor(as_json: bool, mail_to: str | None) -> None:
    """Check settings, disk, mail, provider, fonts, certificate, database, keys, workers, jobs.

    Exits 1 on a fault. A warning is no fault.
    """
    findings = _examine(mail_to)
    if as_json:
        checks = {name: asdict(each) for name, each in findings.items()}
        notes = [each.message for each in findings.values() if each.grade != Grade.OK]
        click.echo(json.dumps({"ok": is_sound(findings), "checks": checks, "notes": notes}))
    else:
        for name, each in findings.items():
            grade = click.style(f"{each.grade:<8}", fg=_COLOURS[each.grade])
            click.echo(f"{grade} {name:<12} {each.message}")
    sys.exit(0 if is_sound(findings) else 1)


def _examine(mail_to: str | None) -> Findings:
    try:
        settings = load_settings()
    except InputError as error:
        return {"settings": fault(str(error))}
    findings = examine_host(settings, mail_to)
    if not is_installed(settings):
        unmade = f"{settings.data_dir} holds no installation yet, and ESR_DATABASE_URL is not set."
        return findings | {"database": warning(unmade)}
    try:
        with create_core(settings).app_context():
            return findings | examine_installation()
    except (InputError, OSError) as error:
        return findings | {"database": fault(f"The installation cannot be opened: {error}")}
