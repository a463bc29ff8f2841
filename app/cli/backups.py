"""`esr backup` and `esr restore`."""

from pathlib import Path

import click

from app.cli.settings import existing_settings, load_settings
from app.cli.verify import verify
from app.factory import create_core
from app.services.templating import counted
from app.workflow.admin import backups


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Save the database, files and keys together as FILE. The app may be running."""
    made = backups.back_up(create_core(existing_settings()), file)
    content = f"{counted(made.rows, 'row')}, {counted(made.files, 'file')} and the keys"
    click.echo(f"Saved {content} as {file} ({made.size / 1e6:,.1f} MB).")
    click.echo("It is not encrypted, so keep it as you would the server itself.", err=True)


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.pass_context
def restore(context: click.Context, file: Path) -> None:
    """Restore FILE into an empty data folder and database, and verify it. Exits 1 on a mismatch."""
    settings = load_settings()
    made_at = backups.restore(settings, file)
    click.echo(f"Restored the backup of {made_at:%Y-%m-%d %H:%M} UTC into {settings.data_dir}.")
    context.invoke(verify)
