import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
import requests
from pydantic import SecretStr

from tests.support.server import free_port

_PROGRAM = Path(__file__).parents[2] / ".venv-oidc/bin/oidc-provider-mock"


class Provider:
    """A real OpenID provider on loopback, which believes what a test tells it about people."""

    def __init__(self, issuer):
        self.issuer = issuer

    def settings_for(self, settings):
        """Registers the app, so that the provider checks its secret and its return address."""
        app = {"redirect_uris": [settings.link("/login/oidc/callback")]}
        client = requests.post(f"{self.issuer}/oauth2/clients", json=app).json()
        return settings.model_copy(
            update={
                "oidc_issuer": self.issuer,
                "oidc_client_id": client["client_id"],
                "oidc_client_secret": SecretStr(client["client_secret"]),
                "oidc_name": "Example University",
                "allowed_domains": ("Example.org",),
            }
        )

    def know(self, subject, email, **claims):
        claims = {"email": email, "email_verified": True, "name": "Noor Rahman"} | claims
        stated = {name: value for name, value in claims.items() if value is not None}
        requests.put(f"{self.issuer}/users/{subject}", json=stated).raise_for_status()

    def answer(self, url, **form):
        """Where the provider sends a browser that fills in its form."""
        assert url.startswith(self.issuer)
        return requests.post(url, data=form, allow_redirects=False).headers["Location"]


@contextmanager
def running_provider():
    if not _PROGRAM.exists():
        pytest.skip("Run .ci/oidc-provider first.")
    port = free_port()
    strict = ["--require-registration", "true", "--require-nonce", "true"]
    with subprocess.Popen([_PROGRAM, "--port", str(port), *strict]) as process:
        try:
            issuer = f"http://127.0.0.1:{port}"
            while not _answers(issuer):
                assert process.poll() is None, "The provider stopped."
                time.sleep(0.1)
            yield Provider(issuer)
        finally:
            process.terminate()


def _answers(issuer):
    try:
        return requests.get(f"{issuer}/jwks").ok
    except requests.ConnectionError:
        return False
