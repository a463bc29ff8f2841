"""Talking to the OpenID provider, by Authlib: the code flow, with state, nonce and PKCE.

Authlib and requests are slow to import, so they are loaded at the first use and not at the start.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from flask import current_app
from flask.typing import ResponseReturnValue
lazy from authlib.common.errors import AuthlibBaseError
lazy from authlib.integrations.flask_client import OAuth
lazy from requests import RequestException

from app.errors import Refusal
from app.models.content import MAX_LINE_LENGTH
from app.services.application import current_settings
from app.text import clean_line
from app.workflow.accounts.single_sign_on import Claims

_TIMEOUT_SECONDS = 10

log = logging.getLogger(__name__)


def send_to_provider(return_address: str) -> ResponseReturnValue:
    with _explaining_failures():
        response: ResponseReturnValue = _client().authorize_redirect(return_address)
        return response


def receive_claims() -> Claims:
    with _explaining_failures():
        token = _client().authorize_access_token()
        if not (identity := token.get("userinfo")):
            raise AuthlibBaseError("missing_id_token")
        # A provider may keep the address out of the ID token.
        is_whole = "email" in identity or "userinfo_endpoint" not in _client().server_metadata
        person = identity if is_whole else _client().userinfo(token=token)
    return Claims(
        issuer=identity["iss"],
        subject=str(identity["sub"]),
        email=str(person.get("email") or ""),
        # Microsoft Entra ID has a claim of its own for this.
        is_verified=person.get("email_verified", person.get("xms_edov")) in (True, "true"),
        name=clean_line(str(person.get("name") or ""))[:MAX_LINE_LENGTH],
    )


def _client() -> Any:
    if "oidc" not in current_app.extensions:
        settings = current_settings()
        assert settings.oidc_client_secret
        issuer = str(settings.oidc_issuer).rstrip("/")
        current_app.extensions["oidc"] = OAuth(current_app).register(
            "oidc",
            client_id=settings.oidc_client_id,
            client_secret=settings.oidc_client_secret.get_secret_value(),
            server_metadata_url=f"{issuer}/.well-known/openid-configuration",
            client_kwargs={
                "scope": "openid email profile",
                "code_challenge_method": "S256",
                "default_timeout": _TIMEOUT_SECONDS,
            },
        )
    return current_app.extensions["oidc"]


@contextmanager
def _explaining_failures() -> Iterator[None]:
    name = current_settings().oidc_name
    try:
        yield
    except RequestException as error:
        log.error("The provider of single sign-on did not answer: %s", error)
        raise Refusal(f"Signing in through {name} is out of reach. Try again shortly.") from error
    except AuthlibBaseError as error:
        log.warning("Single sign-on failed: %.40r", error.error)
        raise Refusal(f"Signing in through {name} was not completed. Try again.") from error
