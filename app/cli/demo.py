"""`esr demo`."""

import os
import secrets
import shutil

import click

from app.cli.server import address_of, listen, port_option, prepare, run_server
from app.cli.settings import load_settings
from app.demo.building import FEWEST_PROPOSALS, USUAL_PROPOSALS, build_demo
from app.demo.cast import ACCOUNTS
from app.demo.sign_in import offer_roles
from app.errors import InputError
from app.workflow.accounts.passwords import hash_password
from config import DEFAULT_DEMO_DIR, Settings

_HOST = "127.0.0.1"


@click.command()
@port_option
@click.option("--password", help="For every account. By default, a new random one.")
@click.option(
    "--proposals",
    type=click.IntRange(FEWEST_PROPOSALS, 20_000),
    default=USUAL_PROPOSALS,
    show_default=True,
    help="How many submitted proposals the round has.",
)
def demo(port: int, password: str | None, proposals: int) -> None:
    """Serve a worked, fictional round on this machine only. Each start builds it afresh."""
    settings = _demo_settings(port)
    listener = listen(_HOST, port)
    _clear(settings)
    password = password or secrets.token_urlsafe(9)
    app = prepare(settings)
    offer_roles(app)
    click.echo("Building the demo…", err=True)
    with app.app_context():
        build_demo(hash_password(password), proposals)

    def explain() -> None:
        logins = ", ".join(account.login for account in ACCOUNTS)
        click.echo(f"Pick a role on the sign-in page, or sign in @example.org as {logins}.")
        click.echo(f"The password is {password}")

    run_server(app, listener, explain)


def _demo_settings(port: int) -> Settings:
    """Only these are taken from the environment, so that a demo reaches no real service."""
    given = load_settings(data_dir=DEFAULT_DEMO_DIR)
    harmless = {"data_dir", "models", "encoder", "computation_seconds", "computation_megabytes"}
    kept = {name: getattr(given, name) for name in harmless}
    for name in Settings.model_fields:
        if name not in harmless:
            os.environ.pop(f"ESR_{name.upper()}", None)
    return Settings(**kept, base_url=address_of(_HOST, port))


def _clear(settings: Settings) -> None:
    folder = settings.data_dir
    if not settings.is_demo and folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} holds other data. Give ESR_DATA_DIR an empty folder.")
    for name in ("files", "keys"):
        shutil.rmtree(folder / name, ignore_errors=True)
    for path in folder.glob("esr.sqlite3*"):
        path.unlink()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    settings.demo_marker.touch()
