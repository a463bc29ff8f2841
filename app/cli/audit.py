"""`esr audit`, with a subcommand for each audit."""

import click

from app.cli.analysis import command_for
from app.evidence.audits import AUDITS

audit = click.Group(
    "audit", [command_for(kind, kind.key) for kind in AUDITS], help="Run one of the audits."
)
