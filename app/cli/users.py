"""`esr users`: managing accounts from the server, as when the only admin is locked out."""

import click

from app.cli.settings import open_installation
from app.errors import InputError
from app.models.accounts import Office, User
from app.workflow import accounts

_OFFICES = click.Choice([office.value for office in Office], case_sensitive=False)


@click.group()
@click.pass_context
def users(context: click.Context) -> None:
    """Invite people, grant roles and print password links."""
    context.with_resource(open_installation().app_context())


@users.command()
@click.argument("email")
@click.argument("name")
@click.option("--role", "roles", type=_OFFICES, multiple=True)
def invite(email: str, name: str, roles: tuple[str, ...]) -> None:
    """Make an account, and print the link with which its owner chooses a password."""
    if accounts.find_user(email):
        raise InputError(f"{email} has an account already.")
    click.echo(accounts.invite(None, email, name, frozenset(map(Office, roles))).link)


@users.command()
@click.argument("email")
@click.argument("role", type=_OFFICES)
def grant(email: str, role: str) -> None:
    """Give someone a role of the institution."""
    user = _find(email)
    accounts.set_offices(None, user.id, user.offices | {Office(role)})


@users.command()
@click.argument("email")
@click.argument("role", type=_OFFICES)
def revoke(email: str, role: str) -> None:
    """Take a role of the institution from someone."""
    user = _find(email)
    accounts.set_offices(None, user.id, user.offices - {Office(role)})


@users.command()
@click.argument("email")
def reset(email: str) -> None:
    """Print a one-time link with which someone chooses a new password."""
    click.echo(accounts.issue_password_link(None, _find(email).id))


def _find(email: str) -> User:
    if (user := accounts.find_user(email)) is None:
        raise InputError(f"{email} has no account.")
    return user
