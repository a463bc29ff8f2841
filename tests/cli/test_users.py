from functools import partial

import pytest

from app.services.database import db
from app.workflow.accounts import people
from tests.support.accounts import landing_of, set_up_phone, use_link


@pytest.fixture
def users(esr, desk, settings, monkeypatch):
    monkeypatch.setenv("ESR_DATA_DIR", str(settings.data_dir))
    monkeypatch.setenv("ESR_DATABASE_URL", settings.database)
    db.session.commit()
    return partial(esr, "users")


def row_of(users, email):
    rows = (line.split("\t") for line in users("list").stdout.splitlines())
    return next(row[1:] for row in rows if row[0] == email)


def test_an_account_from_invitation_to_deactivation(users, client_of):
    email, client = "nia@example.org", client_of(None)
    link = users("invite", "Nia@example.org", "Nia Bell", "--role", "finance").stdout.strip()
    assert row_of(users, email) == ["Nia Bell", "finance", "no password yet"]
    use_link(client, link)
    users("grant", email, "auditor")
    users("revoke", email, "finance")
    assert (row_of(users, email)[1:], landing_of(client)) == (["auditor", "password"], "/")

    users("deactivate", email)
    assert (row_of(users, email)[2], landing_of(client)) == ("deactivated", "/login")
    users("reactivate", email)
    users("set-email", email, "bell@example.org")
    use_link(client, users("reset", "bell@example.org").stdout.strip())
    assert (people.find_user(email), landing_of(client)) == (None, "/")


def test_the_operator_resets_the_only_admins_authenticator(users, desk, client_of):
    set_up_phone(client_of(desk.admin))
    assert row_of(users, desk.admin.email)[2] == "password and authenticator"
    users("reset-authenticator", desk.admin.email)
    assert row_of(users, desk.admin.email)[2] == "password"


def test_what_cannot_be_done_exits_2_with_its_cause(users):
    for command, cause in {
        "invite pi@example.org Ines": "has an account already",
        "invite nonsense Ines": "not an email address",
        "reset nobody@example.org": "has no account",
        "revoke admin@example.org admin": "only admin",
        "deactivate admin@example.org": "only admin",
        "reactivate pi@example.org": "not deactivated",
        "reset-authenticator pi@example.org": "has no authenticator",
        "unlink pi@example.org": "does not use single sign-on",
        "set-email pi@example.org chair@example.org": "has an account already",
    }.items():
        result = users(*command.split())
        assert (result.exit_code, result.stdout, cause in result.stderr) == (2, "", True), command


def test_a_role_for_an_invitee_comes_with_a_new_link(users, client_of):
    earlier = users("invite", "nia@example.org", "Nia Bell").stdout.strip()
    granted, client = users("grant", "nia@example.org", "auditor"), client_of(None)
    assert "earlier link has stopped working" in granted.stderr
    assert client.get(earlier).status_code == 404
    use_link(client, granted.stdout.strip())
    assert landing_of(client) == "/"
