from urllib.parse import parse_qs, urlsplit

import pytest
from pydantic import SecretStr

from app.errors import Refusal
from app.services.database import transaction
from app.workflow.accounts import authenticators, invitations, people, single_sign_on
from tests.support.accounts import (
    NEW_PASSWORD,
    api_status_of,
    landing_of,
    set_up_phone,
    sign_in,
    use_link,
)
from tests.support.client import text_of
from tests.support.provider import (
    arrive_from,
    come_back,
    refusal_of,
    running_provider,
    settings_for,
)

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def provider():
    with running_provider() as started:
        yield started


@pytest.fixture
def settings(settings, provider):
    return settings_for(provider.issuer, settings)


@pytest.fixture
def arrive(desk, provider, client_of):
    """A browser that has been to the provider as someone, and is back."""
    return lambda *who, **claims: arrive_from(provider, client_of(None), *who, **claims)


def change_settings(app, **changes):
    app.config["SETTINGS"] = app.config["SETTINGS"].model_copy(update=changes)


def test_a_first_sign_in_makes_an_account_and_returns_to_the_page(provider, desk, client_of):
    for wanted, reached in (("/proposals", "/proposals"), ("//elsewhere.example", "/")):
        client = client_of(None)
        url = client.get(f"/login/oidc?next={wanted}").location
        assert come_back(client, provider.answer(url, "n1", "Noor@EXAMPLE.org")).location == reached
        assert landing_of(client) == "/"
    noor = people.find_user("noor@example.org")
    assert (noor.name, noor.offices) == ("Noor Rahman", set())
    assert (noor.oidc_issuer, noor.oidc_subject) == (provider.issuer, "n1")


def test_the_request_has_the_configured_return_address(settings, client_of):
    forged = client_of(None).get("/login/oidc", headers={"Host": "forged.example"}).location
    assert parse_qs(urlsplit(forged).query)["redirect_uri"] == [
        settings.link("/login/oidc/callback")
    ]


def test_nobody_gets_an_account_before_the_first_admin(provider, client_of):
    link, client = invitations.first_account_link(), client_of(None)
    come_back(client, provider.answer(client.get("/login/oidc").location, "n1", "noor@example.org"))
    assert "not open yet" in refusal_of(client)
    assert client.get(link).status_code == 200


def test_an_answer_counts_only_in_the_browser_and_with_the_nonce_that_asked(provider, client_of):
    asker, other, altered, unproven, denied = (client_of(None) for _ in range(5))
    other.get("/login/oidc")
    come_back(other, provider.answer(asker.get("/login/oidc").location, "n1", "noor@example.org"))
    url = altered.get("/login/oidc").location.replace("nonce=", "nonce=x")
    come_back(altered, provider.answer(url, "n1", "noor@example.org"))
    url = unproven.get("/login/oidc").location.replace("code_challenge=", "code_challenge=x")
    come_back(unproven, provider.answer(url, "n1", "noor@example.org"))
    denied.get("/login/oidc/callback?error=access_denied")
    for client in (other, altered, unproven, denied):
        assert "was not completed" in refusal_of(client)
    assert people.find_user("noor@example.org") is None


def test_an_unverified_address_or_another_domain_gets_nothing(arrive, desk):
    for claim in (False, "false", None):
        assert "did not confirm" in refusal_of(arrive("x", desk.admin.email, email_verified=claim))
    assert "did not confirm" in refusal_of(arrive("x", None))
    assert not desk.admin.uses_single_sign_on
    for email in ("x@example.net", "x@alumni.example.org", "x@badexample.org"):
        assert "needs an invitation" in refusal_of(arrive("x", email))
        assert people.find_user(email) is None


def test_whoever_used_the_invitation_first_keeps_no_way_in(app, arrive, desk, client_of):
    invited = invitations.invite(desk.officer, "noor@example.org", "N. Rahman")
    early = client_of(None)
    use_link(early, invited.link)
    set_up_phone(early, NEW_PASSWORD)
    api_status = api_status_of(app, invited.user)

    owner = arrive("n1", "noor@example.org")
    assert "password and API tokens no longer work" in text_of(owner.get("/"))
    assert (invited.user.name, invited.user.totp_secret) == ("Noor Rahman", None)
    assert (landing_of(early), api_status()) == ("/login", 401)
    for password in (NEW_PASSWORD, "none"):
        assert sign_in(client_of(None), "noor@example.org", password).status_code == 422
    assert landing_of(client_of(invited.user)) == "/login"


def test_an_unused_invitation_ends_and_no_new_one_is_given(arrive, desk, client_of):
    invited = invitations.invite(desk.officer, "guest@example.net", "A Guest")
    assert landing_of(arrive("g1", "guest@example.net")) == "/"
    assert client_of(None).get(invited.link).status_code == 404
    for actor in (desk.officer, desk.admin, None):
        with pytest.raises(Refusal):
            invitations.issue_password_link(actor, invited.user.id)


def test_the_provider_cannot_take_an_outsiders_account(arrive, desk, client_of):
    use_link(client_of(None), invitations.invite(None, "guest@example.net", "A Guest").link)
    assert "Sign in with your password" in refusal_of(arrive("g1", "guest@example.net"))


def test_the_account_follows_the_subject_and_not_the_address(arrive, desk):
    first = arrive("p1", "pi@example.org")
    assert "earlier holder" in refusal_of(arrive("p2", "pi@example.org"))
    arrive("p1", "ines@example.org")
    assert (desk.pi.email, landing_of(first)) == ("ines@example.org", "/")
    assert "ines@example.org" in arrive("p1", "admin@example.org").get("/account").text

    single_sign_on.unlink(desk.pi.id)
    arrive("p3", "ines@example.org")
    assert (desk.pi.oidc_subject, landing_of(first)) == ("p3", "/login")


def test_the_same_subject_from_an_earlier_issuer_is_someone_else(arrive, desk):
    with transaction():
        desk.admin.oidc_issuer, desk.admin.oidc_subject = "https://earlier.example", "1"
    assert "noor@example.org" in arrive("1", "noor@example.org").get("/account").text
    assert arrive("2", desk.admin.email).get("/people").status_code == 200


def test_staff_owe_no_code_here_and_can_make_no_password(arrive, desk):
    authenticators.require_of_staff(desk.admin, required=True)
    client = arrive("o1", desk.officer.email)
    assert landing_of(client) == "/"
    assert client.press("/account/password").location == "/account"
    assert client.get("/account/authenticator/new").location == "/"

    people.deactivate(desk.admin, desk.officer.id)
    assert landing_of(client) == "/login"
    assert "deactivated" in refusal_of(arrive("o1", desk.officer.email))


def test_a_wrong_secret_is_explained(app, arrive):
    change_settings(app, oidc_client_secret=SecretStr("wrong"))
    assert "was not completed" in refusal_of(arrive("n1", "noor@example.org"))


def test_passwords_still_work_while_the_provider_is_down(app, desk, client_of):
    with running_provider() as stopped:
        change_settings(app, oidc_issuer=stopped.issuer)
    client = client_of(None)
    client.get("/login/oidc")
    assert "out of reach" in refusal_of(client)
    assert sign_in(client, desk.pi.email).location == "/"
