"""Talking to the OpenID provider, by Authlib: the code flow, with state, nonce and PKCE.

Authlib and requests are slow to import, so import this module lazily.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client.errors import InvalidIDTokenError, MismatchingIssuerError
from authlib.integrations.flask_client import FlaskIntegration, FlaskOAuth2App, OAuthError
from authlib.integrations.requests_client import OAuth2Session
from requests import RequestException
from requests.adapters import HTTPAdapter
from requests.exceptions import SSLError

from app.services.tls import client_context
from config import Settings

_TIMEOUT_SECONDS = 10
_BASIC, _POST = "client_secret_basic", "client_secret_post"


class ProviderError(Exception):
    """Its message holds no secret, and nothing about a person."""


class ProviderUnreachable(ProviderError):
    pass


class Client(FlaskOAuth2App):
    def __init__(self, settings: Settings) -> None:
        assert settings.oidc_client_secret
        issuer, idps = str(settings.oidc_issuer).rstrip("/"), settings.oidc_trusted_idps
        super().__init__(
            FlaskIntegration("oidc"),
            "oidc",
            client_id=settings.oidc_client_id,
            client_secret=settings.oidc_client_secret.get_secret_value(),
            server_metadata_url=f"{issuer}/.well-known/openid-configuration",
            authorize_params={"idphint": ",".join(idps)} if idps else None,
            client_kwargs={
                # CILogon says where someone signed in only if it is asked for its own scope.
                "scope": "openid email profile" + (" org.cilogon.userinfo" if idps else ""),
                "code_challenge_method": "S256",
                "default_timeout": _TIMEOUT_SECONDS,
                # Otherwise an access token that lasts a minute is expired as it arrives.
                "leeway": 0,
            },
        )
        self.client_cls = partial(new_session, settings)  # type: ignore[assignment]
        self._forced_method = settings.oidc_auth_method

    def load_server_metadata(self) -> dict[str, Any]:
        metadata = super().load_server_metadata()
        for name in ("authorization_endpoint", "token_endpoint", "jwks_uri"):
            if not metadata.get(name):
                metadata.clear()
                raise ProviderError(f"The provider's discovery document has no {name}.")
        offered = metadata.get("token_endpoint_auth_methods_supported") or ()
        method = _POST if _POST in offered and _BASIC not in offered else _BASIC
        self.client_kwargs["token_endpoint_auth_method"] = self._forced_method or method
        return metadata


@contextmanager
def naming_failures() -> Iterator[None]:
    """Raise whatever goes wrong with the provider as a ProviderError."""
    try:
        yield
    except SSLError as error:
        advice = "If a private authority made its certificate, set ESR_CA_FILE."
        raise ProviderUnreachable(f"TLS to the provider failed: {error}. {advice}") from error
    except RequestException as error:
        raise ProviderUnreachable(f"The provider gave no usable answer: {error}") from error
    except MismatchingIssuerError as error:
        message = "The provider calls itself by another address than ESR_OIDC_ISSUER."
        raise ProviderError(f"{message} See `issuer` in its discovery document.") from error
    except InvalidIDTokenError as error:
        raise ProviderError(f"The ID token is refused: {error.description!r:.100}") from error
    except AuthlibBaseError as error:
        # A visitor can choose this text, by the address at which they come back.
        raise ProviderError(f"The exchange ended with {error.error!r:.40}.") from error
    except ValueError as error:
        raise ProviderError("The provider's answer is not in the form of OpenID.") from error


def check_provider(settings: Settings) -> str:
    """Go as far as one can without a person. Returns the way in which the secret is sent."""
    client = Client(settings)
    with naming_failures():
        if not client.fetch_jwk_set().get("keys"):
            raise ProviderError("The provider lists no keys at its jwks_uri.")
        method: str = client.client_kwargs["token_endpoint_auth_method"]
        if not _is_known(client, settings.link("/login/oidc/callback")):
            raise ProviderError(
                f"The provider refuses the client's id and secret, sent by {method}. Check "
                "ESR_OIDC_CLIENT_ID, ESR_OIDC_CLIENT_SECRET and ESR_OIDC_AUTH_METHOD."
            )
    return method


def _is_known(client: Client, return_address: str) -> bool:
    """Offered a made-up code, a provider objects either to the client or else to the code."""
    try:
        client.fetch_access_token(return_address, code="esr-doctor", code_verifier="0" * 48)
    except OAuthError as error:
        return error.error not in ("invalid_client", "unauthorized_client")
    # Okta refuses an unknown client in a form of its own, which Authlib takes for a token.
    return False


class _Adapter(HTTPAdapter):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings

    def build_connection_pool_key_attributes(self, *args: Any, **kwargs: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*args, **kwargs)
        return host, pool | {"ssl_context": client_context(self._settings)}


def new_session(settings: Settings, **options: Any) -> OAuth2Session:
    session = OAuth2Session(**options)
    session.mount("https://", _Adapter(settings))
    return session
