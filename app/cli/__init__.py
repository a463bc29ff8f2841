"""The `esr` command. Each subcommand is imported only when it is run."""

from pkgutil import resolve_name
from typing import Any

import click

from app.errors import Forbidden, Refusal
lazy from app.services.outages import outage_behind

# The help stands here, so that listing the commands imports none of them.
_COMMANDS = {
    "serve": ("server:serve", "Serve the app, and run a worker beside it."),
    "demo": ("demo:demo", "Serve a worked, fictional round to try."),
    "worker": ("server:worker", "Run jobs only."),
    "users": ("users:users", "Invite people, grant roles and print password links."),
    "verify": ("verify:verify", "Check all history, files and digests, or one letter."),
    "backup": ("backups:backup", "Save the database, files and keys as one archive."),
    "restore": ("backups:restore", "Restore a backup into an empty installation, and verify it."),
    "doctor": ("doctor:doctor", "Check settings, database, mail, fonts and disk."),
    "move": ("move:move", "Move the installation from SQLite to PostgreSQL."),
    "deconvolve": ("deconvolve:deconvolve", "Score a model against what individual people think."),
    "jury": ("jury:jury", "Model each annotator, and see what a chosen jury changes."),
    "card": ("card:card", "Read or convert a model card or datasheet."),
    "audit": ("audit:audit", "Run one of the audits."),
}


class BadInput(click.ClickException):
    exit_code = 2


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = resolve_name(f"app.cli.{_COMMANDS[cmd_name][0]}")
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in _COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (Refusal, Forbidden) as error:
            raise BadInput(str(error)) from error
        except Exception as error:
            if outage := outage_behind(error):
                raise BadInput(f"{outage.message} Mend that, and run this again.") from error
            if isinstance(error, PermissionError):
                raise BadInput(f"This user may not use {error.filename}.") from error
            raise


@click.group(cls=LazyGroup, name="esr")
@click.version_option(package_name="esr-desk")
def main() -> None:
    """ESR Desk: an Ethics and Society Review for a research funder."""
