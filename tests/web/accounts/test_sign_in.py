import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import select

from app.models.accounts import FailedSignIn
from app.services.database import db, transaction
from app.web import create_app
from app.workflow.accounts import invitations, people
from tests.support.accounts import (
    NEW_PASSWORD,
    landing_of,
    last_event,
    make_hashing_cheap,
    sign_in,
    sign_out,
    use_link,
)
from tests.support.client import Client, text_of
from tests.support.desk import PASSWORD


@pytest.fixture(autouse=True)
def cheap_hashing(app, desk):
    make_hashing_cheap(app)


def guess(client, email, times):
    return [sign_in(client, email, "a wrong password").status_code for _ in range(times)]


def age_failures(minutes):
    with transaction():
        for failure in db.session.scalars(select(FailedSignIn)):
            failure.failed_at -= timedelta(minutes=minutes)


def test_next_is_followed_only_within_the_site(client_of):
    foreign = [
        "https://elsewhere.example/",
        "http://localhost/proposals",
        "//elsewhere.example",
        "///elsewhere.example",
        "/%5Celsewhere.example",
        "/%09/elsewhere.example",
        "/%0D%0ASet-Cookie:x=y",
        "javascript:alert(1)",
    ]
    for wanted, reached in {
        "/proposals?q=a": "/proposals?q=a",
        **dict.fromkeys(foreign, "/"),
    }.items():
        client = client_of(None)
        assert sign_in(client, " PI@Example.org", url=f"/login?next={wanted}").location == reached
        assert client.get(f"/login?next={wanted}").location == reached


def test_neither_the_answer_nor_the_limit_reveals_an_account(desk, client_of):
    invitations.invite(None, "invited@example.org", "Ivy Lund")
    people.deactivate(None, desk.stranger.id)
    stories = []
    for login in ("pi", "nobody", "invited", "stranger"):
        client = client_of(None)
        answers = [sign_in(client, f"{login}@example.org", "wrong") for _ in range(11)]
        stories.append([(each.status_code, text_of(each)) for each in answers])
    assert stories[1:] == [stories[0]] * 3
    assert [status for status, _ in stories[0]] == [422] * 10 + [429]
    assert "10 in 15 minutes. Try again in 15 minutes." in stories[0][-1][1]


def test_the_limit_holds_on_another_host_until_its_time_is_up(settings, client_of):
    other_host = create_app(settings)
    other_host.test_client_class = Client
    guess(client_of(None), "pi@example.org", 5)
    guess(other_host.test_client(), "PI@example.org", 5)
    age_failures(minutes=14)

    refused = sign_in(other_host.test_client(), "pi@example.org")
    assert refused.status_code == 429
    assert 0 < int(refused.headers["Retry-After"]) <= 60
    assert sign_in(client_of(None), "chair@example.org").location == "/"
    age_failures(minutes=1)
    assert sign_in(client_of(None), "pi@example.org").location == "/"
    with other_host.app_context():
        db.engine.dispose()


def test_guesses_sent_together_get_no_more_tries(client_of):
    with ThreadPoolExecutor(8) as pool:
        clients = [client_of(None) for _ in range(16)]
        answers = pool.map(lambda client: guess(client, "pi@example.org", 1)[0], clients)
    assert sorted(answers) == [422] * 10 + [429] * 6


def test_a_strangers_guesses_do_not_shut_out_the_owners_browser(client_of):
    own, strangers = client_of(None), client_of(None)
    for client, email in ((own, "pi@example.org"), (strangers, "stranger@example.org")):
        sign_in(client, email)
        sign_out(client)
    guess(strangers, "pi@example.org", 10)

    assert sign_in(strangers, "pi@example.org").status_code == 429
    assert sign_in(own, "pi@example.org").location == "/"
    sign_out(own)
    assert guess(own, "pi@example.org", 11) == [422] * 10 + [429]


def test_a_new_password_ends_the_wait(desk, client_of):
    guess(client_of(None), "pi@example.org", 10)
    use_link(client_of(None), invitations.issue_password_link(None, desk.pi.id))
    assert sign_in(client_of(None), "pi@example.org", NEW_PASSWORD).location == "/"


def test_a_session_lasts_twelve_hours(desk, client_of):
    client = client_of(desk.pi)
    for hours, landing in ((11.9, "/"), (12.1, "/login")):
        with client.session_transaction() as session:
            session["began_at"] = time.time() - hours * 3600
        assert landing_of(client) == landing


def test_a_session_of_the_first_release_asks_to_sign_in_again(desk, client_of):
    client = client_of(None)
    with client.session_transaction() as session:
        session.update(_user_id=desk.pi.session_key, _fresh=True, fs_paa=time.time(), proof=None)
    assert landing_of(client) == "/login"
    sign_in(client, "pi@example.org")
    assert landing_of(client) == "/"


def test_signing_out_is_a_post_and_ends_that_session_alone(desk, client_of):
    client, copy, elsewhere = client_of(desk.pi), client_of(None), client_of(desk.pi)
    copy.set_cookie("esr", client.get_cookie("esr").value)
    assert client.get("/logout").status_code == 405
    assert client.post("/logout").status_code == 400
    assert landing_of(copy) == "/"

    assert sign_out(client).location == "/login"
    assert [landing_of(each) for each in (client, copy, elsewhere)] == ["/login", "/login", "/"]


def change_password(client, current=PASSWORD, new=NEW_PASSWORD, again=NEW_PASSWORD):
    typed = {"password": current, "new_password": new, "new_password_confirm": again}
    return client.submit("/account/password", typed)


def test_changing_a_password_ends_other_sessions_and_links(desk, client_of):
    client, elsewhere = client_of(desk.pi), client_of(desk.pi)
    link = invitations.issue_password_link(None, desk.pi.id)
    assert "at least 10" in text_of(change_password(client, new="short", again="short"))
    assert "at most 128" in text_of(change_password(client, new="x" * 129, again="x" * 129))
    assert "differ" in text_of(change_password(client, again="something else"))

    assert change_password(client).location == "/account"
    assert last_event().tag == "account.password_changed"
    assert (landing_of(client), landing_of(elsewhere)) == ("/", "/login")
    assert client_of(None).get(link).status_code == 404
    assert sign_in(client_of(None), "pi@example.org").status_code == 422
    assert sign_in(client_of(None), "pi@example.org", NEW_PASSWORD).location == "/"


def test_a_password_is_the_same_however_its_accents_are_encoded(desk, client_of):
    composed, decomposed = "caf\u00e9 au lait", "cafe\u0301 au lait"
    change_password(client_of(desk.pi), new=composed, again=composed)
    for typed, status in ((composed, 302), (decomposed, 302), ("cafe au lait", 422)):
        assert sign_in(client_of(None), "pi@example.org", typed).status_code == status


def test_an_open_session_is_no_place_to_guess_its_password(desk, client_of):
    client = client_of(desk.pi)
    assert {change_password(client, "wrong").status_code for _ in range(10)} == {422}
    assert change_password(client).status_code == 429


def test_without_a_provider_there_is_no_single_sign_on(client_of):
    client = client_of(None)
    assert "/login/oidc" not in client.get("/login").text
    assert {client.get(url).status_code for url in ("/login/oidc", "/login/oidc/callback")} == {404}


def test_authlib_is_not_loaded_until_someone_uses_it(tmp_path):
    script = (
        "import sys, app.cli, app.web, config;"
        f"app.web.create_app(config.Settings(data_dir={str(tmp_path)!r}));"
        "print('authlib' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
