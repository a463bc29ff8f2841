import pytest
from pydantic import SecretStr

from app.services.openid import ProviderError, check_provider
from app.workflow.accounts.people import find_user
from tests.support.accounts import Phone
from tests.support.browser import PHONE, accessibility_faults, follow, press
from tests.support.desk import PASSWORD
from tests.support.provider import running_real_provider, settings_for

pytestmark = pytest.mark.full


def give_password(page, email):
    page.get_by_label("Email address").fill(email)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")


def test_an_admin_requires_authenticators_and_sets_up_their_own_on_a_phone(desk, page_of):
    page = page_of(desk.admin)
    page.set_viewport_size(PHONE)
    page.goto("/people/sign-in")
    press(page, "Require it of staff")
    assert accessibility_faults(page) == []
    phone = Phone(page.content())
    page.get_by_label("six digits").fill(phone.code())
    page.get_by_label("Your password").fill(PASSWORD)
    press(page, "Turn it on")
    recovery_code = page.get_by_label("Recovery codes").get_by_role("listitem").first.inner_text()
    follow(page, "I have kept them")
    assert "Staff must give a code" in page.inner_text("main")
    assert page.evaluate("localStorage.length") == 0

    press(page, "Menu")
    press(page, "Sign out")
    page.goto("/people?group=staff")
    give_password(page, desk.admin.email)
    assert accessibility_faults(page) == []
    page.get_by_label("Code").fill(recovery_code)
    press(page, "Sign in")
    assert page.url.endswith("/people?group=staff")


def test_single_sign_on_leads_back_to_the_page_that_was_asked_for(app, desk, site, visitors):
    with running_real_provider(f"{site}/login/oidc/callback") as issuer:
        settings = settings_for(issuer, app.config["SETTINGS"], base_url=site)
        app.config["SETTINGS"] = settings
        assert check_provider(settings) == "client_secret_post"
        with pytest.raises(ProviderError, match="refuses the client's id and secret"):
            check_provider(settings.model_copy(update={"oidc_client_secret": SecretStr("wrong")}))

        page = visitors(site)
        # The provider's own page names a stylesheet on the internet.
        page.route(lambda url: not url.startswith("http://127.0.0.1:"), lambda route: route.abort())
        page.goto("/account")
        assert accessibility_faults(page) == []
        follow(page, "Sign in through Example University")
        page.locator("input[name=login]").fill("noor")
        page.locator("input[name=password]").fill("any")
        press(page, "Sign-in")
        press(page, "Continue")
        assert page.url == f"{site}/account"
        assert "You sign in as noor@example.org" in page.inner_text("main")
        assert find_user("noor@example.org").name == "Noor Rahman"
