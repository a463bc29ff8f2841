"""Signing in through providers shaped like those that universities run."""

from contextlib import ExitStack
from dataclasses import replace
from urllib.parse import quote_plus

import pytest
from pydantic import SecretStr, ValidationError

from app.workflow.accounts.people import find_user
from app.workflow.admin.health.host import check_provider
from config import Settings
from tests.support.accounts import landing_of
from tests.support.mail import loopback_tls
from tests.support.provider import (
    CAMPUS_IDP,
    CILOGON,
    ENTRA,
    OKTA,
    PLAIN,
    POST,
    arrive_from,
    refusal_of,
    running_provider,
    settings_for,
)

NOOR = "noor@example.org"
TRUSTED = {"oidc_trusted_domains": ("example.org",)}


@pytest.fixture
def connect(app, desk, settings):
    """Starts a provider of some shape, and gives the app its settings."""
    with ExitStack() as stack:

        def start(shape, tls=None, **changes):
            provider = stack.enter_context(running_provider(shape, tls))
            app.config["SETTINGS"] = settings_for(provider.issuer, settings, **changes)
            app.extensions.pop("oidc", None)
            return provider

        yield start


@pytest.fixture
def arrive(client_of):
    def as_noor(provider, email=NOOR, **claims):
        return arrive_from(provider, client_of(None), "n1", email, **claims)

    return as_noor


def test_okta_confirms_the_address_at_userinfo(connect, arrive):
    okta = connect(OKTA)
    assert "did not confirm" in refusal_of(arrive(okta, email_verified=False))
    assert landing_of(arrive(okta, name=None, given_name="Noor", family_name="Rahman")) == "/"
    assert find_user(NOOR).name == "Noor Rahman"


@pytest.mark.full
def test_userinfo_speaks_only_for_its_own_subject_and_address(connect, arrive, desk):
    okta = connect(OKTA)
    assert "was not completed" in refusal_of(arrive(okta, userinfo={"sub": "someone else"}))
    for other in (NOOR, None):
        client = arrive(okta, desk.admin.email, userinfo={"email": other})
        assert "did not confirm" in refusal_of(client)
    borrowed = {"id_token": {"email": None, "email_verified": True}, "email_verified": None}
    assert "did not confirm" in refusal_of(arrive(okta, desk.admin.email, **borrowed))
    assert not desk.admin.uses_single_sign_on
    assert landing_of(arrive(okta, userinfo={"email": NOOR.upper()})) == "/"


@pytest.mark.full
def test_entra_confirms_the_address_in_its_own_ways(connect, arrive):
    entra = connect(ENTRA)
    for no in (False, "0", "false", "", None):
        assert "did not confirm" in refusal_of(arrive(entra, xms_edov=no))
    for yes in (True, "1", 1, "true", "True"):
        assert landing_of(arrive(entra, xms_edov=yes)) == "/"


@pytest.mark.full
def test_cilogon_is_believed_only_for_the_named_domains_and_campus(connect, arrive, desk, caplog):
    assert "did not confirm" in refusal_of(arrive(connect(CILOGON), idp=CAMPUS_IDP))
    assert "`email_verified` (or `xms_edov`) is missing" in caplog.text

    cilogon = connect(CILOGON, oidc_trusted_idps=(CAMPUS_IDP,), **TRUSTED)
    for email, idp in (
        ("noor@alumni.example.org", CAMPUS_IDP),
        (desk.admin.email, "https://elsewhere.example/idp"),
        (desk.admin.email, None),
        (None, CAMPUS_IDP),
    ):
        assert "did not confirm" in refusal_of(arrive(cilogon, email, idp=idp))
    assert "`idp` is missing" in caplog.text
    assert "`email` is missing" in caplog.text
    assert not any(value in caplog.text for value in ("noor", "Noor", "elsewhere", "admin@"))
    client = arrive(cilogon, idp=CAMPUS_IDP)
    assert landing_of(client) == "/"
    assert f"idphint={quote_plus(CAMPUS_IDP)}" in client.get("/login/oidc").location


def test_cilogon_cannot_be_trusted_with_its_whole_federation():
    client = {"oidc_client_id": "desk", "oidc_client_secret": "secret"}
    with pytest.raises(ValidationError, match="needs ESR_OIDC_TRUSTED_IDPS"):
        Settings(oidc_issuer="https://cilogon.org", oidc_trusted_domains="example.org", **client)


@pytest.mark.full
def test_a_trusted_domain_does_not_outweigh_a_no(connect, arrive):
    okta = connect(OKTA, **TRUSTED)
    assert "did not confirm" in refusal_of(arrive(okta, email_verified=False))
    assert "did not confirm" in refusal_of(arrive(okta, id_token={"xms_edov": "0"}))
    okta.is_userinfo_up = False
    assert "out of reach" in refusal_of(arrive(okta))
    okta.is_userinfo_up = True
    assert landing_of(arrive(okta, email_verified=None)) == "/"


@pytest.mark.full
def test_userinfo_is_asked_for_a_name_but_may_fail_to_give_it(connect, arrive, client_of):
    provider = connect(replace(PLAIN, in_id_token=("email", "email_verified")))
    arrive(provider)
    assert find_user(NOOR).name == "Noor Rahman"
    provider.is_userinfo_up = False
    assert landing_of(arrive(provider)) == "/"


@pytest.mark.full
def test_a_setting_forces_the_way_in_which_the_secret_is_sent(app, connect, arrive, caplog):
    provider = connect(PLAIN)
    provider.accepted_methods = (POST,)
    assert "was not completed" in refusal_of(arrive(provider))
    assert "invalid_client" in caplog.text
    assert "ESR_OIDC_AUTH_METHOD" in check_provider(app.config["SETTINGS"]).message

    provider = connect(PLAIN, oidc_auth_method=POST)
    provider.accepted_methods = (POST,)
    assert landing_of(arrive(provider)) == "/"


@pytest.mark.full
def test_the_providers_clock_may_be_a_minute_off(connect, arrive, caplog):
    okta = connect(OKTA)
    for okta.seconds_ahead in (-60, 60):
        assert landing_of(arrive(okta)) == "/"
    okta.seconds_ahead = -3600
    assert "was not completed" in refusal_of(arrive(okta))
    assert "expired" in caplog.text


@pytest.mark.full
def test_a_private_authority_is_trusted_once_it_is_named(app, connect, arrive, client_of, tmp_path):
    tls = loopback_tls(authority := tmp_path / "authority.pem")
    connect(OKTA, tls)
    (client := client_of(None)).get("/login/oidc")
    assert "out of reach" in refusal_of(client)
    assert "set ESR_CA_FILE" in check_provider(app.config["SETTINGS"]).message

    assert landing_of(arrive(connect(OKTA, tls, ca_file=authority))) == "/"
    assert check_provider(app.config["SETTINGS"]).grade == "ok"


def test_a_file_that_holds_no_certificate_is_refused(tmp_path):
    (file := tmp_path / "authority.pem").write_text("Not a certificate.")
    with pytest.raises(ValidationError, match="not a file of certificates in PEM format"):
        Settings(ca_file=file)


@pytest.mark.full
def test_the_doctor_names_what_is_wrong_with_the_provider(settings):
    def finding(issuer, **changes):
        found = check_provider(settings_for(issuer, settings, **changes))
        return f"{found.grade}: {found.message}"

    with running_provider(OKTA) as okta:
        assert finding(okta.issuer).startswith("warning: ESR_OIDC_ISSUER is not https")
        wrong = finding(okta.issuer, oidc_client_secret=SecretStr("wrong"))
        assert wrong.startswith("fault: The provider refuses the client's id and secret")
        assert "404" in finding(okta.issuer.removesuffix("/default"))
        issuer, okta.issuer = okta.issuer, okta.issuer.replace("default", "{tenantid}")
        assert "another address than ESR_OIDC_ISSUER" in finding(issuer)
    assert finding(issuer).startswith("fault: The provider gave no usable answer")
