"""OpenID providers on loopback: mocks shaped as real services' docs describe, and a real one.

Everyone whom they know is fictional.
"""

import secrets
import subprocess
import threading
import time
from base64 import urlsafe_b64encode
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

import pytest
from flask import Flask, request
from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey
from pydantic import SecretStr
from werkzeug.serving import make_server

from tests.support.client import text_of
from tests.support.server import free_port

BASIC, POST = "client_secret_basic", "client_secret_post"
# CILogon's ids have this form. Both need escaping, however they are sent.
CLIENT_ID, SECRET = "cilogon:/client_id/1a2b", "a secret+with/signs=&%"
CAMPUS_IDP = "urn:mace:incommon:example.org"
_NAMES = ("name", "given_name", "family_name")
_REAL_PROVIDER = Path(__file__).parents[2] / ".oidc-provider/node_modules/oidc-provider"


@dataclass(frozen=True)
class Shape:
    """Which claims a provider puts where, and how it offers to take the client's secret."""

    in_id_token: tuple[str, ...]
    in_userinfo: tuple[str, ...]
    methods: tuple[str, ...] = (BASIC, POST)
    path: str = ""


_ALL = ("email", "email_verified", *_NAMES)
PLAIN = Shape(_ALL, _ALL)
OKTA = Shape(("email", "name"), _ALL, path="/oauth2/default")
CILOGON = Shape(("email", "idp", *_NAMES), ("email", "idp", *_NAMES), methods=(POST,))
ENTRA = Shape(("email", "xms_edov", "name"), ("email", *_NAMES), (POST, BASIC), "/a-tenant/v2.0")


def settings_for(issuer, settings, **changes):
    registered = {
        "oidc_issuer": issuer,
        "oidc_client_id": CLIENT_ID,
        "oidc_client_secret": SecretStr(SECRET),
        "oidc_name": "Example University",
        "allowed_domains": ("Example.org",),
    }
    return settings.model_copy(update=registered | changes)


class Provider:
    """It insists on PKCE, the client's secret and the return address, and takes a code once."""

    def __init__(self, shape, tls):
        self.shape, self.accepted_methods = shape, shape.methods
        self.seconds_ahead, self.is_userinfo_up = 0, True
        self._key = RSAKey.generate_key(2048, auto_kid=True)
        self._codes, self._userinfo = {}, {}
        site = Flask(__name__)
        site.get(f"{shape.path}/.well-known/openid-configuration")(self._discovery)
        site.get(f"{shape.path}/keys")(self._keys)
        site.post(f"{shape.path}/token")(self._token)
        site.get(f"{shape.path}/userinfo")(self._answer_userinfo)
        self.server = make_server("127.0.0.1", 0, site, threaded=True, ssl_context=tls)
        self.issuer = f"{'https' if tls else 'http'}://127.0.0.1:{self.server.port}{shape.path}"

    def answer(self, url, subject, email, *, id_token=(), userinfo=(), **claims):
        """Where it sends the browser of someone who signs in. A claim of None is left out."""
        assert url.startswith(f"{self.issuer}/authorize?")
        asked = dict(parse_qsl(urlsplit(url).query))
        assert (asked["client_id"], asked["code_challenge_method"]) == (CLIENT_ID, "S256")
        known = {"email": email, "email_verified": True, "name": "Noor Rahman"} | claims
        if "org.cilogon.userinfo" not in asked["scope"].split():
            known.pop("idp", None)

        def stated(names, changes):
            chosen = {"sub": subject} | {name: known.get(name) for name in names} | dict(changes)
            return {name: value for name, value in chosen.items() if value is not None}

        code, shape = secrets.token_hex(), self.shape
        said = stated(shape.in_id_token, id_token), stated(shape.in_userinfo, userinfo)
        self._codes[code] = (asked, *said)
        return f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"

    def _discovery(self):
        return {
            "issuer": self.issuer,
            "authorization_endpoint": f"{self.issuer}/authorize",
            "token_endpoint": f"{self.issuer}/token",
            "userinfo_endpoint": f"{self.issuer}/userinfo",
            "jwks_uri": f"{self.issuer}/keys",
            "token_endpoint_auth_methods_supported": self.shape.methods,
        }

    def _keys(self):
        return KeySet([self._key]).as_dict(private=False)

    def _token(self):
        form, basic = request.form, request.authorization
        if basic:
            given = (BASIC, unquote(basic.username), unquote(basic.password))
        else:
            given = (POST, form.get("client_id"), form.get("client_secret"))
        if given not in [(method, CLIENT_ID, SECRET) for method in self.accepted_methods]:
            return {"error": "invalid_client"}, 401
        asked, claims, userinfo = self._codes.pop(form["code"], ({}, None, None))
        digest = sha256(form.get("code_verifier", "").encode()).digest()
        proof = (urlsafe_b64encode(digest).decode().rstrip("="), form["redirect_uri"])
        if proof != (asked.get("code_challenge"), asked.get("redirect_uri")):
            return {"error": "invalid_grant"}, 400
        at = int(time.time()) + self.seconds_ahead
        framing = {"iss": self.issuer, "aud": CLIENT_ID, "nonce": asked["nonce"]}
        claims = framing | {"iat": at, "nbf": at, "exp": at + 60} | claims
        self._userinfo[access_token := secrets.token_hex()] = userinfo
        return {
            "id_token": jwt.encode({"alg": "RS256", "kid": self._key.kid}, claims, self._key),
            "access_token": access_token,
            "token_type": "Bearer",
            "expires_in": 60,
        }

    def _answer_userinfo(self):
        return self._userinfo[request.authorization.token] if self.is_userinfo_up else ("", 503)


@contextmanager
def running_provider(shape=PLAIN, tls=None):
    provider = Provider(shape, tls)
    threading.Thread(target=provider.server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield provider
    finally:
        provider.server.shutdown()
        provider.server.server_close()


def come_back(client, url):
    return client.get(urlsplit(url)._replace(scheme="", netloc="").geturl())


def arrive_from(provider, client, subject, email, **claims):
    """The browser, after it has been to the provider as someone."""
    come_back(client, provider.answer(client.get("/login/oidc").location, subject, email, **claims))
    return client


def refusal_of(client):
    page = client.get("/login")
    assert page.status_code == 200, "They were let in."
    return text_of(page)


@contextmanager
def running_real_provider(return_address):
    """The issuer of a certified provider, oidc-provider. Any name signs in, with any password."""
    if not _REAL_PROVIDER.exists():
        pytest.skip("Run .ci/oidc-provider first.")
    port, script = free_port(), Path(__file__).with_name("provider.mjs")
    command = ["node", script, _REAL_PROVIDER, str(port), CLIENT_ID, SECRET, return_address]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert "listening\n" in process.stdout, "The provider stopped."
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()
