"""A proxy ends TLS and passes on plain HTTP, with any Host header at all."""

import threading
from contextlib import suppress
from http.client import HTTPConnection

import pytest
from flask import request, url_for
from waitress.server import create_server

from app.web.core.address import forwarding
from app.web.core.endpoints import public
from tests.support.client import hidden_fields
from tests.support.desk import PASSWORD

SITE = "https://esr.example.org"
FORGED = {
    "Host": "forged.example",
    "X-Forwarded-Host": "forged.example",
    "X-Forwarded-Proto": "http",
    "X-Forwarded-For": "198.51.100.1, 203.0.113.9",
}


@pytest.fixture
def base_url():
    return SITE


@pytest.fixture
def settings(settings, base_url):
    return settings.model_copy(update={"base_url": base_url})


def test_cookies_are_secure_and_a_form_must_come_from_the_configured_address(app, desk):
    client = app.test_client()
    typed = hidden_fields(client.get("/login").text) | {
        "email": desk.pi.email,
        "password": PASSWORD,
    }
    refused = client.post("/login", data=typed, headers={"Referer": "https://localhost/login"})
    assert refused.status_code == 400

    answer = client.post("/login", data=typed, headers={"Referer": f"{SITE}/login"})
    cookies = answer.headers.getlist("Set-Cookie")
    assert (answer.location, len(cookies)) == ("/", 2)
    for cookie in cookies:
        assert cookie.startswith("__Host-esr")
        assert {"Secure", "HttpOnly", "SameSite=Lax", "Path=/"} <= set(cookie.split("; "))


@pytest.mark.parametrize("base_url", [SITE, "http://127.0.0.1:8000"])
def test_no_redirect_follows_the_host_header(app, desk, client_of, base_url):
    name = app.config["SESSION_COOKIE_NAME"]
    cookie = f"{name}={client_of(desk.pi).get_cookie(name).value}"
    bare = app.test_client(use_cookies=False)
    answer = bare.get("/account//password?a=1", headers=FORGED | {"Cookie": cookie})
    assert answer.location == f"{base_url}/account/password?a=1"
    assert "forged" not in answer.text
    assert bare.get("/people", headers=FORGED).location == "/login?next=/people"


@pytest.mark.parametrize(
    ("proxy", "seen"),
    [(None, "127.0.0.1"), ("192.0.2.1", "127.0.0.1"), ("127.0.0.1", "203.0.113.9")],
)
def test_only_the_named_proxy_is_believed_and_only_about_its_client(app, settings, proxy, seen):
    def echo():
        return f"{request.remote_addr} {url_for('security.login', _external=True)}"

    app.add_url_rule("/echo", view_func=public(echo))
    options = forwarding(settings.model_copy(update={"trusted_proxy": proxy}))
    server = create_server(app, host="127.0.0.1", port=0, threads=1, **options)
    threading.Thread(target=server.run, daemon=True).start()
    connection = HTTPConnection("127.0.0.1", server.effective_port)
    try:
        connection.request("GET", "/echo", headers=FORGED)
        assert connection.getresponse().read().decode() == f"{seen} {SITE}/login"
    finally:
        connection.close()
        # A server that is awake already closes the trigger before it is pulled.
        with suppress(OSError):
            server.trigger.pull_trigger(server.close)
