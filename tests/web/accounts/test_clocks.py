"""One browser, served in turn by hosts whose clocks are a minute apart."""

import time
from datetime import UTC, datetime, timedelta

import pytest

from app.factory import create_core
from app.models import base
from app.services.database import db
from app.services.slots import Slot
from app.workflow.accounts import invitations
from app.workflow.accounts.sessions import SESSION_LIFE
from config import Settings
from tests.support.accounts import (
    landing_of,
    make_hashing_cheap,
    set_up_phone,
    sign_in,
    sign_out,
    use_link,
)
from tests.support.provider import come_back, running_provider, settings_for

BOTH_WAYS = pytest.mark.parametrize("skew", [-60, 60])


@pytest.fixture
def on_host(monkeypatch):
    """From now on, the host's clock is ahead by so many seconds."""
    true_time = time.time
    monkeypatch.setattr(base, "_correction", timedelta(0))

    def ahead_by(seconds):
        class Skewed(datetime):
            @classmethod
            def now(cls, tz):
                return datetime.now(tz) + timedelta(seconds=seconds)

        monkeypatch.setattr(time, "time", lambda: true_time() + seconds)
        monkeypatch.setattr(base, "datetime", Skewed)

    return ahead_by


@BOTH_WAYS
def test_a_link_a_session_and_a_form_pass_from_host_to_host(desk, client_of, on_host, skew):
    on_host(skew)
    link, client = invitations.invite(None, "nia@example.org", "Nia").link, client_of(None)
    on_host(0)
    use_link(client, link)
    on_host(skew)
    assert client.submit("/account", {"name": "Nia", "department": "Law"}).status_code == 303
    on_host(0)
    assert "Law" in client.get("/account").text


@pytest.mark.full
@BOTH_WAYS
def test_a_code_works_once_on_any_host(app, desk, client_of, on_host, skew):
    make_hashing_cheap(app)
    phone = set_up_phone(client_of(desk.pi))
    # Half a minute has passed, and the phone shows its next code.
    for landing, seconds in (("/", 30 + skew), ("/login/code", 30)):
        on_host(seconds)
        sign_in(client := client_of(None), desk.pi.email)
        client.submit("/login/code", {"code": phone.code(1)})
        assert landing_of(client) == landing


@pytest.mark.full
@BOTH_WAYS
def test_single_sign_on_ends_on_another_host(app, desk, settings, client_of, on_host, skew):
    with running_provider() as provider:
        app.config["SETTINGS"], client = settings_for(provider.issuer, settings), client_of(None)
        on_host(skew)
        url = client.get("/login/oidc").location
        on_host(0)
        come_back(client, provider.answer(url, "n1", "noor@example.org"))
    assert landing_of(client) == "/"


@pytest.mark.full
def test_a_slower_host_does_not_revive_a_session_that_was_signed_out(desk, client_of, on_host):
    client, copy = client_of(desk.pi), client_of(None)
    copy.set_cookie("esr", client.get_cookie("esr").value)
    sign_out(client)
    on_host(SESSION_LIFE.total_seconds() + 1)
    sign_out(client_of(desk.officer))
    on_host(SESSION_LIFE.total_seconds() - 59)
    assert landing_of(copy) == "/login"


def test_an_answer_kept_by_a_faster_host_is_read_until_it_is_old(app, on_host):
    on_host(90)
    Slot("name", "secret").write(b"answer")
    on_host(0)
    assert Slot("name", "secret").read() == b"answer"
    on_host(3700)
    assert Slot("name", "secret").read() is None


@pytest.mark.full
@BOTH_WAYS
def test_hosts_keep_the_time_of_their_postgresql(postgresql_url, tmp_path, on_host, skew):
    on_host(skew)
    with create_core(Settings(data_dir=tmp_path, database_url=postgresql_url)).app_context():
        before = datetime.now(UTC)
        db.engine.connect().close()
        kept, slack = base.now(), datetime.now(UTC) - before
        db.engine.dispose()
    assert before - slack <= kept <= before + 2 * slack


@pytest.mark.full
def test_the_demos_past_leaves_the_hosts_clock_alone(postgresql_url, tmp_path, on_host):
    with create_core(Settings(data_dir=tmp_path, database_url=postgresql_url)).app_context():
        with base.turned_back.set(timedelta(days=7)):
            db.engine.connect().close()
            then = base.now()
        db.engine.dispose()
    days_ago = [round((datetime.now(UTC) - at) / timedelta(days=1)) for at in (then, base.now())]
    assert days_ago == [7, 0]
