"""`esr users`: managing accounts from the server, as when the only admin is locked out."""

import click

from app.cli.settings import open_installation
from app.errors import InputError
from app.models.accounts import Office, User
from app.workflow.accounts import authenticators, invitations, people, single_sign_on
from app.workflow.accounts.offices import set_offices

_OFFICES = click.Choice([office.value for office in Office], case_sensitive=False)


@click.group()
@click.pass_context
def users(context: click.Context) -> None:
    """Invite people, grant roles, print password links and close accounts."""
    context.with_resource(open_installation().app_context())


@users.command()
@click.argument("email")
@click.argument("name")
@click.option("--role", "roles", type=_OFFICES, multiple=True)
def invite(email: str, name: str, roles: tuple[str, ...]) -> None:
    """Make an account, and print the link with which its owner chooses a password."""
    if people.find_user(email):
        raise InputError(f"{email} has an account already.")
    click.echo(invitations.invite(None, email, name, frozenset(map(Office, roles))).link)


@users.command()
@click.argument("email")
@click.argument("role", type=_OFFICES)
def grant(email: str, role: str) -> None:
    """Give someone a role of the institution. If that ends their invitation, print a new link."""
    user = _find(email)
    if invited := invitations.change_offices(None, user.id, user.offices | {Office(role)}):
        click.echo(f"The earlier link has stopped working. Send {user.email} this one:", err=True)
        click.echo(invited.link)


@users.command()
@click.argument("email")
@click.argument("role", type=_OFFICES)
def revoke(email: str, role: str) -> None:
    """Take a role of the institution from someone."""
    user = _find(email)
    set_offices(None, user.id, user.offices - {Office(role)})


@users.command()
@click.argument("email")
def reset(email: str) -> None:
    """Print a one-time link with which someone chooses a new password."""
    click.echo(invitations.issue_password_link(None, _find(email).id))


@users.command()
@click.argument("email")
def reset_authenticator(email: str) -> None:
    """Remove someone's authenticator and recovery codes, and end their sessions and tokens."""
    authenticators.reset(None, _find(email).id)


@users.command()
@click.argument("email")
def deactivate(email: str) -> None:
    """Close an account at once. Its history is kept."""
    people.deactivate(None, _find(email).id)


@users.command()
@click.argument("email")
def reactivate(email: str) -> None:
    """Open a deactivated account again."""
    people.reactivate(None, _find(email).id)


@users.command()
@click.argument("email")
def unlink(email: str) -> None:
    """Part an account from single sign-on, to link it afresh or give it a password."""
    single_sign_on.unlink(_find(email).id)


@users.command()
@click.argument("email")
@click.argument("new_email")
def set_email(email: str, new_email: str) -> None:
    """Change an account's address, and end its sessions and tokens."""
    people.set_email(_find(email).id, new_email)


@users.command("list")
@click.option("--group", type=click.Choice(list(people.GROUPS)), default="everyone")
def list_(group: str) -> None:
    """Print address, name, roles and way of signing in, separated by tabs."""
    for user in people.all_in(group):
        click.echo("\t".join((user.email, user.name, ",".join(sorted(user.offices)), user.way_in)))


def _find(email: str) -> User:
    if (user := people.find_user(email)) is None:
        raise InputError(f"{email} has no account.")
    return user
